"""Tiny pictures of the target. Matched against a wide region at little cost, they say where to look closely.

Sizes here are in cells: the pixels of the shrunken pictures.
"""

import math
from collections import deque

import cv2
import numpy as np

from aerotrack.core.arrays import Complexes, Floats, Image, Pair
from aerotrack.core.boxes import Box
from aerotrack.imaging.picture import Picture

# The root of the target's area, in cells.
_TARGET_CELLS = 8
# A template is this many times the target's size, so that it shows the outline too.
_CONTEXT = 1.3
# The limits of a template's side, in cells, which only a very thin or very small target meets.
_SHORTEST_SIDE = 3
_LONGEST_SIDE = 40
# The largest region of one match, in cells. It bounds a frame's work, whatever the frame's size.
_REGION_COLUMNS = 256
_REGION_ROWS = 160
# A cell is the mean of up to this many samples a side. A region is far larger than a template, so it gets fewer.
_TEMPLATE_SMOOTHING = 4
_REGION_SMOOTHING = 2

# The latest this many templates are kept,
_KEPT_TEMPLATES = 8
# at least this far apart, so that they show the target over a few seconds.
_INTERVAL_SECONDS = 0.45

# A match is the best place in a window of about the target's size,
_PEAK_WINDOW = np.ones((_TARGET_CELLS + 1, _TARGET_CELLS + 1), np.uint8)
# with a normalised correlation above this.
_LEAST_CORRELATION = 0.2


def region_size(target_size: Pair, frame_size: Pair) -> Pair:
    """Return the most that one match covers, as a width and a height in the frame's pixels."""
    cell = _cell_pixels(target_size)
    frame_width, frame_height = frame_size
    return min(_REGION_COLUMNS * cell, frame_width), min(_REGION_ROWS * cell, frame_height)


class CoarseTemplates:
    """The latest few templates of one target. Each match uses one of them, drawn at random."""

    def __init__(self) -> None:
        self._templates: deque[Image] = deque(maxlen=_KEPT_TEMPLATES)
        self._last_added = -math.inf
        self._random = np.random.default_rng(0)

    def add(self, picture: Picture, box: Box, now: float) -> None:
        """Keep a template of this box, unless the last is too recent. `now` is in seconds."""
        if now - self._last_added < _INTERVAL_SECONDS:
            return
        self._last_added = now
        cell = _cell_pixels(box.size)
        columns = _template_side(box.w, cell)
        rows = _template_side(box.h, cell)
        template = picture.patch(box.centre, (columns * cell, rows * cell), (rows, columns), _TEMPLATE_SMOOTHING)
        self._templates.append(template)

    def matches(self, picture: Picture, region: Box, target_size: Pair) -> tuple[Complexes, Floats]:
        """Return the points (x + iy, in the frame) where a target of this size may be, and the correlation at each."""
        template = self._templates[self._random.integers(len(self._templates))]
        cell = _cell_pixels(target_size)
        # With a margin, so that the template's centre can reach the region's edge.
        rows = int(region.h / cell) + template.shape[0]
        columns = int(region.w / cell) + template.shape[1]
        image = picture.patch(region.centre, (columns * cell, rows * cell), (rows, columns), _REGION_SMOOTHING)

        correlations = cv2.matchTemplate(image, template, cv2.TM_CCOEFF_NORMED)
        is_peak = correlations == cv2.dilate(correlations, _PEAK_WINDOW)
        y, x = np.nonzero(is_peak & (correlations > _LEAST_CORRELATION))
        across = x - (correlations.shape[1] - 1) / 2
        down = y - (correlations.shape[0] - 1) / 2
        points = complex(*region.centre) + cell * (across + 1j * down)
        return points, correlations[y, x]


def _cell_pixels(target_size: Pair) -> float:
    """Return a cell's side in the frame's pixels. A small target is not enlarged."""
    width, height = target_size
    return max(math.sqrt(width * height) / _TARGET_CELLS, 1)


def _template_side(target_side: float, cell: float) -> int:
    cells = round(target_side * _CONTEXT / cell)
    return min(max(cells, _SHORTEST_SIDE), _LONGEST_SIDE)
