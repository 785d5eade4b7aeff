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

_SAMPLED = 48  # The side of the patch behind the histograms, which shows twice the box.
_SEGMENTED_AREA = 1000
_TARGET_ODDS = 0.225
_ROUNDS, _SETTLED = 50, 0.1
_LEAST_SHARE = 0.05
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


class ReliabilityMap:
    def __init__(self, window: SearchWindow) -> None:
        self._window = window
        shape, inside = (_SAMPLED, _SAMPLED), (_SAMPLED / 2, _SAMPLED / 2)
        central = np.maximum(1 - _squared_distances(shape) / (_SAMPLED**2 / 8), 0)
        self._histograms = Histograms(4, coverage(shape, inside) * central, 1 - coverage(shape, inside))
        zoom = math.sqrt(_SEGMENTED_AREA / math.prod(window.grid))
        self._shape = max(round(window.grid[0] * zoom), 3), max(round(window.grid[1] * zoom), 3)
        reach = zoom * (min(window.target_cells) / math.sqrt(2) + 0.25)
        self._prior = np.clip(1 - _squared_distances(self._shape) / reach**2, 0.5, 0.9).astype(np.float32)
        self.box_mask = (coverage(window.grid, window.target_cells) > 0).astype(np.float32)

    def mask(self, picture: Picture, box: Box, rate: float) -> Floats:
        """Learn the colours in and round this box, then segment its window."""
        self._histograms.learn(_hsv(picture, box, (2 * box.w, 2 * box.h), (_SAMPLED, _SAMPLED)), rate)
        patch = _hsv(picture, box, self._window.region(box.size), self._shape)
        target, surroundings = self._histograms.densities(patch)
        if not patch[..., 1].any():  # Grey levels alone do not tell a target from its surroundings.
            return self.box_mask
        odds = _TARGET_ODDS * self._prior * target
        chances = _smoothed(self._prior, odds / (odds + (1 - self._prior) * surroundings + 1e-20))
        chances = cv2.resize(chances, self._window.grid[::-1])
        mask = (chances > chances.max() / 2) * (self.box_mask if rate == 1 else np.float32(1))
        return cv2.dilate(mask, _CROSS) if mask.sum() >= _LEAST_SHARE * self.box_mask.sum() else self.box_mask


def _hsv(picture: Picture, box: Box, size: Pair, shape: Shape) -> Image:
    return cv2.cvtColor(picture.patch(box.centre, size, shape), cv2.COLOR_BGR2HSV_FULL)


def _squared_distances(shape: Shape) -> Floats:
    down, across = (np.arange(count) - (count - 1) / 2 for count in shape)
    return down[:, None] ** 2 + across**2


_NEIGHBOURS = np.exp(-_squared_distances((5, 5)) * 9 / 8).astype(np.float32)
_NEIGHBOURS[2, 2] = 0
_NEIGHBOURS /= _NEIGHBOURS.sum()


@kernel("f4[:,:,::1](f4[:,:,::1])")
def _normalised(classes: Floats) -> Floats:
    out = np.empty_like(classes)
    for y, x in np.ndindex(classes.shape[:2]):
        whole = classes[y, x, 0] + classes[y, x, 1]
        out[y, x, 0], out[y, x, 1] = classes[y, x, 0] / whole, classes[y, x, 1] / whole
    return out


def _agreed(classes: Floats) -> Floats:
    """Each pixel's belief, strengthened by its neighbours' and shared with them."""
    belief = _normalised(classes * cv2.filter2D(classes, -1, _NEIGHBOURS))
    return belief + cv2.filter2D(belief, -1, _NEIGHBOURS)


def _smoothed(prior: Floats, chances: Floats) -> Floats:
    """The target's share under a Markov random field, by expectation maximisation (Diplaros et al., 2007)."""
    priors, likelihoods, cost = np.dstack([prior, 1 - prior]), np.dstack([chances, 1 - chances]), math.inf
    for _ in range(_ROUNDS):
        posteriors = _agreed(priors * likelihoods + 1e-12)
        priors = _normalised(_agreed(priors + 1e-12) + posteriors)
        before, cost = cost, -float(np.log(posteriors + 1e-30).mean())
        if abs(cost - before) < _SETTLED:
            break
    return posteriors[..., 0]
