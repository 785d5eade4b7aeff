"""Felzenszwalb's histograms of oriented gradients (FHOG), on 4 px cells.

A cell has 31 channels: 18 signed orientations, 9 unsigned ones and 4 of texture.
"""

import numpy as np
from numpy.typing import NDArray

from aerotrack.core.arrays import Floats, Image, Shape
from aerotrack.numerics.jit import inlined, kernel
from aerotrack.numerics.simd import load_quad, load_wide, minimum, store, total, zero_quad, zero_wide

CELL = 4
HOG_CHANNELS = 32  # The last is zero.

# Added to each block's energy, so that compression noise on flat ground is not raised to full contrast. It is the
# energy of a slope of about two grey levels a pixel. Dim patches get their own mean block energy instead.
NOISE_FLOOR = 2e4

_CLIP = np.float32(0.2)
_TEXTURE_GAIN = np.float32(18**-0.5)
_EDGES = tuple(np.tan(np.radians([10, 30, 50, 70])).astype(np.float32))

_lanes = np.eye(HOG_CHANNELS, dtype=np.float32)
_later = (np.arange(CELL) + 0.5) / CELL  # The part of a vote for the later of the two cell centres round its pixel.
_SHARES = np.array([[np.outer([1 - y, y], [1 - x, x]).ravel() for x in _later] for y in _later], np.float32)
_SIGNED, _UNSIGNED, _TEXTURE = _lanes[None, :18].sum(1), _lanes[None, 18:27].sum(1), _lanes[27:31].copy()


def patch_shape(cells: Shape) -> Shape:
    """The pixels behind a grid of cells, with the one-pixel rim that gradients need."""
    return CELL * cells[0] + 2, CELL * cells[1] + 2


def fhog(patches: Image, out: Floats) -> None:
    """Fill the first 32 channels of `out` (patch, row, column, channel) from a stack of BGR patches."""
    count, rows, columns, channels = out.shape
    if patches.shape != (count, *patch_shape((rows, columns)), 3) or channels < HOG_CHANNELS:
        raise ValueError(f"Patches of shape {patches.shape} do not fit cells of shape {out.shape}.")
    _fhog(patches, out)


@inlined
def _gradients(pixels: Image, planes: Floats, width: int, magnitudes: Floats, bins: NDArray[np.int32]) -> None:
    """The strongest colour's gradient at each pixel, in long loops that run over the rim too."""
    blue, green, red = planes[0], planes[1], planes[2]
    for i in range(len(blue)):
        blue[i], green[i], red[i] = pixels[np.uintp(3 * i)], pixels[np.uintp(3 * i + 1)], pixels[np.uintp(3 * i + 2)]
    for i in range(len(magnitudes)):
        dx = dy = strongest = turn = np.float32(0)
        for colour in range(3):
            across = planes[colour, np.uintp(i + width + 2)] - planes[colour, np.uintp(i + width)]
            down = planes[colour, np.uintp(i + 2 * width + 1)] - planes[colour, np.uintp(i + 1)]
            strength = across * across + down * down
            if strength > strongest:
                dx, dy, strongest = across, down, strength
        for edge in range(4):
            turn += np.float32(1) if abs(dy) > _EDGES[edge] * abs(dx) else np.float32(0)
        turn = np.float32(9) - turn if dx + dy * np.float32(1e-3) < 0 else turn  # Straight up counts as leftwards.
        bins[i] = np.int32(np.float32(18) - turn if (dy < 0) & (turn > 0) else turn)
        magnitudes[i] = np.sqrt(strongest)


@inlined
def _gathered(above: Floats, below: Floats, column: int, orientation: int) -> np.float32:
    upper = above[column, orientation, 3] + above[column + 1, orientation, 2]
    return upper + below[column, orientation, 1] + below[column + 1, orientation, 0]


