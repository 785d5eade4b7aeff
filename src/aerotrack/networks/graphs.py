"""Rewriting an ONNX graph into a cheaper one with the same outputs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import helper, numpy_helper

from aerotrack.core.arrays import Floats

# From the last node to the first.
_QUANTISED_ACTIVATIONS = [["QuantizeLinear", kind, "DequantizeLinear", "QLinearConv"] for kind in ("Relu", "Clip")]
# Places among QLinearConv's inputs.
_WEIGHTS = 3
_WEIGHT_SCALES = 4
_OUTPUT_QUANTISATION = slice(6, 8)  # Its scale and zero point.
_BIAS = 8


class _Pointwise(NamedTuple):
    """A 1×1 convolution, as the affine map that it applies to each cell."""

    matrix: Floats
    bias: Floats


class Graph:
    """Nodes by the name of their output, in the order of evaluation."""

    def __init__(self, model: onnx.ModelProto) -> None:
        self._model = model
        self._nodes = {node.output[0]: node for node in model.graph.node}
        self._constants = {tensor.name: tensor for tensor in model.graph.initializer}

    def convolve(self, output: str, source: str, weights: Floats, bias: Floats | None = None, **options: Any) -> None:
        """Compute `output` by a convolution instead. The options are those of ONNX's Conv."""
        if bias is None:
            bias = np.zeros(len(weights))
        constants = {f"{output}.weights": weights, f"{output}.bias": bias}
        for name, value in constants.items():
            self._constants[name] = numpy_helper.from_array(np.asarray(value, np.float32), name)
        self._nodes[output] = helper.make_node("Conv", [source, *constants], [output], **options)

    def convolve_by_input(self, output: str, source: str, weights: str, **options: Any) -> None:
        """As `convolve`, but the weights are the model's input of this name."""
        self._nodes[output] = helper.make_node("Conv", [source, weights], [output], **options)

    def fold_pointwise(self) -> None:
        """Merge each two 1×1 convolutions that have nothing between them into one."""
        readers = Counter(name for node in self._nodes.values() for name in node.input)
        for output, node in list(self._nodes.items()):
            second = self._as_pointwise(node)
            if second is None:
                continue
            between = node.input[0]
            if readers[between] > 1 or between not in self._nodes:
                continue
            earlier_node = self._nodes[between]
            first = self._as_pointwise(earlier_node)
            if first is None:
                continue
            matrix = np.einsum("ij,jk->ik", second.matrix, first.matrix)
            bias = np.einsum("ij,j->i", second.matrix, first.bias) + second.bias
            self.convolve(output, earlier_node.input[0], matrix[..., None, None], bias)

    def fold_quantised_activations(self) -> None:
        """Let each 8-bit convolution give its activation's 8-bit output itself.

        An export goes through floats for every Relu or Clip. But rounding to the activation's range clips just as well.
        """
        for output, node in list(self._nodes.items()):
            chain = self._producers(node, count=3)
            kinds = [each.op_type for each in (node, *chain)]
            if kinds not in _QUANTISED_ACTIVATIONS:
                continue
            convolution = chain[-1]
            inputs = list(convolution.input)
            inputs[_OUTPUT_QUANTISATION] = node.input[1:]
            self._nodes[output] = helper.make_node("QLinearConv", inputs, [output])
            self._nodes[output].attribute.extend(convolution.attribute)

    def reduce_weight_range(self) -> None:
        """Round the weights of 8-bit convolutions to 7 bits, so that every CPU gives the same answers.

        Without VNNI, x86 adds pairs of products in 16 bits, which full weights overflow. Depthwise ones are not paired.
        """
        for node in self._nodes.values():
            if node.op_type != "QLinearConv":
                continue
            names = node.input[_WEIGHTS], node.input[_WEIGHT_SCALES], node.input[_BIAS]
            weights, scales, bias = (numpy_helper.to_array(self._constants[name]) for name in names)
            if weights.shape[1] == 1:
                continue
            for name, values in zip(names, (_halved(weights), 2 * scales, _halved(bias)), strict=True):
                self._constants[name] = numpy_helper.from_array(values, name)

    def set_shape(self, output: str, shape: Sequence[int]) -> None:
        """Give another shape to the Reshape that computes `output`."""
        name = f"{output}.shape"
        self._constants[name] = numpy_helper.from_array(np.array(shape, np.int64), name)
        self._nodes[output] = helper.make_node("Reshape", [self._nodes[output].input[0], name], [output])

    def prune(self, outputs: Sequence[str]) -> set[str]:
        """Keep only what these outputs need, and return its names."""
        needed = set(outputs)
        for output, node in reversed(self._nodes.items()):
            if output in needed:
                needed.update(node.input)
        self._nodes = {output: node for output, node in self._nodes.items() if output in needed}
        return needed

    def model(self, inputs: Mapping[str, Sequence[int]], outputs: Sequence[str]) -> onnx.ModelProto:
        """Build the model that computes these outputs from inputs of these names and shapes."""
        needed = self.prune(outputs)
        graph = helper.make_graph(
            nodes=list(self._nodes.values()),
            name=self._model.graph.name,
            inputs=[_float_tensor(name, shape) for name, shape in inputs.items()],
            outputs=[_float_tensor(name) for name in outputs],
            initializer=[tensor for name, tensor in self._constants.items() if name in needed],
        )
        return helper.make_model(graph, opset_imports=self._model.opset_import, ir_version=self._model.ir_version)

    def _producers(self, node: onnx.NodeProto, count: int) -> list[onnx.NodeProto]:
        """Follow first inputs back from this node, for up to so many nodes."""
        chain: list[onnx.NodeProto] = []
        while len(chain) < count and node.input and node.input[0] in self._nodes:
            node = self._nodes[node.input[0]]
            chain.append(node)
        return chain

    def _as_pointwise(self, node: onnx.NodeProto) -> _Pointwise | None:
        """None unless the node is a 1×1 convolution without groups, strides or padding."""
        if node.op_type != "Conv":
            return None
        kernel_shape = self._constants[node.input[1]].dims[2:]
        if kernel_shape != [1, 1]:
            return None
        options = {option.name: helper.get_attribute_value(option) for option in node.attribute}
        grouped = options.get("group", 1) != 1
        strided = options.get("strides", [1, 1]) != [1, 1]
        padded = any(options.get("pads", []))
        if grouped or strided or padded:
            return None
        weights, *given_bias = (numpy_helper.to_array(self._constants[name]) for name in node.input[1:])
        bias = given_bias[0] if given_bias else np.zeros(len(weights), np.float32)
        return _Pointwise(weights[..., 0, 0], bias)


def _halved(integers: Any) -> Any:
    return np.round(integers / 2).astype(integers.dtype)


def _float_tensor(name: str, shape: Sequence[int] | None = None) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)
