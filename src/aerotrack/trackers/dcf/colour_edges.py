"""Pulling a box's edges to where the target's colours end. A filter alone settles on one part of its target.

An edge's *level* says whose colours lie along it: 0 for the surroundings', and 1 for the target's. An edge moves out
while its level is above its resting level, and in while it is below.
"""

import numpy as np

from aerotrack.core.arrays import Floats, Image
from aerotrack.core.boxes import Box
from aerotrack.imaging.picture import Picture
from aerotrack.numerics.jit import inlined, kernel

# The box and its surroundings are resampled to a square patch. These are in that patch's pixels.
_BOX_SIDE = 24
_MARGIN = 12  # What is shown beyond each edge.
_PATCH_SIDE = _BOX_SIDE + 2 * _MARGIN
_BAND = 2  # An edge's level is the mean over this much on each side of it.

# The histograms count pixels by the top bits of their blue, green and red.
_BITS = 4
_COLOURS = 2 ** (3 * _BITS)
_TARGET = 0  # The row of the histogram for the box,
_SURROUNDINGS = 1  # and of that for the rest of the patch.

# In pixels, added to each colour's counts. A colour never seen is the target's by the box's share of the patch, 1/4.
_PRIOR_TARGET_COUNT = 0.025
_PRIOR_COUNT = 0.1

_MEMORY_SECONDS = 3.0  # The time constant with which the histograms forget.
_FASTEST_LEARNING = 0.1  # The most of the histograms that one frame replaces, however late it comes.

_PULL = 0.3  # An edge's move in one frame, in box sides, for each unit of level and of contrast.
_FULL_PULL_SECONDS = 0.1  # Frames that come faster pull less, by the root of their interval.
_LEAST_CONTRAST = 0.2  # Only contrast above this pulls, so a target coloured like its surroundings keeps its box.
_TINY_CONTRAST = 1e-3  # Keeps a divisor above zero.

# An edge rests at a mix of its level in the first frame and the usual one.
_USUAL_LEVEL = 0.35
_FIRST_LEVEL_SHARE = 0.35


class ColourEdges:
    """Keeps histograms of a target and of its surroundings, and moves a box's edges by them."""

    def __init__(self, picture: Picture, box: Box) -> None:
        self._patch = _patch_round(picture, box)
        self._histograms = np.zeros((2, _COLOURS), np.float32)
        _learn(self._patch, self._histograms, 1)
        first_levels, _ = _edge_levels(self._patch, self._histograms)
        self._resting_levels = _FIRST_LEVEL_SHARE * first_levels + (1 - _FIRST_LEVEL_SHARE) * _USUAL_LEVEL

    def pulled(self, picture: Picture, box: Box, strength: float) -> Box:
        """Return the box with its edges moved. They move less, the more the target is like its surroundings."""
        self._patch = _patch_round(picture, box)
        levels, contrast = _edge_levels(self._patch, self._histograms)
        time_share = min(picture.elapsed / _FULL_PULL_SECONDS, 1) ** 0.5
        gain = strength * _PULL * time_share * max(contrast - _LEAST_CONTRAST, 0)
        outward_moves = gain * (levels - self._resting_levels)
        left, right, top, bottom = outward_moves.tolist()
        return Box(box.x - left * box.w, box.y - top * box.h, box.w * (1 + left + right), box.h * (1 + top + bottom))

    def learn(self, seconds: float) -> None:
        """Learn the colours that `pulled` last saw, in a frame that came after this long."""
        rate = min(seconds / _MEMORY_SECONDS, _FASTEST_LEARNING)
        _learn(self._patch, self._histograms, rate)


def _patch_round(picture: Picture, box: Box) -> Image:
    size = box.w * _PATCH_SIDE / _BOX_SIDE, box.h * _PATCH_SIDE / _BOX_SIDE
    return picture.patch(box.centre, size, (_PATCH_SIDE, _PATCH_SIDE))


@inlined
def _colour_bin(patch: Image, y: int, x: int) -> int:
    blue = patch[y, x, 0] >> (8 - _BITS)
    green = patch[y, x, 1] >> (8 - _BITS)
    red = patch[y, x, 2] >> (8 - _BITS)
    return (blue << 2 * _BITS) | (green << _BITS) | red


@inlined
def _in_box(row_or_column: int) -> bool:
    return _MARGIN <= row_or_column < _MARGIN + _BOX_SIDE


@kernel("void(u1[:,:,::1], f4[:,::1], f4)")
def _learn(patch: Image, histograms: Floats, rate: float) -> None:
    """Move the histograms, in place, this share of the way to the patch's."""
    histograms *= 1 - rate
    for y, x in np.ndindex(patch.shape[:2]):
        if _in_box(y) and _in_box(x):
            histograms[_TARGET, _colour_bin(patch, y, x)] += rate
        else:
            histograms[_SURROUNDINGS, _colour_bin(patch, y, x)] += rate


@kernel("Tuple((f8[::1], f8))(u1[:,:,::1], f4[:,::1])")
def _edge_levels(patch: Image, histograms: Floats) -> tuple[Floats, float]:
    """Return the levels of the left, right, top and bottom edges, and the contrast.

    The contrast is a pixel's mean chance of being the target's within the box, less that outside it.
    """
    # The chances summed down each column, in the box's rows, and along each row, in the box's columns.
    profiles = np.zeros((2, len(patch)))
    patch_sum = 0.0
    for y, x in np.ndindex(patch.shape[:2]):
        colour = _colour_bin(patch, y, x)
        on_target = histograms[_TARGET, colour]
        anywhere = on_target + histograms[_SURROUNDINGS, colour]
        chance = (on_target + _PRIOR_TARGET_COUNT) / (anywhere + _PRIOR_COUNT)
        if _in_box(y):
            profiles[0, x] += chance
        if _in_box(x):
            profiles[1, y] += chance
        patch_sum += chance

    box_sum = profiles[0, _MARGIN : _MARGIN + _BOX_SIDE].sum()
    mean_inside = box_sum / _BOX_SIDE**2
    mean_outside = (patch_sum - box_sum) / (len(patch) ** 2 - _BOX_SIDE**2)
    contrast = mean_inside - mean_outside

    levels = np.empty(4)
    for edge in range(4):
        axis, end = divmod(edge, 2)
        position = _MARGIN + _BOX_SIDE * end
        mean_on_edge = profiles[axis, position - _BAND : position + _BAND].sum() / (2 * _BAND * _BOX_SIDE)
        level = (mean_on_edge - mean_outside) / max(contrast, _TINY_CONTRAST)
        levels[edge] = min(max(level, 0), 1)
    return levels, contrast