@inlined
def _vote(magnitudes: Floats, bins: NDArray[np.int32], squares: Floats, out: Floats, patch: int) -> None:
    """Bilinear votes. A square between four cell centres has, for each orientation, a sum for each corner."""
    _, rows, columns, _ = out.shape
    width = CELL * columns + 2
    for row in range(rows + 1):
        top, above, below = CELL * row - CELL // 2, squares[1 - row % 2], squares[row % 2]
        for i in range(0, below.size, 4):
            store(below, (0, 0, i), zero_quad())
        for y in range(max(top, 0), min(top + CELL, CELL * rows)):
            for first in range(CELL):  # Successive votes go to different squares, so none waits for the last.
                shares = load_quad(_SHARES, (y - top, (first + CELL // 2) % CELL, 0))
                for column in range(columns):
                    pixel = np.uintp(y * width + CELL * column + first)
                    at = (column + first // 2, bins[pixel], 0)
                    store(below, at, load_quad(below, at) + shares * magnitudes[pixel])
        for column in range(columns if row else 0):
            store(out, (patch, row - 1, column, 0), zero_wide())
            for orientation in range(9):
                one, other = (
                    _gathered(above, below, column, orientation),
                    _gathered(above, below, column, orientation + 9),
                )
                out[patch, row - 1, column, orientation], out[patch, row - 1, column, orientation + 9] = one, other
                out[patch, row - 1, column, orientation + 18] = one + other


@inlined
def _normalise(out: Floats, patch: int, energy: Floats, gains: Floats) -> None:
    """Divide each cell by the energy of the four 2×2 blocks it belongs to, clip, and sum."""
    _, rows, columns, _ = out.shape
    summed = np.float32(0)
    for y in range(rows):
        for x in range(columns):
            unsigned = load_wide(out, (patch, y, x, 0)) * load_wide(_UNSIGNED, (0, 0))
            energy[y + 1, x + 1] = total(unsigned * unsigned)
            summed += energy[y + 1, x + 1]
        energy[y + 1, 0], energy[y + 1, -1] = energy[y + 1, 1], energy[y + 1, -2]
    for x in range(columns + 2):
        energy[0, x], energy[-1, x] = energy[1, x], energy[-2, x]
    floor = np.float32(min(NOISE_FLOOR, 4 * summed / (rows * columns)) + 1e-4)
    for y in range(rows + 1):
        for x in range(columns + 1):
            block = energy[y, x] + energy[y, x + 1] + energy[y + 1, x] + energy[y + 1, x + 1]
            gains[y, x] = np.float32(1) / np.sqrt(block + floor)
    for y in range(rows):
        for x in range(columns):
            histogram, features = load_wide(out, (patch, y, x, 0)), zero_wide()
            for corner in range(4):
                clipped = minimum(histogram * gains[y + corner // 2, x + corner % 2], _CLIP)
                texture = total(clipped * load_wide(_SIGNED, (0, 0))) * _TEXTURE_GAIN
                features += clipped * np.float32(0.5) + load_wide(_TEXTURE, (corner, 0)) * texture
            store(out, (patch, y, x, 0), features)


@kernel("void(u1[:,:,:,::1], f4[:,:,:,::1])")
def _fhog(patches: Image, out: Floats) -> None:
    count, height, width, _ = patches.shape
    _, rows, columns, _ = out.shape
    inner = (height - 2) * width - 2
    magnitudes, bins = np.empty(inner, np.float32), np.empty(inner, np.int32)
    planes, squares = np.empty((3, height * width), np.float32), np.empty((2, columns + 1, 18, 4), np.float32)
    energy, gains = (
        np.empty((rows + 2, columns + 2), np.float32),
        np.empty((rows + 1, columns + 1), np.float32),
    )
    for patch in range(count):
        _gradients(patches[patch].reshape(-1), planes, width, magnitudes, bins)
        _vote(magnitudes, bins, squares, out, patch)
        _normalise(out, patch, energy, gains)
