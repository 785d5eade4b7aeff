"""CSR-DCF's spatial reliability map: the cells of a window that hold the target, by colour and nearness."""

import math

import cv2
import numpy as np

from aerotrack.core.arrays import Floats, Image, Pair, Shape
from aerotrack.core.boxes import Box
from aerotrack.imaging.picture import Picture
from aerotrack.numerics.jit import kernel
from aerotrack.trackers.dcf.colour_model import Histograms, coverage
from aerotrack.trackers.dcf.window import SearchWindow

# The histograms come from a square patch that shows twice the box's width and height.
_HISTOGRAM_SIDE = 48  # In that patch's pixels.
_BITS = 4  # Of each of hue, saturation and value.

# The window is segmented at about this many pixels, and never at fewer than so many a side.
_SEGMENTED_AREA = 1000
_LEAST_SEGMENTED_SIDE = 3

# The prior chance that a pixel is the target's falls with its distance from the centre, between these limits.
_HIGHEST_PRIOR = 0.9
_LOWEST_PRIOR = 0.5
_PRIOR_MARGIN = 0.25  # In cells, added to the radius at which it would reach 0.

# What multiplies the odds that a pixel is the target's, wherever it lies. Most of a window is background.
_TARGET_ODDS = 0.225

# The Markov random field weighs a pixel's neighbours by a Gaussian.
_NEIGHBOURHOOD_SIDE = 5  # In pixels.
_NEIGHBOURHOOD_SIGMA = 2 / 3  # In pixels.
_MOST_ROUNDS = 50  # Of expectation maximisation,
_SETTLED_CHANGE = 0.1  # which ends sooner when the mean logarithm of the posteriors changes by less than this.

# A mask with less than this share of the box's area is a failed segmentation, and the box stands in for it.
_LEAST_MASK_SHARE = 0.05

# These keep divisors, and the arguments of logarithms, above zero.
_TINY_ODDS = 1e-20
_TINY_BELIEF = 1e-12
_TINY_POSTERIOR = 1e-30

_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


class ReliabilityMap:
    """Segments a window by Bayes' rule, from colour histograms and a prior that favours the centre."""

    box_mask: Floats
    """On the window's grid: 1 in each cell that the target's box touches, and 0 elsewhere."""

    def __init__(self, window: SearchWindow) -> None:
        self._window = window
        self._histograms = _centre_weighted_histograms()
        self._has_learnt = False
        self.box_mask = (coverage(window.grid, window.target_cells) > 0).astype(np.float32)

        pixels_per_cell = math.sqrt(_SEGMENTED_AREA / math.prod(window.grid))
        rows, columns = (max(round(side * pixels_per_cell), _LEAST_SEGMENTED_SIDE) for side in window.grid)
        self._segmented_shape = rows, columns
        radius = pixels_per_cell * (min(window.target_cells) / math.sqrt(2) + _PRIOR_MARGIN)
        epanechnikov = 1 - _squared_distances(self._segmented_shape) / radius**2
        self._prior = np.clip(epanechnikov, _LOWEST_PRIOR, _HIGHEST_PRIOR).astype(np.float32)

    def mask(self, picture: Picture, box: Box, rate: float) -> Floats:
        """Learn the colours in and round this box, at this rate, and return 1 for each cell that holds the target."""
        is_first_frame = not self._has_learnt
        self._has_learnt = True
        surroundings = _hsv_patch(picture, box, (2 * box.w, 2 * box.h), (_HISTOGRAM_SIDE, _HISTOGRAM_SIDE))
        self._histograms.learn(surroundings, rate)

        patch = _hsv_patch(picture, box, self._window.region(box.size), self._segmented_shape)
        saturation = patch[..., 1]
        if not saturation.any():  # Grey levels alone do not tell a target from its surroundings.
            return self.box_mask

        posterior = self._posterior(patch)
        mask = (posterior > posterior.max() / 2).astype(np.float32)
        if is_first_frame:  # Only then is the target known to lie within its box.
            mask *= self.box_mask
        if mask.sum() < _LEAST_MASK_SHARE * self.box_mask.sum():
            return self.box_mask
        return cv2.dilate(mask, _CROSS)

    def _posterior(self, patch: Image) -> Floats:
        """Return the belief that each cell of the window's grid is the target's."""
        target_likelihood, background_likelihood = self._histograms.likelihoods(patch)
        target = _TARGET_ODDS * self._prior * target_likelihood
        background = (1 - self._prior) * background_likelihood
        chances = target / (target + background + _TINY_ODDS)
        return cv2.resize(_smoothed(self._prior, chances), self._window.grid[::-1])


