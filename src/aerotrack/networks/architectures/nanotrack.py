"""NanoTrack v3's backbone and head. They take BGR values from 0 to 255."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakSet

import onnx

from aerotrack.core.arrays import Floats
from aerotrack.imaging.crops import target_probabilities
from aerotrack.networks.graphs import Graph
from aerotrack.networks.runtime import session

STRIDE = 16
"""Pixels between two cells of the backbone's features."""
_CHANNELS = 96  # Of those features.
_TEMPLATE_CELLS = 8  # The side of the template's features.

# This many targets at a time get a head of their own.
_MOST_OWN_HEADS = 64

_BACKBONE_FILE = "nanotrack_backbone.onnx"
_HEAD_FILE = "nanotrack_head.onnx"

# The names of the head's inputs and outputs in the pinned file.
_TEMPLATE_INPUT = "input1"
_SEARCH_INPUT = "input2"
_OUTPUTS = ["output1", "output2"]


class _Correlation(NamedTuple):
    """One of the head's correlations, by the names that its tensors have in the pinned file."""

    kernel: str
    """What comes from the template."""
    search: str
    result: str


_PIXELWISE = [
    _Correlation(kernel="271", search="546", result="292"),
    _Correlation(kernel="323", search="558", result="344"),
]
_DEPTHWISE = [
    _Correlation(kernel="391", search="570", result="404"),
    _Correlation(kernel="438", search="576", result="451"),
]
_KERNELS = [correlation.kernel for correlation in _PIXELWISE + _DEPTHWISE]
# The options of the convolution that stands for each.
_CONVOLUTIONS: dict[_Correlation, dict[str, Any]] = {
    **{correlation: {} for correlation in _PIXELWISE},
    **{correlation: {"group": _CHANNELS, "pads": [1, 1, 1, 1]} for correlation in _DEPTHWISE},
}


class NanotrackNetwork:
    """The network in a folder of the published ONNX files. All targets share its backbone."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def embed(self, planes: Floats) -> Floats:
        """Features, shaped (1, 96, rows, columns), of a square crop whose side is one less than a multiple of 16."""
        backbone = _backbone(self._folder, planes.shape[-1])
        return backbone.run(None, {"input": planes})[0]

    def head(self, template: Floats, search_pixels: int) -> "Head":
        """Build the head for one target, from its template's features, for search crops of this side.

        With the template built in, each correlation is an ordinary convolution, which runs faster. That takes 5 MB a
        target, so in a crowd the later targets share one head, which takes their templates as inputs.
        """
        values = _template_branch(self._folder).run(None, {_TEMPLATE_INPUT: template})
        kernels = dict(zip(_KERNELS, values, strict=True))
        for correlation in _PIXELWISE:
            kernels[correlation.kernel] = kernels[correlation.kernel].reshape(-1, _CHANNELS, 1, 1)
        cells = (search_pixels + 1) // STRIDE
        search_shape = 1, _CHANNELS, cells, cells
        if len(_own_heads) >= _MOST_OWN_HEADS:
            inputs = {_as_input(name): kernel for name, kernel in kernels.items()}
            shapes = (_SEARCH_INPUT, search_shape), *((name, kernel.shape) for name, kernel in inputs.items())
            return Head(_shared_head(self._folder, shapes), inputs)

        graph = Graph(_load(self._folder / _HEAD_FILE))
        for (kernel, search, result), options in _CONVOLUTIONS.items():
            graph.convolve(result, search, kernels[kernel], **options)
        graph.prune(_OUTPUTS)
        graph.fold_pointwise()
        head = Head(session(graph.model({_SEARCH_INPUT: search_shape}, _OUTPUTS)), {})
        _own_heads.add(head)
        return head


class Head:
    """The head for one target. `inputs` holds its template's kernels, unless they are built in."""

    def __init__(self, runner: Any, inputs: dict[str, Floats]) -> None:
        self._runner = runner
        self._inputs = inputs

    def match(self, search: Floats) -> tuple[Floats, Floats]:
        """For each cell: the chance that it is on the target, and the distances to its left, top, right and bottom.

        `search` comes from `embed`. The chances are shaped (rows, columns). The distances are shaped
        (4, rows, columns), in the crop's pixels.
        """
        classes, distances = self._runner.run(None, {_SEARCH_INPUT: search, **self._inputs})
        return target_probabilities(classes)[0], distances[0]


_load = cache(onnx.load)
_own_heads: WeakSet[Head] = WeakSet()


@cache
def _shared_head(folder: Path, input_shapes: tuple[tuple[str, tuple[int, ...]], ...]) -> Any:
    """A session for the head that takes a template's kernels as inputs, beside the search features."""
    graph = Graph(_load(folder / _HEAD_FILE))
    for (kernel, search, result), options in _CONVOLUTIONS.items():
        graph.convolve_by_input(result, search, _as_input(kernel), **options)
    return session(graph.model(dict(input_shapes), _OUTPUTS))


def _as_input(kernel: str) -> str:
    return f"kernel {kernel}"


@cache
def _backbone(folder: Path, pixels: int) -> Any:
    """A session for crops of this side."""
    graph = Graph(_load(folder / _BACKBONE_FILE))
    return session(graph.model({"input": (1, 3, pixels, pixels)}, ["output"]))


@cache
def _template_branch(folder: Path) -> Any:
    """A session for the part of the head that turns a template's features into kernels."""
    graph = Graph(_load(folder / _HEAD_FILE))
    shape = 1, _CHANNELS, _TEMPLATE_CELLS, _TEMPLATE_CELLS
    return session(graph.model({_TEMPLATE_INPUT: shape}, _KERNELS))
