"""LightFC (Li et al., Knowledge-Based Systems 2024), from its 8-bit ONNX export. It takes 8-bit BGR crops."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import onnx

from aerotrack.core.arrays import Floats, Image
from aerotrack.networks.architectures.imagenet import DEVIATION, MEAN
from aerotrack.networks.graphs import Graph
from aerotrack.networks.runtime import session

STRIDE = 16
"""Pixels between two cells of the maps."""
TEMPLATE_PIXELS = 128
"""The side of a template's crop."""
TARGET_PIXELS = 64
"""The root of the target's area in any crop, as in training."""
# Sizes come in units of the search crop that it was trained on, whatever the side of the one that it is given.
_SIZE_UNIT = 256
_TEMPLATE_SHAPE = 1, 96, 8, 8

_FILE = "lightfc_w8a8_tracking_opset12.onnx"

# The names of tensors in the pinned file.
_SEARCH_INPUT = "search"
_TEMPLATE_INPUT = "template_features"
_OUTPUTS = ["score_map", "size_map", "offset_map"]
_FEATURES = "/backbone/features/features.13/Add_output_0"
_CORRELATION = "/fusion/Reshape_2_output_0"

_GAINS = (1 / (255 * DEVIATION))[:, None, None]
_OFFSETS = (MEAN / DEVIATION)[:, None, None]


class Detections(NamedTuple):
    """What each cell says of the target. Places and sizes are in the crop's pixels."""

    scores: Floats
    """(cells,): from 0 to 1, and highest in the cell that holds the target's centre."""
    centres: Floats
    """(cells, 2): x and y, from the middle of the crop."""
    sizes: Floats
    """(cells, 2): width and height."""


class LightfcNetwork:
    """The network in a folder that holds its file. All targets share it."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / _FILE

    def embed(self, template: Image) -> Floats:
        """Return the features of a template's crop."""
        return _backbone(self._file).run(None, {_SEARCH_INPUT: _planes(template)})[0]

    def match(self, template: Floats, search: Image) -> Detections:
        """Look for a template, as `embed` gave it, in a square crop whose side is a multiple of the stride."""
        pixels = len(search)
        inputs = {_SEARCH_INPUT: _planes(search), _TEMPLATE_INPUT: template}
        scores, sizes, offsets = _whole_network(self._file, pixels).run(None, inputs)
        rows_and_columns = np.indices(scores.shape[2:])
        centres = (rows_and_columns[::-1] + offsets[0]) * STRIDE - pixels / 2
        return Detections(scores.ravel(), centres.reshape(2, -1).T, _SIZE_UNIT * sizes.reshape(2, -1).T)


def _planes(image: Image) -> Floats:
    planes = np.array([cv2.split(image)[::-1]], np.float32)
    planes *= _GAINS
    planes -= _OFFSETS
    return planes


def _graph(file: Path) -> Graph:
    graph = Graph(onnx.load(file))
    graph.reduce_weight_range()
    graph.fold_quantised_activations()
    return graph


@cache
def _backbone(file: Path) -> Any:
    """A session for templates. They go through the same backbone as search crops."""
    shape = 1, 3, TEMPLATE_PIXELS, TEMPLATE_PIXELS
    return session(_graph(file).model({_SEARCH_INPUT: shape}, [_FEATURES]))


@cache
def _whole_network(file: Path, pixels: int) -> Any:
    """A session for search crops of this side."""
    graph = _graph(file)
    cells = pixels // STRIDE
    graph.set_shape(_CORRELATION, (1, -1, cells, cells))
    shapes = {_SEARCH_INPUT: (1, 3, pixels, pixels), _TEMPLATE_INPUT: _TEMPLATE_SHAPE}
    return session(graph.model(shapes, _OUTPUTS))
