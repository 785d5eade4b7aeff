"""Pulling a box's edges to where the target's colours end. A filter alone settles on one part of its target."""

import numpy as np

from aerotrack.core.arrays import Floats, Image
from aerotrack.core.boxes import Box
from aerotrack.imaging.picture import Picture
from aerotrack.numerics.jit import inlined, kernel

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
        self._levels = _FIRST_SHARE * _edge_levels(self._patch, self._histograms)[0] + (1 - _FIRST_SHARE) * _USUAL_LEVEL

    def pulled(self, picture: Picture, box: Box) -> Box:
        """Moves less, the more the target's colours are like its surroundings'."""
        self._patch = self._sample(picture, box)
        levels, contrast = _edge_levels(self._patch, self._histograms)
        rate = _PULL * min(picture.elapsed / 0.1, 1) ** 0.5 * max(contrast - _LEAST_CONTRAST, 0)
        left, right, top, bottom = (rate * (levels - self._levels)).tolist()
        return Box(box.x - left * box.w, box.y - top * box.h, box.w * (1 + left + right), box.h * (1 + top + bottom))

    def learn(self, seconds: float) -> None:
        _learn(self._patch, self._histograms, min(seconds / _MEMORY_SECONDS, 0.1))

    def _sample(self, picture: Picture, box: Box) -> Image:
        side = _BOX + 2 * _RIM
        return picture.patch(box.centre, (box.w * side / _BOX, box.h * side / _BOX), (side, side))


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


@kernel("Tuple((f8[::1], f8))(u1[:,:,::1], f4[:,::1])")
def _edge_levels(patch: Image, histograms: Floats) -> tuple[Floats, float]:
    """At the left, right, top and bottom: 0 for the surroundings' colours, and 1 for the box's. Also their contrast."""
    profiles, whole = np.zeros((2, len(patch))), 0.0
    for y, x in np.ndindex(patch.shape[:2]):
        colour = _colour(patch, y, x)
        chance = (histograms[0, colour] + 0.025) / (histograms[0, colour] + histograms[1, colour] + 0.1)
        profiles[0, x] += chance * (_RIM <= y < _RIM + _BOX)
        profiles[1, y] += chance * (_RIM <= x < _RIM + _BOX)
        whole += chance
    within = profiles[0, _RIM : _RIM + _BOX].sum()
    inside, outside = within / _BOX**2, (whole - within) / (len(patch) ** 2 - _BOX**2)
    levels = np.empty(4)
    for edge in range(4):
        at = _RIM + _BOX * (edge % 2)
        level = profiles[edge // 2, at - _BAND : at + _BAND].sum() / (2 * _BAND * _BOX)
        levels[edge] = min(max((level - outside) / max(inside - outside, 1e-3), 0), 1)
    return levels, inside - outside
