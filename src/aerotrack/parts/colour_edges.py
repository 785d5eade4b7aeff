"""Pulling a box's edges to where the target's colours end. A filter alone settles on one part of its target."""

import numpy as np

from aerotrack.arrays import Floats, Image
from aerotrack.boxes import Box
from aerotrack.parts.jit import inlined, kernel
from aerotrack.parts.picture import Picture

_BOX, _RIM = 24, 12  # The patch's pixels: the box, and what is shown of each side of it.
_BAND = 2  # Pixels on each side of an edge.
_COLOURS = 16**3
_MEMORY_SECONDS, _PULL, _LEAST_CONTRAST = 3.0, 0.3, 0.2
_USUAL_LEVEL, _FIRST_SHARE = 0.35, 0.35  # An edge rests at a mix of its level in the first frame and the usual one.


class ColourEdges:
    def __init__(self, picture: Picture, box: Box) -> None:
        self._patch = self._sample(picture, box)
        self._histograms = np.zeros((2, _COLOURS), np.float32)
        _learn(self._patch, self._histograms, 1)
        self._levels = _FIRST_SHARE * self._edge_levels()[0] + (1 - _FIRST_SHARE) * _USUAL_LEVEL

    def pulled(self, picture: Picture, box: Box) -> Box:
        """Moves less, the more the target's colours are like its surroundings'."""
        self._patch = self._sample(picture, box)
        levels, contrast = self._edge_levels()
        rate = _PULL * min(picture.elapsed / 0.1, 1) ** 0.5 * max(contrast - _LEAST_CONTRAST, 0)
        left, right, top, bottom = (rate * (levels - self._levels)).tolist()
        return Box(box.x - left * box.w, box.y - top * box.h, box.w * (1 + left + right), box.h * (1 + top + bottom))

    def learn(self, seconds: float) -> None:
        _learn(self._patch, self._histograms, min(seconds / _MEMORY_SECONDS, 0.1))

    def _sample(self, picture: Picture, box: Box) -> Image:
        side = _BOX + 2 * _RIM
        return picture.patch(box.centre, (box.w * side / _BOX, box.h * side / _BOX), (side, side))

    def _edge_levels(self) -> tuple[Floats, float]:
        """At the left, right, top and bottom: 0 for the surroundings' colours, and 1 for the box's."""
        chance, inner = _chances(self._patch, self._histograms), slice(_RIM, _RIM + _BOX)
        profiles = np.stack([chance[inner].sum(axis=0), chance[:, inner].sum(axis=1)]) / _BOX
        inside = float(profiles[0, inner].mean())
        outside = (float(chance.sum()) - inside * _BOX**2) / (chance.size - _BOX**2)
        edges = np.stack([profiles[:, at - _BAND : at + _BAND].mean(axis=1) for at in (_RIM, _RIM + _BOX)], axis=1)
        return np.clip((edges.ravel() - outside) / max(inside - outside, 1e-3), 0, 1), inside - outside


@inlined
def _colour(patch: Image, y: int, x: int) -> int:
    return patch[y, x, 0] >> 4 << 8 | patch[y, x, 1] >> 4 << 4 | patch[y, x, 2] >> 4


@kernel("void(u1[:,:,::1], f4[:,::1], f4)")
def _learn(patch: Image, histograms: Floats, rate: float) -> None:
    histograms *= 1 - rate
    for y, x in np.ndindex(patch.shape[:2]):
        if min(y, x) >= _RIM and max(y, x) < _RIM + _BOX:
            histograms[0, _colour(patch, y, x)] += rate
        else:
            histograms[1, _colour(patch, y, x)] += rate


@kernel("f4[:,::1](u1[:,:,::1], f4[:,::1])")
def _chances(patch: Image, histograms: Floats) -> Floats:
    """That each pixel's colour is the target's."""
    out = np.empty(patch.shape[:2], np.float32)
    for y, x in np.ndindex(patch.shape[:2]):
        inside, outside = histograms[:, _colour(patch, y, x)]
        out[y, x] = (inside + 0.025) / (inside + outside + 0.1)
    return out
