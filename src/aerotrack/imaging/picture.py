"""A checked frame, from which trackers take small 8-bit BGR patches without touching the rest."""

import copy
import math
from collections.abc import Callable, Hashable
from numbers import Real
from typing import Any, Self, TypeVar

import cv2
import numpy as np

from aerotrack.core.arrays import Image, Pair, Shape
from aerotrack.core.boxes import Box
from aerotrack.core.errors import InputError
from aerotrack.core.similarity import Similarity
from aerotrack.imaging.levels import middle_range, stretched
from aerotrack.imaging.resampling import placement, resampled

MAX_SIDE = 16384
SAME_OBJECT = 0.5  # A box that overlaps a claimed one by more is on the same object.
_USUAL_SECONDS = 1 / 15  # Between the 10 and 30 frames a second of most footage.
_LEVELS_REACH = 6  # 16-bit levels come from a square this many target sizes wide.
_TO_BGR = {1: cv2.COLOR_GRAY2BGR, 4: cv2.COLOR_BGRA2BGR}
_SPARSE_STEP = 4  # Samples this far apart gain little from interpolation, which would read twice the memory.

Value = TypeVar("Value")


class Picture:
    def __init__(self, frame: Image, elapsed: float | None = None, pose: Similarity | None = None) -> None:
        self.pose = pose
        """As the `Frame` gave it."""
        self.elapsed = _checked_elapsed(elapsed)
        """Seconds since the previous frame."""
        self.pixels = _checked(frame)
        self.size: tuple[int, int] = frame.shape[1], frame.shape[0]
        self._channels = 1 if frame.ndim == 2 else frame.shape[2]
        self._levels = (0.0, 65535.0) if frame.dtype == np.uint16 else None
        self.claimed: list[Box] = []
        """Objects that other trackers hold in this frame."""
        self._shared: dict[Hashable, Any] = {}

    def shared(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Work on the whole frame is done once, however many targets need it."""
        if key not in self._shared:
            self._shared[key] = compute()
        return self._shared[key]

    def copy(self) -> Self:
        """One that outlasts the caller's array, which may be reused for the next frame."""
        twin = copy.copy(self)
        twin.pixels, twin._shared = self.shared("copy", self.pixels.copy), {}
        return twin

    def later(self, seconds: float) -> Self:
        """The same frame, for a follower that has missed this long before it."""
        twin = copy.copy(self) if seconds else self
        twin.elapsed += seconds
        return twin

    def expose_for(self, box: Box) -> None:
        """Stretch 16-bit values so that this box and its surroundings fill the 8-bit range.

        Thermal cameras use a narrow band that jumps with their gain, so this is done for every frame.
        """
        if self._levels is None:
            return
        reach = _LEVELS_REACH * max(box.size)
        ranges = [
            middle_range(np.atleast_3d(self._warp(box.centre, size, (side, side)))[..., :3])
            for size, side in ((box.size, 12), ((reach, reach), 32))
        ]
        self._levels = min(low for low, _ in ranges), max(high for _, high in ranges)

    def patch(
        self, centre: Pair, size: Pair, shape: Shape, smoothing: int = 1, fill: tuple[float, ...] | None = None
    ) -> Image:
        """The region of `size` pixels round `centre`, resampled to `shape`.

        Beyond the frame, the border is replicated, or `fill` (from `mean_colour`) is used.
        Where the region shrinks, each pixel is the mean of up to `smoothing` samples a side.
        """
        rows, columns = shape
        samples = min(max(round(max(size[0] / columns, size[1] / rows)), 1), smoothing)
        patch = self._warp(centre, size, (rows * samples, columns * samples), fill)
        if samples > 1:
            patch = cv2.resize(patch, (columns, rows), interpolation=cv2.INTER_AREA)
        return self._as_bgr(patch)

    def glimpse(self, box: Box) -> Image:
        """A sparse sample of the box and its surroundings, in the frame's own values."""
        size = max(2 * box.w, 24), max(2 * box.h, 24)
        return self.shared(box, lambda: self._warp(box.centre, size, (24, 24)))

    def is_flat(self, box: Box) -> bool:
        sample = self.glimpse(box)
        return sample.tobytes() == sample[0, 0].tobytes() * 24**2

    def thumbnail(self, step: float) -> Image:
        """Grey, and `step` times smaller. 16-bit values are stretched over the whole frame, not round a target."""
        rows, columns = (max(int(side / step), 1) for side in self.size[::-1])
        small = self._warp((columns * step / 2, rows * step / 2), (columns * step, rows * step), (rows, columns))
        grey = small if self._channels == 1 else cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
        return grey if self._levels is None else stretched(grey, *middle_range(grey[::4, ::4]))

    def grey(self) -> Image:
        """The whole frame, at its own depth."""
        if self._channels == 1:
            return self.pixels
        return self.shared("grey", lambda: cv2.cvtColor(self.pixels, cv2.COLOR_BGR2GRAY))

    def mean_colour(self) -> tuple[float, ...]:
        """Of a sparse sample of the frame, in its own range."""
        width, height = self.size
        mean = cv2.mean(self._warp((width / 2, height / 2), self.size, (48, 48)))
        return mean if self._channels > 1 else (mean[0],) * 4

    def _warp(self, centre: Pair, size: Pair, shape: Shape, fill: tuple[float, ...] | None = None) -> Image:
        left, top, across, down = placed = placement(centre, size, shape)
        if min(across, down) < _SPARSE_STEP:
            return resampled(self.pixels, np.array([placed], float), shape, fill)[0]
        matrix, flags = np.array([[across, 0, left], [0, down, top]]), cv2.WARP_INVERSE_MAP | cv2.INTER_NEAREST
        border = (cv2.BORDER_REPLICATE,) if fill is None else (cv2.BORDER_CONSTANT, fill)
        return cv2.warpAffine(self.pixels, matrix, shape[::-1], None, flags, *border)

    def _as_bgr(self, patch: Image) -> Image:
        if self._levels is not None:
            patch = stretched(patch, *self._levels)
        return patch if self._channels == 3 else cv2.cvtColor(patch, _TO_BGR[self._channels])


def _checked_elapsed(seconds: float | None) -> float:
    if seconds is None:
        return _USUAL_SECONDS
    if not (isinstance(seconds, Real) and 0 <= seconds < math.inf):
        raise InputError(f"elapsed is the seconds since the previous frame, not {seconds!r}.")
    return min(max(float(seconds), 1e-3), 60.0)


def _checked(frame: Image) -> Image:
    if not isinstance(frame, np.ndarray):
        hint = " (a failed read gives None)" if frame is None else ""
        raise InputError(f"A frame must be a NumPy array, not {type(frame).__name__}{hint}.")
    if frame.dtype not in (np.uint8, np.uint16):
        raise InputError(f"A frame must hold uint8 or uint16 values, not {frame.dtype}.")
    if frame.ndim < 2 or frame.shape[2:] not in ((), (1,), (3,), (4,)) or frame.size == 0:
        raise InputError(f"A frame must be a grey, BGR or BGRA image, not an array of shape {frame.shape}.")
    if max(frame.shape[:2]) > MAX_SIDE:
        raise InputError(f"The frame is {frame.shape[1]}x{frame.shape[0]}; the limit is {MAX_SIDE} a side.")
    frame = frame[..., 0] if frame.shape[2:] == (1,) else frame
    # Packed rows are read in place, but any other layout would be copied again for every patch.
    packed_rows = frame[0].flags.c_contiguous and frame.strides[0] >= frame[0].nbytes
    return frame if packed_rows else np.ascontiguousarray(frame)
