"""Felzenszwalb's histograms of oriented gradients (FHOG), on 4 px cells.

A cell has 31 channels: 18 signed orientations, 9 unsigned ones and 4 of texture.
"""

import numpy as np
from numpy.typing import NDArray

from aerotrack.core.arrays import Floats, Image, Shape
from aerotrack.numerics.jit import inlined, kernel
from aerotrack.numerics.simd import load_quad, load_wide, minimum, store, total, zero_quad, zero_wide

CELL = 4  # Its side, in pixels.
HOG_CHANNELS = 32  # The last is zero.

_UNSIGNED_BINS = 9  # Orientations in half a turn, 20° apart.
_SIGNED_BINS = 2 * _UNSIGNED_BINS
_CORNERS = 4  # Of a square. A cell is in as many blocks of 2 × 2 cells, and has a channel of texture for each.
_FIRST_TEXTURE = _SIGNED_BINS + _UNSIGNED_BINS

# Added to each block's energy, so that compression noise on flat ground is not raised to full contrast. It is the
# energy of a slope of about two grey levels a pixel. Dim patches get their own mean block energy instead.
NOISE_FLOOR = 2e4
_EPSILON = 1e-4  # Keeps a flat patch from dividing by zero.

_CLIP = np.float32(0.2)  # Felzenszwalb's limit on a normalised bin.
_ORIENTATION_GAIN = np.float32(_CORNERS**-0.5)  # A sum is divided by the root of its number of terms.
_TEXTURE_GAIN = np.float32(_SIGNED_BINS**-0.5)

_BIN_EDGES = tuple(np.tan(np.radians([10, 30, 50, 70])).astype(np.float32))  # As slopes, in the first quadrant.
_TIE_BREAK = np.float32(1e-3)  # A vertical gradient is between two bins. This tilts one that points up to the left.

# Rows of ones and zeros that pick channels from a cell's vector. Texture has a row for each block.
_ONE_HOT = np.eye(HOG_CHANNELS, dtype=np.float32)
_SIGNED_MASK = _ONE_HOT[:_SIGNED_BINS].sum(axis=0, keepdims=True)
_UNSIGNED_MASK = _ONE_HOT[_SIGNED_BINS:_FIRST_TEXTURE].sum(axis=0, keepdims=True)
_TEXTURE_MASKS = _ONE_HOT[_FIRST_TEXTURE : _FIRST_TEXTURE + _CORNERS].copy()


def _vote_shares() -> Floats:
    """For each pixel of a square between four cell centres, each corner's share of its vote: (y, x, corner)."""
    positions = (np.arange(CELL) + 0.5) / CELL
    shares = np.empty((CELL, CELL, _CORNERS), np.float32)
    for row, y in enumerate(positions):
        for column, x in enumerate(positions):
            shares[row, column] = np.outer([1 - y, y], [1 - x, x]).ravel()
    return shares


_VOTE_SHARES = _vote_shares()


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
def _signed_bin(dx: np.float32, dy: np.float32) -> np.int32:
    """The orientation nearest to a gradient's. For speed, it is counted in floats and without branches."""
    index = np.float32(0)
    for edge in range(len(_BIN_EDGES)):
        index += np.float32(1) if abs(dy) > _BIN_EDGES[edge] * abs(dx) else np.float32(0)
    # Mirror it from the first quadrant to its own.
    leftwards = dx + dy * _TIE_BREAK < 0
    index = np.float32(_UNSIGNED_BINS) - index if leftwards else index
    upwards = (dy < 0) & (index > 0)
    return np.int32(np.float32(_SIGNED_BINS) - index if upwards else index)


@inlined
def _gradients(pixels: Image, planes: Floats, width: int, magnitudes: Floats, bins: NDArray[np.int32]) -> None:
    """The strongest colour's gradient at each pixel, in long loops that run over the rim too.

    The patch is flattened. Entry i of the results is for the pixel one down and one to the right of pixel i.
    """
    blue = planes[0]
    green = planes[1]
    red = planes[2]
    for i in range(len(blue)):
        # All three are read before any is written, for speed.
        pixel = pixels[np.uintp(3 * i)], pixels[np.uintp(3 * i + 1)], pixels[np.uintp(3 * i + 2)]
        blue[i], green[i], red[i] = pixel
    for i in range(len(magnitudes)):
        dx = np.float32(0)
        dy = np.float32(0)
        strongest = np.float32(0)
        for colour in range(3):
            across = planes[colour, np.uintp(i + width + 2)] - planes[colour, np.uintp(i + width)]
            down = planes[colour, np.uintp(i + 2 * width + 1)] - planes[colour, np.uintp(i + 1)]
            strength = across * across + down * down
            if strength > strongest:
                dx = across
                dy = down
                strongest = strength
        bins[i] = _signed_bin(dx, dy)
        magnitudes[i] = np.sqrt(strongest)


@inlined
def _cell_votes(above: Floats, below: Floats, column: int, orientation: int) -> np.float32:
    """Add up what a cell's centre got as a corner of the four squares round it. Corners are in reading order."""
    upper = above[column, orientation, 3] + above[column + 1, orientation, 2]
    return upper + below[column, orientation, 1] + below[column + 1, orientation, 0]


