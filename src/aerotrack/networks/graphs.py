"""Rewriting an ONNX graph into a cheaper one with the same outputs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from aerotrack.core.arrays import Floats


class Graph:
    """Nodes by the name of their output, in the order of evaluation."""

    def __init__(self, model: onnx.ModelProto) -> None:
        self._model = model
        self._nodes = {node.output[0]: node for node in model.graph.node}
        self._constants = {tensor.name: tensor for tensor in model.graph.initializer}

    def convolve(self, output: str, source: str, weights: Floats, bias: Floats | None = None, **options: Any) -> None:
        """Compute `output` by a convolution instead. The options are those of ONNX's Conv."""
        values = {f"{output}.weights": weights, f"{output}.bias": np.zeros(len(weights)) if bias is None else bias}
        self._constants |= {
            name: numpy_helper.from_array(np.asarray(value, np.float32), name) for name, value in values.items()
        }
        self._nodes[output] = helper.make_node("Conv", [source, *values], [output], **options)

    def fold_pointwise(self) -> None:
        """Two 1×1 convolutions with nothing between them are one."""
        readers = Counter(name for node in self._nodes.values() for name in node.input)
        for output, second in list(self._nodes.items()):
            if not (outer := self._pointwise(second)) or readers[second.input[0]] > 1:
                continue
            if (first := self._nodes.get(second.input[0])) and (inner := self._pointwise(first)):
                weights = np.einsum("ij,jk->ik", outer[0], inner[0])[..., None, None]
                self.convolve(output, first.input[0], weights, np.einsum("ij,j->i", outer[0], inner[1]) + outer[1])

    def prune(self, outputs: Sequence[str]) -> set[str]:
        """Keep only what these outputs need, and return its names."""
        needed = set(outputs)
        for output, node in reversed(self._nodes.items()):
            if output in needed:
                needed.update(node.input)
        self._nodes = {output: node for output, node in self._nodes.items() if output in needed}
        return needed

    def model(self, inputs: Mapping[str, Sequence[int]], outputs: Sequence[str]) -> onnx.ModelProto:
        """For inputs of these shapes."""
        needed = self.prune(outputs)
        graph = helper.make_graph(
            list(self._nodes.values()),
            self._model.graph.name,
            [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape) for name, shape in inputs.items()],
            [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs],
            [tensor for name, tensor in self._constants.items() if name in needed],
        )
        return helper.make_model(graph, opset_imports=self._model.opset_import, ir_version=self._model.ir_version)

    def _pointwise(self, node: onnx.NodeProto) -> tuple[Floats, Floats] | None:
        """The matrix and bias of a plain 1×1 convolution."""
        if node.op_type != "Conv" or self._constants[node.input[1]].dims[2:] != [1, 1]:
            return None
        options = {option.name: helper.get_attribute_value(option) for option in node.attribute}
        if options.get("group", 1) != 1 or options.get("strides", [1, 1]) != [1, 1] or any(options.get("pads", [])):
            return None
        weights, *bias = (numpy_helper.to_array(self._constants[name]) for name in node.input[1:])
        return weights[..., 0, 0], bias[0] if bias else np.zeros(len(weights), np.float32)
