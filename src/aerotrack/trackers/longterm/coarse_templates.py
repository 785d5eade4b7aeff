"""Tiny pictures of the target. Matched against a wide region at little cost, they say where to look closely."""

import math
from collections import deque

import cv2
import numpy as np

from aerotrack.core.arrays import Complexes, Floats, Image, Pair
from aerotrack.core.boxes import Box
from aerotrack.imaging.picture import Picture

_TARGET_PIXELS, _CONTEXT, _LONGEST = 8, 1.3, 40
_REGION_PIXELS = 256, 160
_KEPT, _INTERVAL_SECONDS = 8, 0.45


def region_size(target: Pair, frame: Pair) -> Pair:
    """The most that one match covers, in the frame's pixels."""
    step = _step(target)
    return min(_REGION_PIXELS[0] * step, frame[0]), min(_REGION_PIXELS[1] * step, frame[1])


class CoarseTemplates:
    def __init__(self) -> None:
        self._kept: deque[Image] = deque(maxlen=_KEPT)
        self._last = -math.inf
        self._random = np.random.default_rng(0)

    def add(self, picture: Picture, box: Box, now: float) -> None:
        if now - self._last >= _INTERVAL_SECONDS:
            self._last, step = now, _step(box.size)
            columns, rows = (min(max(round(side * _CONTEXT / step), 3), _LONGEST) for side in box.size)
            self._kept.append(picture.patch(box.centre, (columns * step, rows * step), (rows, columns), 4))

    def matches(self, picture: Picture, region: Box, target: Pair) -> tuple[Complexes, Floats]:
        """The places in the region that look most like one of the sketches, and their correlations with it."""
        sketch, step = self._kept[self._random.integers(len(self._kept))], _step(target)
        rows, columns = int(region.h / step) + len(sketch), int(region.w / step) + sketch.shape[1]
        image = picture.patch(region.centre, (columns * step, rows * step), (rows, columns), 2)
        likeness = cv2.matchTemplate(image, sketch, cv2.TM_CCOEFF_NORMED)
        summits = likeness == cv2.dilate(likeness, np.ones((_TARGET_PIXELS + 1,) * 2, np.uint8))
        y, x = np.nonzero(summits & (likeness > 0.2))
        offsets = x - (likeness.shape[1] - 1) / 2 + 1j * (y - (len(likeness) - 1) / 2)
        return complex(*region.centre) + step * offsets, likeness[y, x]


def _step(target: Pair) -> float:
    return max(math.sqrt(target[0] * target[1]) / _TARGET_PIXELS, 1)