@inlined
def _vote(magnitudes: Floats, bins: NDArray[np.int32], squares: Floats, out: Floats, patch: int) -> None:
    """Fill each cell's histogram by bilinear votes.

    A square between four cell centres has, for each orientation, a sum for each corner. `squares` holds two rows of
    them, which take turns: (2, column, orientation, corner).
    """
    _, rows, columns, _ = out.shape
    width = CELL * columns + 2
    for row in range(rows + 1):
        top = CELL * row - CELL // 2
        above = squares[1 - row % 2]
        below = squares[row % 2]
        for i in range(0, below.size, _CORNERS):
            store(below, (0, 0, i), zero_quad())
        for y in range(max(top, 0), min(top + CELL, CELL * rows)):
            for x_in_cell in range(CELL):  # Successive votes go to different squares, so none waits for the last.
                x_in_square = (x_in_cell + CELL // 2) % CELL
                shares = load_quad(_VOTE_SHARES, (y - top, x_in_square, 0))
                for column in range(columns):
                    pixel = np.uintp(y * width + CELL * column + x_in_cell)
                    square = column + x_in_cell // 2  # A cell's right half is in the next square.
                    at = (square, bins[pixel], 0)
                    store(below, at, load_quad(below, at) + shares * magnitudes[pixel])
        if row == 0:
            continue
        # The cells between these two rows of squares now have all their votes.
        for column in range(columns):
            store(out, (patch, row - 1, column, 0), zero_wide())
            for orientation in range(_UNSIGNED_BINS):
                votes = _cell_votes(above, below, column, orientation)
                opposite_votes = _cell_votes(above, below, column, orientation + _UNSIGNED_BINS)
                out[patch, row - 1, column, orientation] = votes
                out[patch, row - 1, column, orientation + _UNSIGNED_BINS] = opposite_votes
                out[patch, row - 1, column, orientation + _SIGNED_BINS] = votes + opposite_votes


@inlined
def _block_gains(out: Floats, patch: int, energy: Floats, gains: Floats) -> None:
    """Fill `gains` with one over the root of each block's energy. `energy` is by cell, with the border replicated."""
    _, rows, columns, _ = out.shape
    summed = np.float32(0)
    for y in range(rows):
        for x in range(columns):
            unsigned = load_wide(out, (patch, y, x, 0)) * load_wide(_UNSIGNED_MASK, (0, 0))
            energy[y + 1, x + 1] = total(unsigned * unsigned)
            summed += energy[y + 1, x + 1]
        energy[y + 1, 0] = energy[y + 1, 1]
        energy[y + 1, -1] = energy[y + 1, -2]
    for x in range(columns + 2):
        energy[0, x] = energy[1, x]
        energy[-1, x] = energy[-2, x]
    mean_block_energy = _CORNERS * summed / (rows * columns)
    floor = np.float32(min(NOISE_FLOOR, mean_block_energy) + _EPSILON)
    for y in range(rows + 1):
        for x in range(columns + 1):
            block = energy[y, x] + energy[y, x + 1] + energy[y + 1, x] + energy[y + 1, x + 1]
            gains[y, x] = np.float32(1) / np.sqrt(block + floor)


@inlined
def _normalise(out: Floats, patch: int, gains: Floats) -> None:
    """Scale each cell's histogram by the gain of each of the four blocks that it belongs to, clip, and sum."""
    _, rows, columns, _ = out.shape
    for y in range(rows):
        for x in range(columns):
            histogram = load_wide(out, (patch, y, x, 0))
            features = zero_wide()
            for corner in range(_CORNERS):
                clipped = minimum(histogram * gains[y + corner // 2, x + corner % 2], _CLIP)
                texture = total(clipped * load_wide(_SIGNED_MASK, (0, 0))) * _TEXTURE_GAIN
                features += clipped * _ORIENTATION_GAIN + load_wide(_TEXTURE_MASKS, (corner, 0)) * texture
            store(out, (patch, y, x, 0), features)


@kernel("void(u1[:,:,:,::1], f4[:,:,:,::1])")
def _fhog(patches: Image, out: Floats) -> None:
    count, height, width, _ = patches.shape
    _, rows, columns, _ = out.shape
    gradient_count = (height - 2) * width - 2  # From the first pixel inside the rim to the last.
    magnitudes = np.empty(gradient_count, np.float32)
    bins = np.empty(gradient_count, np.int32)
    planes = np.empty((3, height * width), np.float32)
    squares = np.empty((2, columns + 1, _SIGNED_BINS, _CORNERS), np.float32)
    energy = np.empty((rows + 2, columns + 2), np.float32)
    gains = np.empty((rows + 1, columns + 1), np.float32)
    for patch in range(count):
        _gradients(patches[patch].reshape(-1), planes, width, magnitudes, bins)
        _vote(magnitudes, bins, squares, out, patch)
        _block_gains(out, patch, energy, gains)
        _normalise(out, patch, gains)
