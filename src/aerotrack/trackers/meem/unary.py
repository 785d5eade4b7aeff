"""MEEM's features: Lab colour and local rank, each as a unary code."""

import cv2
import numpy as np

from aerotrack.core.arrays import Floats, Image, Pair, Shape
from aerotrack.imaging.picture import Picture
from aerotrack.numerics.jit import kernel
from aerotrack.numerics.simd import LANES

# The patch has this many pixels to a cell's side.
_CELL_PIXELS = 2
# Where the patch shrinks the frame, each of its pixels is the mean of up to this many samples a side.
_SMOOTHING = 2
# A pixel's rank is the share of darker pixels in the square that reaches this many pixels round it.
_RANK_REACH = 4
# Lightness is compared without this many of its lowest bits, so that noise in a flat area gives no rank.
_IGNORED_BITS = 3
# L, a, b and the rank.
_CHANNELS = 4
# Each channel is cut into five equal ranges, and coded by which of the four cuts it is above.
_THRESHOLDS = np.arange(1, 5) * 255 / 5


def unary_codes(picture: Picture, centre: Pair, cell: Pair, grid: Shape) -> Floats:
    """Return sixteen zeros and ones for each cell of a (rows, columns) grid. `cell` is a size in the frame's pixels."""
    rows, columns = (_CELL_PIXELS * (cells - 1) + 1 + 2 * _RANK_REACH for cells in grid)
    size = (columns * cell[0] / _CELL_PIXELS, rows * cell[1] / _CELL_PIXELS)
    patch = picture.patch(centre, size, (rows, columns), _SMOOTHING)
    levels = _with_ranks(cv2.cvtColor(patch, cv2.COLOR_BGR2Lab))
    codes = levels[..., None] > _THRESHOLDS
    return codes.reshape(*grid, LANES).astype(np.float32)


@kernel("f4[:,:,::1](u1[:,:,::1])")
def _with_ranks(lab: Image) -> Floats:
    """Return L, a, b and the rank, each from 0 to 255, at the centre of each cell."""
    side = 2 * _RANK_REACH + 1
    rows = (lab.shape[0] - side) // _CELL_PIXELS + 1
    columns = (lab.shape[1] - side) // _CELL_PIXELS + 1
    out = np.empty((rows, columns, _CHANNELS), np.float32)
    for row, column in np.ndindex(rows, columns):
        top = _CELL_PIXELS * row
        left = _CELL_PIXELS * column
        own = lab[top + _RANK_REACH, left + _RANK_REACH]
        own_lightness = own[0] >> _IGNORED_BITS
        darker = 0
        for down in range(side):
            for across in range(side):
                lightness = lab[top + down, left + across, 0] >> _IGNORED_BITS
                darker += lightness < own_lightness  # Without a branch, for speed.
        for colour in range(3):
            out[row, column, colour] = own[colour]
        out[row, column, 3] = 255 * darker / side**2
    return out
