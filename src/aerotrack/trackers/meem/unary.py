"""MEEM's features: Lab colour and local rank, each as a unary code."""

import cv2
import numpy as np

from aerotrack.core.arrays import Floats, Image, Pair, Shape
from aerotrack.imaging.picture import Picture
from aerotrack.numerics.jit import kernel
from aerotrack.numerics.simd import LANES

_DETAIL, _RANK_REACH = 2, 4  # Pixels to a cell, and round a pixel that is ranked.
_THRESHOLDS = np.arange(1, 5) * 255 / 5


def unary_codes(picture: Picture, centre: Pair, cell: Pair, grid: Shape) -> Floats:
    """Sixteen zeros and ones for each cell."""
    rows, columns = (_DETAIL * (side - 1) + 1 + 2 * _RANK_REACH for side in grid)
    patch = picture.patch(centre, (columns * cell[0] / _DETAIL, rows * cell[1] / _DETAIL), (rows, columns), 2)
    levels = _with_ranks(cv2.cvtColor(patch, cv2.COLOR_BGR2Lab))
    return (levels[..., None] > _THRESHOLDS).reshape(*grid, LANES).astype(np.float32)


@kernel("f4[:,:,::1](u1[:,:,::1])")
def _with_ranks(lab: Image) -> Floats:
    side = 2 * _RANK_REACH + 1
    out = np.empty(((len(lab) - side) // _DETAIL + 1, (lab.shape[1] - side) // _DETAIL + 1, 4), np.float32)
    for row, column in np.ndindex(out.shape[:2]):
        y, x, darker = _DETAIL * row, _DETAIL * column, 0
        own = lab[y + _RANK_REACH, x + _RANK_REACH]
        for down in range(side):
            for across in range(side):
                darker += lab[y + down, x + across, 0] >> 3 < own[0] >> 3
        for colour in range(3):
            out[row, column, colour] = own[colour]
        out[row, column, 3] = 255 * darker / side**2
    return out
