"""Concentric patches of many sizes, all resampled to one shape."""

import numpy as np
from numpy.typing import NDArray

from aerotrack.arrays import Floats, Image, Pair, Shape
from aerotrack.parts.jit import kernel
from aerotrack.parts.picture import Picture

_DETAIL = 2  # Source pixels to each pixel of the middle level.


class Pyramid:
    """Reads the frame once, for a source patch that covers every level, and cuts the levels from that.

    Each row of `factors` is a level's width and height as multiples of the target's.
    """

    def __init__(self, factors: Floats, shape: Shape) -> None:
        self._reach = factors.max(axis=0)
        sides = np.array(shape[::-1])
        source_sides = np.ceil(sides * np.minimum(self._reach * _DETAIL, 2 * _DETAIL)).astype(int)
        self._source_shape = int(source_sides[1]), int(source_sides[0])
        self._across, self._down = (
            _taps(factors[:, axis] / self._reach[axis], sides[axis], source_sides[axis]) for axis in range(2)
        )
        self._levels = np.empty((len(factors), *shape, 3), np.uint8)

    def sample(self, picture: Picture, centre: Pair, target: Pair) -> Image:
        size = target[0] * self._reach[0], target[1] * self._reach[1]
        source = picture.patch(centre, size, self._source_shape, smoothing=2)
        _resample(source.reshape(len(source), -1), *self._down, *self._across, self._levels)
        return self._levels


def _taps(shares: Floats, side: int, source_side: int) -> tuple[NDArray[np.uint32], Floats]:
    """For each level and pixel, the source pixel before it and the weight of the one after."""
    positions = np.outer(shares, (np.arange(side) + 0.5) / side - 0.5) * source_side + (source_side - 1) / 2
    before = np.clip(np.floor(positions), 0, source_side - 2)
    return before.astype(np.uint32), np.clip(positions - before, 0, 1).astype(np.float32)


@kernel("void(u1[:,::1], u4[:,::1], f4[:,::1], u4[:,::1], f4[:,::1], u1[:,:,:,::1])")
def _resample(
    source: Image,
    rows: NDArray[np.uint32],
    below: Floats,
    columns: NDArray[np.uint32],
    right: Floats,
    out: Image,
) -> None:
    line = np.empty(source.shape[1], np.float32)
    for level in range(len(out)):
        for y in range(out.shape[1]):
            row, weight = rows[level, y], below[level, y]
            for i in range(len(line)):
                upper = np.float32(source[row, i])
                line[i] = upper + weight * (np.float32(source[np.uintp(row + 1), i]) - upper) + np.float32(0.5)
            for x in range(out.shape[2]):
                for colour in range(3):
                    at = 3 * columns[level, x] + colour
                    left = line[np.uintp(at)]
                    out[level, y, x, colour] = np.int32(left + right[level, x] * (line[np.uintp(at + 3)] - left))
