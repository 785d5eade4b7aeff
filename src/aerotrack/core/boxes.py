"""Axis-aligned boxes. Pixel (0, 0) covers the square from (0, 0) to (1, 1)."""

import math
from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from aerotrack.core.arrays import Floats, Pair
from aerotrack.core.errors import InputError


class Box(NamedTuple):
    """The top-left corner, width and height, in pixels from 0."""

    x: float
    y: float
    w: float
    h: float

    @classmethod
    def around(cls, centre: Pair, size: Pair) -> Self:
        return cls(centre[0] - size[0] / 2, centre[1] - size[1] / 2, size[0], size[1])

    @property
    def centre(self) -> Pair:
        return self.x + self.w / 2, self.y + self.h / 2

    @property
    def size(self) -> Pair:
        return self.w, self.h

    def towards(self, other: "Box", share: float) -> Self:
        return type(self)(*(mine + share * (theirs - mine) for mine, theirs in zip(self, other, strict=True)))

    def with_rim(self) -> Self:
        """A pixel and 2% larger: people draw boxes round an object's blurred rim, and trackers settle within it."""
        return self.around(self.centre, (self.w * 1.02 + min(self.w / 8, 1), self.h * 1.02 + min(self.h / 8, 1)))

    def confined(self, frame_size: Pair, smallest_side: float) -> Self:
        """With its centre in the frame, and sides no longer than the frame's."""
        x, y = (min(max(at, 0.0), float(end)) for at, end in zip(self.centre, frame_size, strict=True))
        w, h = (max(min(side, float(end)), smallest_side) for side, end in zip(self.size, frame_size, strict=True))
        return self.around((x, y), (w, h))

    def __str__(self) -> str:
        return ",".join(f"{value:g}" for value in self)


def checked_box(values: Iterable[float], frame_size: tuple[int, int]) -> Box:
    """A user's box, refused unless it can mark a target in a frame of that width and height."""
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
    elif box.w > 4 * width or box.h > 4 * height:
        fault = "is over four times as large as the frame"
    else:
        return box
    raise InputError(f"The box {box} (x, y, width, height) {fault}. The frame is {width}x{height}.")


def overlap(first: ArrayLike, second: ArrayLike) -> Floats:
    """Intersection over union of boxes along the last axis. NaN where either is NaN or both are empty."""
    a, b = np.asarray(first, float), np.asarray(second, float)
    far = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:])
    sides = np.maximum(far - np.maximum(a[..., :2], b[..., :2]), 0)
    shared = sides[..., 0] * sides[..., 1]
    with np.errstate(invalid="ignore", divide="ignore"):
        return shared / (a[..., 2] * a[..., 3] + b[..., 2] * b[..., 3] - shared)
