"""Concentric patches of many sizes, all resampled to one shape."""

import numpy as np

from aerotrack.core.arrays import Floats, Image, Pair, Shape
from aerotrack.imaging.picture import Picture
from aerotrack.imaging.resampling import placement, resampled

_DETAIL = 2  # Source pixels to each pixel of the middle level.


class Pyramid:
    """Reads the frame once, for a source patch that covers every level, and cuts the levels from that.

    Each row of `factors` is a level's width and height as multiples of the target's.
    """

    def __init__(self, factors: Floats, shape: Shape) -> None:
        self._reach, self._shape = factors.max(axis=0), shape
        sides = np.ceil(shape[::-1] * np.minimum(self._reach * _DETAIL, 2 * _DETAIL))
        self._source_shape = int(sides[1]), int(sides[0])
        self._placements = np.array([placement(sides / 2, size, shape) for size in factors / self._reach * sides])

    def sample(self, picture: Picture, centre: Pair, target: Pair) -> Image:
        size = target[0] * self._reach[0], target[1] * self._reach[1]
        return resampled(picture.patch(centre, size, self._source_shape, smoothing=2), self._placements, self._shape)
