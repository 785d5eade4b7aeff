"""Bilinear resampling of upright regions. It reads each row once and in order, where OpenCV's warp gathers pixels."""

import numpy as np
from numba import types
from numpy.typing import NDArray

from aerotrack.core.arrays import Floats, Image, Pair, Shape
from aerotrack.numerics.jit import inlined, kernel
from aerotrack.numerics.simd import load_quad, store

_REPLICATE = np.zeros(0, np.float32)


def placement(centre: Pair, size: Pair, shape: Shape) -> tuple[float, float, float, float]:
    """The first sample's x and y, and the steps between samples. A pixel's centre is on a whole number."""
    across, down = size[0] / shape[1], size[1] / shape[0]
    return centre[0] - (size[0] - across + 1) / 2, centre[1] - (size[1] - down + 1) / 2, across, down


def resampled(image: Image, placements: Floats, shape: Shape, fill: tuple[float, ...] | None = None) -> Image:
    """A patch for each row of placements. Beyond the image, its border is replicated, or `fill`'s four values used."""
    out = np.empty((len(placements), *shape, *image.shape[2:]), image.dtype)
    border = _REPLICATE if fill is None else np.array(fill, np.float32).reshape(4)
    _resample(image.reshape(len(image), -1), image.shape[1], placements, border, out.reshape(*out.shape[:2], -1))
    return out


@inlined
def _tap(position: float, side: int, filled: bool) -> tuple[int, np.float32, np.float32]:
    """The pixel before a position, its weight, and the next one's."""
    inside = min(max(position, 0.0), side - 1.0) if position == position else 0.0
    before, past = int(inside), (position if filled else inside) - int(inside)
    return before, np.float32(max(1 - abs(past), 0)), np.float32(max(1 - abs(past - 1), 0) * (before < side - 1))


@kernel(
    [
        types.void(types.Array(kind, 2, "A", True), types.intp, types.f8[:, ::1], types.f4[::1], kind[:, :, ::1])
        for kind in (types.uint8, types.uint16)
    ]
)
def _resample(image: Image, width: int, placements: Floats, fill: Floats, out: Image) -> None:
    height, channels, filled = len(image), image.shape[1] // width, len(fill) > 0
    columns = out.shape[2] // channels
    starts: NDArray[np.intp] = np.empty(columns, np.intp)
    weights, sums = np.empty((columns, 2), np.float32), np.empty(out.shape[2] + 4, np.float32)
    for patch in range(len(out)):
        left, top, across, down = placements[patch, 0], placements[patch, 1], placements[patch, 2], placements[patch, 3]
        first, last = image.shape[1], 0
        for x in range(columns):
            before, weights[x, 0], weights[x, 1] = _tap(left + across * x, width, filled)
            starts[x] = before * channels
            first, last = min(first, starts[x]), max(last, starts[x])
        count = min(last + 2 * channels, image.shape[1]) - first
        line = np.zeros(count + 8, np.float32)
        for y in range(out.shape[1]):
            row, upper, lower = _tap(top + down * y, height, filled)
            above, below, pixels = image[row, first:], image[min(row + 1, height - 1), first:], out[patch, y]
            for i in range(count):
                line[i] = upper * np.float32(above[i]) + lower * np.float32(below[i])
            for x in range(columns):  # Four lanes hold a pixel. The next pixel overwrites those that are spare.
                at = starts[x] - first
                value = load_quad(line, (at,)) * weights[x, 0] + load_quad(line, (at + channels,)) * weights[x, 1]
                if filled:
                    value += load_quad(fill, (0,)) * (np.float32(1) - (upper + lower) * (weights[x, 0] + weights[x, 1]))
                store(sums, (x * channels,), value)
            for i in range(len(pixels)):
                pixels[i] = np.int32(sums[i] + np.float32(0.5))
