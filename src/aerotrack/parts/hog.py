"""Felzenszwalb's histograms of oriented gradients (FHOG), on 4 px cells.

A cell has 31 channels: 18 signed orientations, 9 unsigned ones and 4 of texture.
"""

import numpy as np
from numpy.typing import NDArray

from aerotrack.arrays import Floats, Image, Shape
from aerotrack.parts.jit import inlined, kernel
from aerotrack.parts.simd import load_wide, minimum, store, total, zero_wide

CELL = 4
HOG_CHANNELS = 32  # The last is zero.

# Added to each block's energy, so that compression noise on flat ground is not raised to full contrast. It is the
# energy of a slope of about two grey levels a pixel. Dim patches get their own mean block energy instead.
NOISE_FLOOR = 2e4

_CLIP = np.float32(0.2)
_TEXTURE_GAIN = np.float32(18**-0.5)
_EDGES = tuple(np.tan(np.radians([10, 30, 50, 70])).astype(np.float32))

_lanes = np.eye(HOG_CHANNELS, dtype=np.float32)
_VOTES = _lanes[:18] + np.tile(_lanes[18:27], (2, 1))  # An orientation's signed and unsigned bins.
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
def _slope(line: Image, after: int, before: int) -> np.float32:
    return np.float32(np.int32(line[np.uintp(after)]) - np.int32(line[np.uintp(before)]))


@inlined
def _gradients(pixels: Image, start: int, width: int, magnitudes: Floats, bins: NDArray[np.uint8]) -> None:
    """The strongest colour's gradient at each pixel, in one long loop that runs over the rim too."""
    for i in range(len(magnitudes)):
        at = 3 * (start + i)
        dx = dy = strongest = np.float32(0)
        for colour in range(3):
            across = _slope(pixels, at + colour + 3 * width + 6, at + colour + 3 * width)
            down = _slope(pixels, at + colour + 6 * width + 3, at + colour + 3)
            strength = across * across + down * down
            if strength > strongest:
                dx, dy, strongest = across, down, strength
        run, rise = abs(dx), abs(dy)
        turn = np.int32(rise > _EDGES[0] * run) + np.int32(rise > _EDGES[1] * run)
        turn += np.int32(rise > _EDGES[2] * run) + np.int32(rise > _EDGES[3] * run)
        turn = np.int32(9 - turn if (dx < 0) | ((dx == 0) & (dy < 0)) else turn)
        bins[i] = 18 - turn if (dy < 0) & (turn > 0) else turn
        magnitudes[i] = np.sqrt(strongest)


@inlined
def _share(offset: int) -> np.float32:
    """The part of a pixel's vote that goes to the later of the two cell centres it lies between."""
    return (np.float32(offset) + np.float32(0.5)) * np.float32(1 / CELL)


@inlined
def _vote(magnitudes: Floats, bins: NDArray[np.uint8], out: Floats, patch: int) -> None:
    """Bilinear votes, a square between four cell centres at a time so that the sums stay in registers."""
    _, rows, columns, _ = out.shape
    width = CELL * columns + 2
    for row in range(rows + 1):
        top = CELL * row - CELL // 2
        upper_left = lower_left = zero_wide()
        for column in range(columns + 1):
            left = CELL * column - CELL // 2
            upper_right = lower_right = zero_wide()
            for x in range(max(left, 0), min(left + CELL, CELL * columns)):
                upper = lower = zero_wide()
                for y in range(max(top, 0), min(top + CELL, CELL * rows)):
                    at = np.uintp(y * width + x)
                    vote, downwards = load_wide(_VOTES, (bins[at], 0)), magnitudes[at] * _share(y - top)
                    upper += vote * (magnitudes[at] - downwards)
                    lower += vote * downwards
                rightwards = _share(x - left)
                upper_right += upper * rightwards
                lower_right += lower * rightwards
                upper_left += upper * (np.float32(1) - rightwards)
                lower_left += lower * (np.float32(1) - rightwards)
            if column > 0 and row > 0:
                cell = (patch, row - 1, column - 1, 0)
                store(out, cell, load_wide(out, cell) + upper_left)
            if column > 0 and row < rows:
                store(out, (patch, row, column - 1, 0), lower_left)
            upper_left, lower_left = upper_right, lower_right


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
    pixels = patches.reshape(-1)
    inner = (height - 2) * width - 2
    magnitudes, bins = np.empty(inner, np.float32), np.empty(inner, np.uint8)
    energy, gains = (
        np.empty((rows + 2, columns + 2), np.float32),
        np.empty((rows + 1, columns + 1), np.float32),
    )
    for patch in range(count):
        _gradients(pixels, patch * height * width, width, magnitudes, bins)
        _vote(magnitudes, bins, out, patch)
        _normalise(out, patch, energy, gains)
