"""Bilinear resampling of upright regions. It reads each row once and in order, where OpenCV's warp gathers pixels."""

from typing import Any

import numpy as np
from numba import types

from aerotrack.core.arrays import Floats, Image, Indices, Pair, Shape
from aerotrack.numerics.jit import inlined, kernel
from aerotrack.numerics.simd import load_quad, store

_QUAD = 4  # Lanes in the vector that holds one pixel, whatever its number of channels.
_NO_FILL = np.zeros(0, np.float32)  # Tells the kernel to replicate the border.


def placement(centre: Pair, size: Pair, shape: Shape) -> tuple[float, float, float, float]:
    """The first sample's x and y, and the steps between samples. A pixel's centre is on a whole number."""
    width, height = size
    rows, columns = shape
    step_x = width / columns
    step_y = height / rows
    left = centre[0] - (width - step_x + 1) / 2
    top = centre[1] - (height - step_y + 1) / 2
    return left, top, step_x, step_y


def resampled(image: Image, placements: Floats, shape: Shape, fill: tuple[float, ...] | None = None) -> Image:
    """A patch for each row of placements. Beyond the image, its border is replicated, or `fill`'s four values used."""
    out = np.empty((len(placements), *shape, *image.shape[2:]), image.dtype)
    border = _NO_FILL if fill is None else np.array(fill, np.float32).reshape(_QUAD)
    image_rows = image.reshape(len(image), -1)
    out_rows = out.reshape(*out.shape[:2], -1)
    _resample(image_rows, image.shape[1], placements, border, out_rows)
    return out


@inlined
def _taps(position: float, side: int, filled: bool) -> tuple[int, np.float32, np.float32]:
    """The pixel before a position, its weight, and the next one's. What they lack of 1 is the fill's weight."""
    is_number = position == position
    inside = min(max(position, 0.0), side - 1.0) if is_number else 0.0
    before = int(inside)
    past = (position if filled else inside) - before
    weight = max(1 - abs(past), 0)
    has_next = before < side - 1
    next_weight = max(1 - abs(past - 1), 0) * has_next  # A factor in place of a branch, for speed.
    return before, np.float32(weight), np.float32(next_weight)


def _signature(pixel: Any) -> Any:
    """Of `_resample`, for one type of pixel. The image may be read-only, or a view into a larger one."""
    image = types.Array(pixel, ndim=2, layout="A", readonly=True)
    return types.void(image, types.intp, types.f8[:, ::1], types.f4[::1], pixel[:, :, ::1])


@kernel([_signature(types.uint8), _signature(types.uint16)])
def _resample(image: Image, width: int, placements: Floats, fill: Floats, out: Image) -> None:
    """In `image` and in each patch of `out`, a row's columns and channels share one axis."""
    height = len(image)
    channels = image.shape[1] // width
    filled = len(fill) > 0
    columns = out.shape[2] // channels
    starts: Indices = np.empty(columns, np.intp)
    weights = np.empty((columns, 2), np.float32)
    samples = np.empty(out.shape[2] + _QUAD, np.float32)
    for patch in range(len(out)):
        left = placements[patch, 0]
        top = placements[patch, 1]
        step_x = placements[patch, 2]
        step_y = placements[patch, 3]

        # Every row has the same taps, which lie in `count` values from the `first`.
        first = image.shape[1]
        last = 0
        for x in range(columns):
            before, weights[x, 0], weights[x, 1] = _taps(left + step_x * x, width, filled)
            starts[x] = before * channels
            first = min(first, starts[x])
            last = max(last, starts[x])
        count = min(last + 2 * channels, image.shape[1]) - first
        line = np.zeros(count + 2 * _QUAD, np.float32)

        for y in range(out.shape[1]):
            # Interpolate between two rows of the image.
            row, upper, lower = _taps(top + step_y * y, height, filled)
            above = image[row, first:]
            below = image[min(row + 1, height - 1), first:]
            for i in range(count):
                line[i] = upper * np.float32(above[i]) + lower * np.float32(below[i])

            # Interpolate along that line. Each pixel overwrites the spare lanes of the one before.
            for x in range(columns):
                at = starts[x] - first
                value = load_quad(line, (at,)) * weights[x, 0] + load_quad(line, (at + channels,)) * weights[x, 1]
                if filled:
                    share_inside = (upper + lower) * (weights[x, 0] + weights[x, 1])
                    value += load_quad(fill, (0,)) * (np.float32(1) - share_inside)
                store(samples, (x * channels,), value)

            pixels = out[patch, y]
            for i in range(len(pixels)):
                pixels[i] = np.int32(samples[i] + np.float32(0.5))
