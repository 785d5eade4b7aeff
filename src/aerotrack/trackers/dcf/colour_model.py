"""Colour histograms of a target and of its surroundings."""

import cv2
import numpy as np

from aerotrack.core.arrays import Floats, Image, Indices, Pair, Shape
from aerotrack.core.boxes import Box
from aerotrack.imaging.picture import Picture
from aerotrack.numerics.jit import kernel
from aerotrack.trackers.dcf.window import SearchWindow

_PIXELS_PER_CELL = 2  # Along a side, in the patch whose colours are scored.
_BITS = 5  # Of each colour channel: Staple's 32 bins.

# The target's colours come from a box whose sides are shorter by this share of their mean, as in Staple. A box's rim
# holds much background.
_INNER_MARGIN = 0.2

# Keeps a divisor above zero, so that a colour never seen scores 0.
_TINY = 1e-20


class Histograms:
    """A histogram of the target's colours and one of its surroundings', each of which sums to 1.

    `bits` of each of three channels are kept. `target` and `surroundings` are maps of the patches' shape, which say
    how much each pixel counts towards each histogram.
    """

    def __init__(self, bits: int, target: Floats, surroundings: Floats) -> None:
        self._bits = bits
        normalised = [weights / max(weights.sum(), 1) for weights in (target, surroundings)]
        self._pixel_weights = np.array(normalised, np.float32)
        self._histograms = np.zeros((2, 2 ** (3 * bits)), np.float32)

    def learn(self, patch: Image, rate: float) -> None:
        """Move both histograms this share of the way to the patch's."""
        self._histograms *= 1 - rate
        _add_pixels(_colour_bins(patch, self._bits), self._pixel_weights, rate, self._histograms)

    def likelihoods(self, patch: Image) -> Floats:
        """Return how common each pixel's colour is in the target and in the surroundings, as (2, rows, columns)."""
        return self._histograms.take(_colour_bins(patch, self._bits), axis=1)


class ColourScore:
    """Staple's histogram score: how much the colours at each cell of a window belong to the target, from 0 to 1."""

    def __init__(self, window: SearchWindow, picture: Picture, box: Box) -> None:
        self._window = window
        rows, columns = window.grid
        self._patch_shape = rows * _PIXELS_PER_CELL, columns * _PIXELS_PER_CELL

        width, height = (_PIXELS_PER_CELL * cells for cells in window.target_cells)
        margin = _INNER_MARGIN * (width + height) / 2
        inner_size = max(width - margin, 1), max(height - margin, 1)
        target = coverage(self._patch_shape, inner_size)
        surroundings = 1 - coverage(self._patch_shape, (width, height))
        self._histograms = Histograms(_BITS, target, surroundings)

        self._box_kernels = [_mean_kernel(cells) for cells in window.target_cells]
        self.learn(picture, box, rate=1)

    def learn(self, picture: Picture, box: Box, rate: float) -> None:
        """Move the histograms this share of the way to the colours in and round the box."""
        self._histograms.learn(self._patch(picture, box), rate)

    def cell_scores(self, picture: Picture, box: Box) -> Floats:
        """Return each cell's own score, on the grid of the window round this box."""
        target, surroundings = self._histograms.likelihoods(self._patch(picture, box))
        pixel_scores = target / (target + surroundings + _TINY)
        return cv2.resize(pixel_scores, self._window.grid[::-1], interpolation=cv2.INTER_AREA)

    def box_scores(self, picture: Picture, box: Box) -> Floats:
        """Return, for each cell, the mean score in a box of the target's size round it."""
        across, down = self._box_kernels
        return cv2.sepFilter2D(self.cell_scores(picture, box), -1, across, down, borderType=cv2.BORDER_CONSTANT)

    def _patch(self, picture: Picture, box: Box) -> Image:
        return picture.patch(box.centre, self._window.region(box.size), self._patch_shape)


def coverage(shape: Shape, size: Pair) -> Floats:
    """Return the share of each pixel of an image that a centred box of this width and height covers."""
    rows, columns = shape
    width, height = size
    return np.outer(_line_coverage(rows, height), _line_coverage(columns, width)).astype(np.float32)


def _line_coverage(pixels: int, length: float) -> Floats:
    from_the_middle = abs(np.arange(pixels) - (pixels - 1) / 2)
    return np.clip((length + 1) / 2 - from_the_middle, 0, 1)


def _mean_kernel(length: float) -> Floats:
    """Return the taps that take a mean over this many cells, which need not be a whole number."""
    taps = 2 * int(length / 2) + 3  # An odd number, with room for a part of a cell at each end.
    return coverage((1, taps), (length, 1)) / length


@kernel("intp[:,::1](u1[:,:,::1], intp)")
def _colour_bins(patch: Image, bits: int) -> Indices:
    """Return each pixel's bin: the top bits of its three channels, side by side."""
    bins = np.empty(patch.shape[:2], np.intp)
    dropped = 8 - bits
    for y, x in np.ndindex(bins.shape):
        first = patch[y, x, 0] >> dropped
        second = patch[y, x, 1] >> dropped
        third = patch[y, x, 2] >> dropped
        bins[y, x] = (((first << bits) | second) << bits) | third
    return bins


@kernel("void(intp[:,::1], f4[:,:,::1], f4, f4[:,::1])")
def _add_pixels(bins: Indices, pixel_weights: Floats, rate: float, histograms: Floats) -> None:
    for y, x in np.ndindex(bins.shape):
        for histogram in range(2):
            histograms[histogram, bins[y, x]] += rate * pixel_weights[histogram, y, x]
