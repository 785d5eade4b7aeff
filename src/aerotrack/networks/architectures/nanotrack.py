"""NanoTrack v3's backbone and head. They take BGR values from 0 to 255."""

from functools import cache
from pathlib import Path
from typing import Any

import onnx

from aerotrack.core.arrays import Floats
from aerotrack.imaging.crops import target_chances
from aerotrack.networks.graphs import Graph
from aerotrack.networks.runtime import session

STRIDE, _CHANNELS = 16, 96

# The head's four correlations, by the names in the pinned file: the template's side, the search side, the result.
_PIXELWISE = [("271", "546", "292"), ("323", "558", "344")]
_DEPTHWISE = [("391", "570", "404"), ("438", "576", "451")]
_KERNELS = [kernel for kernel, _, _ in _PIXELWISE + _DEPTHWISE]
_OUTPUTS = ["output1", "output2"]


class NanotrackNetwork:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def embed(self, planes: Floats) -> Floats:
        """Features, shaped (1, 96, rows, columns), of a square crop whose side is one less than a multiple of 16."""
        return _backbone(self._folder, planes.shape[-1]).run(None, {"input": planes})[0]

    def head(self, template: Floats, search_pixels: int) -> "Head":
        """With the template built in, each correlation is an ordinary convolution, which runs faster."""
        kernels = dict(zip(_KERNELS, _template_side(self._folder).run(None, {"input1": template}), strict=True))
        graph = Graph(_load(self._folder / "nanotrack_head.onnx"))
        for kernel, search, result in _PIXELWISE:
            graph.convolve(result, search, kernels[kernel].reshape(-1, _CHANNELS, 1, 1))
        for kernel, search, result in _DEPTHWISE:
            graph.convolve(result, search, kernels[kernel], group=_CHANNELS, pads=[1] * 4)
        graph.prune(_OUTPUTS)
        graph.fold_pointwise()
        cells = (search_pixels + 1) // STRIDE
        return Head(session(graph.model({"input2": (1, _CHANNELS, cells, cells)}, _OUTPUTS)))


class Head:
    def __init__(self, runner: Any) -> None:
        self._runner = runner

    def match(self, search: Floats) -> tuple[Floats, Floats]:
        """For each cell: the chance that it is on the target, and the distances to its left, top, right and bottom."""
        classes, distances = self._runner.run(None, {"input2": search})
        return target_chances(classes)[0], distances[0]


_load = cache(onnx.load)


@cache
def _backbone(folder: Path, pixels: int) -> Any:
    return session(
        Graph(_load(folder / "nanotrack_backbone.onnx")).model({"input": (1, 3, pixels, pixels)}, ["output"])
    )


@cache
def _template_side(folder: Path) -> Any:
    return session(Graph(_load(folder / "nanotrack_head.onnx")).model({"input1": (1, _CHANNELS, 8, 8)}, _KERNELS))