def _centre_weighted_histograms() -> Histograms:
    """Make histograms in which the box's pixels count by an Epanechnikov kernel, which reaches 0 at its corners."""
    shape = _HISTOGRAM_SIDE, _HISTOGRAM_SIDE
    box_side = _HISTOGRAM_SIDE / 2
    inside = coverage(shape, (box_side, box_side))
    squared_radius = box_side**2 / 2
    epanechnikov = np.maximum(1 - _squared_distances(shape) / squared_radius, 0)
    return Histograms(_BITS, target=inside * epanechnikov, surroundings=1 - inside)


def _hsv_patch(picture: Picture, box: Box, size: Pair, shape: Shape) -> Image:
    return cv2.cvtColor(picture.patch(box.centre, size, shape), cv2.COLOR_BGR2HSV_FULL)


def _squared_distances(shape: Shape) -> Floats:
    """Return each pixel's squared distance from the middle."""
    down, across = (np.arange(count) - (count - 1) / 2 for count in shape)
    return down[:, None] ** 2 + across**2


def _neighbour_weights() -> Floats:
    """Return a Gaussian that sums to 1, without its middle pixel."""
    squared_distances = _squared_distances((_NEIGHBOURHOOD_SIDE, _NEIGHBOURHOOD_SIDE))
    weights = np.exp(-squared_distances / (2 * _NEIGHBOURHOOD_SIGMA**2)).astype(np.float32)
    middle = _NEIGHBOURHOOD_SIDE // 2
    weights[middle, middle] = 0
    return weights / weights.sum()


_NEIGHBOURS = _neighbour_weights()


def _smoothed(prior: Floats, chances: Floats) -> Floats:
    """Return the belief in the target under a Markov random field, by expectation maximisation (Diplaros et al., 2007).

    The arrays within are (rows, columns, 2): a belief in the target, and one in the background.
    """
    priors = np.dstack([prior, 1 - prior])
    likelihoods = np.dstack([chances, 1 - chances])
    last_cost = math.inf
    for _ in range(_MOST_ROUNDS):
        posteriors = _with_neighbours(priors * likelihoods + _TINY_BELIEF)
        priors = _normalised(_with_neighbours(priors + _TINY_BELIEF) + posteriors)
        cost = -float(np.log(posteriors + _TINY_POSTERIOR).mean())
        if abs(cost - last_cost) < _SETTLED_CHANGE:
            break
        last_cost = cost
    return posteriors[..., 0]


def _with_neighbours(beliefs: Floats) -> Floats:
    """Return each pixel's two beliefs, strengthened by its neighbours' and then added to theirs."""
    strengthened = _normalised(beliefs * cv2.filter2D(beliefs, -1, _NEIGHBOURS))
    return strengthened + cv2.filter2D(strengthened, -1, _NEIGHBOURS)


@kernel("f4[:,:,::1](f4[:,:,::1])")
def _normalised(beliefs: Floats) -> Floats:
    """Scale each pixel's two beliefs to sum to 1."""
    out = np.empty_like(beliefs)
    for y, x in np.ndindex(beliefs.shape[:2]):
        target = beliefs[y, x, 0]
        background = beliefs[y, x, 1]
        both = target + background
        out[y, x, 0] = target / both
        out[y, x, 1] = background / both
    return out
