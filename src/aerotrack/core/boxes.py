"""Upright boxes. Pixel (0, 0) covers the square from (0, 0) to (1, 1)."""

import math
from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from aerotrack.core.arrays import Floats, Pair
from aerotrack.core.errors import InputError

# People draw a box round an object's blurred rim, and trackers settle within it. The rim is this share of a side,
_RIM_GROWTH = 1.02
# and one pixel more for a side of at least this many pixels.
_FULL_RIM_SIDE = 8

# In frame sides. A box beyond this is a slip, and following it would take much memory.
_LARGEST_BOX = 4


class Box(NamedTuple):
    """An upright rectangle, in pixels from 0. It unpacks as ``x, y, w, h``.

    Attributes
    ----------
    x, y : float
        The top-left corner.
    w, h : float
        The width and the height.

    Examples
    --------
    >>> Box(10, 20, 40, 30).centre
    (30.0, 35.0)
    """

    x: float
    y: float
    w: float
    h: float

    @classmethod
    def around(cls, centre: Pair, size: Pair) -> Self:
        """Make the box that has this centre (x, y) and this size (width, height)."""
        return cls(centre[0] - size[0] / 2, centre[1] - size[1] / 2, size[0], size[1])

    @property
    def centre(self) -> Pair:
        """The middle, as (x, y)."""
        return self.x + self.w / 2, self.y + self.h / 2

    @property
    def size(self) -> Pair:
        """The width and the height."""
        return self.w, self.h

    def towards(self, other: "Box", share: float) -> Self:
        """Return the box that lies this share of the way to the other, in place and in size."""
        return type(self)(*(mine + share * (theirs - mine) for mine, theirs in zip(self, other, strict=True)))

    def with_rim(self) -> Self:
        """Return the slightly larger box that a person would draw round the same object."""
        width = self.w * _RIM_GROWTH + min(self.w / _FULL_RIM_SIDE, 1)
        height = self.h * _RIM_GROWTH + min(self.h / _FULL_RIM_SIDE, 1)
        return self.around(self.centre, (width, height))

    def confined(self, frame_size: Pair, smallest_side: float) -> Self:
        """Return it with its centre in the frame, and its sides between the smallest and the frame's."""
        frame_width, frame_height = map(float, frame_size)
        x, y = self.centre
        centre = min(max(x, 0.0), frame_width), min(max(y, 0.0), frame_height)
        width = max(min(self.w, frame_width), smallest_side)
        height = max(min(self.h, frame_height), smallest_side)
        return self.around(centre, (width, height))

    def __str__(self) -> str:
        """Write it as ``--box`` takes it."""
        return ",".join(f"{value:g}" for value in self)


def checked_box(values: Iterable[float], frame_size: tuple[int, int]) -> Box:
    """Return a user's box, or refuse it unless it can mark a target in a frame of that width and height."""
    try:
        if isinstance(values, str | bytes):
            raise TypeError
        box = Box(*(float(value) for value in values))
    except (TypeError, ValueError):
        raise InputError(f"A box is four numbers (x, y, width, height), not {values!r}.") from None
    width, height = frame_size
    if not all(math.isfinite(value) for value in box):
        fault = "holds a value that is not finite"
    elif box.w <= 0 or box.h <= 0:
        fault = "has no area"
    elif box.x >= width or box.y >= height or box.x + box.w <= 0 or box.y + box.h <= 0:
        fault = "lies wholly outside the frame"
    elif min(box) >= 0 and max(box) <= 1 and max(box.size) < 1:
        fault = "seems to be in shares of the frame, not in pixels"
    elif box.w > _LARGEST_BOX * width or box.h > _LARGEST_BOX * height:
        fault = "is over four times as large as the frame"
    else:
        return box
    raise InputError(f"The box {box} (x, y, width, height) {fault}. The frame is {width}x{height}.")


def overlap(first: ArrayLike, second: ArrayLike) -> Floats:
    """Return the intersection over union of boxes along the last axis. It is NaN where either is, or both are empty."""
    a = np.asarray(first, float)
    b = np.asarray(second, float)
    near_corner = np.maximum(a[..., :2], b[..., :2])
    far_corner = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:])
    sides = np.maximum(far_corner - near_corner, 0)
    intersection = sides[..., 0] * sides[..., 1]
    with np.errstate(invalid="ignore", divide="ignore"):
        return intersection / (a[..., 2] * a[..., 3] + b[..., 2] * b[..., 3] - intersection)
