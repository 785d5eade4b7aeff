"""Colour histograms of a target and of its surroundings."""

import cv2
import numpy as np
from numpy.typing import NDArray

from aerotrack.core.arrays import Floats, Image, Pair, Shape
from aerotrack.core.boxes import Box
from aerotrack.imaging.picture import Picture
from aerotrack.numerics.jit import kernel
from aerotrack.trackers.dcf.window import SearchWindow

_DETAIL = 2  # Pixels to a cell's side.
_INNER_MARGIN = 0.2


class Histograms:
    """Each sums to 1. Two maps of weights say how much each pixel of a patch counts towards each."""

    def __init__(self, bits: int, target: Floats, surroundings: Floats) -> None:
        self._bits = bits
        self._weights = np.array([each / max(each.sum(), 1) for each in (target, surroundings)], np.float32)
        self._counts = np.zeros((2, 8**bits), np.float32)

    def learn(self, patch: Image, rate: float) -> None:
        self._counts *= 1 - rate
        _count(_codes(patch, self._bits), self._weights, rate, self._counts)

    def densities(self, patch: Image) -> Floats:
        """Of each pixel's colour, in the target and in the surroundings."""
        return self._counts.take(_codes(patch, self._bits), axis=1)


class ColourScore:
    """Staple's: for each cell of a window, how much the colours there belong to the target."""

    def __init__(self, window: SearchWindow, picture: Picture, box: Box) -> None:
        self._window = window
        self._shape = window.grid[0] * _DETAIL, window.grid[1] * _DETAIL
        width, height = (_DETAIL * cells for cells in window.target_cells)
        margin = _INNER_MARGIN * (width + height) / 2
        inside = coverage(self._shape, (max(width - margin, 1), max(height - margin, 1)))
        self._histograms = Histograms(5, inside, 1 - coverage(self._shape, (width, height)))
        self._box_kernels = [coverage((1, 2 * int(cells / 2) + 3), (cells, 1)) / cells for cells in window.target_cells]
        self.learn(picture, box, 1)

    def learn(self, picture: Picture, box: Box, rate: float) -> None:
        self._histograms.learn(self._patch(picture, box), rate)

    def cells(self, picture: Picture, box: Box) -> Floats:
        target, surroundings = self._histograms.densities(self._patch(picture, box))
        scores = target / (target + surroundings + 1e-20)
        return cv2.resize(scores, self._window.grid[::-1], interpolation=cv2.INTER_AREA)

    def boxes(self, picture: Picture, box: Box) -> Floats:
        """The mean in a box of the target's size round each cell."""
        return cv2.sepFilter2D(self.cells(picture, box), -1, *self._box_kernels, borderType=cv2.BORDER_CONSTANT)

    def _patch(self, picture: Picture, box: Box) -> Image:
        return picture.patch(box.centre, self._window.region(box.size), self._shape)


def coverage(shape: Shape, size: Pair) -> Floats:
    """The share of each pixel that a centred box covers."""
    down, across = (
        np.clip((side + 1) / 2 - abs(np.arange(count) - (count - 1) / 2), 0, 1)
        for count, side in zip(shape, size[::-1], strict=True)
    )
    return np.outer(down, across).astype(np.float32)


@kernel("intp[:,::1](u1[:,:,::1], intp)")
def _codes(patch: Image, bits: int) -> NDArray[np.intp]:
    out, drop = np.empty(patch.shape[:2], np.intp), 8 - bits
    for y, x in np.ndindex(out.shape):
        out[y, x] = (patch[y, x, 0] >> drop << bits | patch[y, x, 1] >> drop) << bits | patch[y, x, 2] >> drop
    return out


@kernel("void(intp[:,::1], f4[:,:,::1], f4, f4[:,::1])")
def _count(codes: NDArray[np.intp], weights: Floats, rate: float, counts: Floats) -> None:
    for y, x in np.ndindex(codes.shape):
        for side in range(2):
            counts[side, codes[y, x]] += rate * weights[side, y, x]
