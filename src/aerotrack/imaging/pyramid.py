"""Concentric patches of many sizes, all resampled to one shape."""

import numpy as np

from aerotrack.core.arrays import Floats, Image, Pair, Shape
from aerotrack.imaging.picture import Picture
from aerotrack.imaging.resampling import placement, resampled

_DETAIL = 2  # Source pixels to each pixel of the middle level, along a side.
_LARGEST_SOURCE = 2 * _DETAIL  # In sides of a level. It bounds the cost of a pyramid that reaches far.


class Pyramid:
    """Reads the frame once, for a source patch that covers every level, and cuts the levels from that.

    Each row of `factors` is a level's width and height as multiples of the target's.
    """

    def __init__(self, factors: Floats, shape: Shape) -> None:
        self._shape = shape
        self._largest_factors = factors.max(axis=0)
        enlargement = np.minimum(self._largest_factors * _DETAIL, _LARGEST_SOURCE)
        source_size = np.ceil(shape[::-1] * enlargement)
        self._source_shape = int(source_size[1]), int(source_size[0])
        level_sizes = factors / self._largest_factors * source_size  # In the source's pixels.
        self._placements = np.array([placement(source_size / 2, size, shape) for size in level_sizes])

    def sample(self, picture: Picture, centre: Pair, target: Pair) -> Image:
        """BGR patches round a target of this width and height, as (level, row, column, 3)."""
        region = target[0] * self._largest_factors[0], target[1] * self._largest_factors[1]
        source = picture.patch(centre, region, self._source_shape, smoothing=2)
        return resampled(source, self._placements, self._shape)
