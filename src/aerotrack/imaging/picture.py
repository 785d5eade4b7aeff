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
from aerotrack.imaging.levels import in_whole_levels, middle_range, stretched
from aerotrack.imaging.night import Darkness, darkness_of, denoised, gain_for
from aerotrack.imaging.resampling import placement, resampled

MAX_SIDE = 16384  # In pixels. A larger frame is refused.
SAME_OBJECT = 0.5  # A box that overlaps a claimed one by more is on the same object.

_USUAL_SECONDS = 1 / 15  # Between the 10 and 30 frames a second of most footage.
_FEWEST_SECONDS = 1e-3  # Speeds are found by dividing by the time between frames.
_MOST_SECONDS = 60.0  # A longer gap counts as this long.

LEVELS_REACH = 6  # The levels of a 16-bit or dark frame come from a square this many target sizes wide.
_SURROUNDINGS_SHAPE = (32, 32)  # The samples taken of that square.
_TARGET_SHAPE = (12, 12)  # Those taken of the target, which is too small a part of the square to count there.
_THUMBNAIL_LEVELS_STEP = 4  # A thumbnail's levels come from pixels this far apart.

_NIGHT_SMOOTHING = 4  # Where a dark frame shrinks, each pixel is the mean of up to this many samples a side.

_GLIMPSE_REACH = 2  # A glimpse spans this many times a box's sides.
_GLIMPSE_SIDE = 24  # In samples, which are at least a pixel apart.
_MEAN_COLOUR_SHAPE = (48, 48)  # In samples over the whole frame.
_SPARSE_STEP = 4  # Samples this many pixels apart gain little from interpolation, which would read twice the memory.

_TO_BGR = {1: cv2.COLOR_GRAY2BGR, 4: cv2.COLOR_BGRA2BGR}  # By the number of channels.

Value = TypeVar("Value")


class Picture:
    """One frame as trackers see it. All the targets in a frame share one.

    Parameters
    ----------
    frame : Image
        Grey, BGR or BGRA, of integers or floats. One of uint8 or uint16 is read in place where its layout allows, and
        any other is brought into 16 bits.
    elapsed : float, optional
        Seconds since the previous frame. Without it, a usual frame rate is assumed.
    pose : Similarity, optional
        The camera's pose, where the source states it.

    Raises
    ------
    InputError
        If the frame is not such an image or is too large, or if `elapsed` is negative or not a finite number.
    """

    def __init__(self, frame: Image, elapsed: float | None = None, pose: Similarity | None = None) -> None:
        self.pose = pose
        """As the `Frame` gave it."""
        self.elapsed = _checked_elapsed(elapsed)
        """Seconds since the previous frame."""
        self.pixels = _checked_frame(frame)
        """The frame, in uint8 or uint16. A grey one has two axes."""
        self.size: tuple[int, int] = frame.shape[1], frame.shape[0]
        """The width and the height, in pixels."""
        self._channels = 1 if self.pixels.ndim == 2 else self.pixels.shape[2]
        self._levels = (0.0, 65535.0) if self.pixels.dtype == np.uint16 else None
        """The values that become 0 and 255 in a patch. It is None for 8 bits that are used as they are."""
        self._noise = 0.0
        """Its deviation in a dark frame, once that is brightened."""
        self.claimed: list[Box] = []
        """Objects that other trackers hold in this frame."""
        self._shared: dict[Hashable, Any] = {}

    def shared(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Return what `compute` gives, calling it only once for this key, however many targets need it."""
        if key not in self._shared:
            self._shared[key] = compute()
        return self._shared[key]

    def copy(self) -> Self:
        """Return a picture that outlasts the caller's array, which may be reused for the next frame."""
        twin = copy.copy(self)
        twin.pixels = self.shared("copy", self.pixels.copy)
        twin._shared = {}
        return twin

    def after_gap(self, seconds: float) -> Self:
        """Return the same frame, for a tracker that has missed this long before it."""
        if not seconds:
            return self
        twin = copy.copy(self)
        twin.elapsed += seconds
        return twin

    def expose_for(self, box: Box) -> None:
        """Stretch 16-bit values, or brighten a dark frame, so that this box and its surroundings fill the 8-bit range.

        Thermal cameras use a narrow band that jumps with their gain, so this is done for every frame.
        """
        if self.pixels.dtype == np.uint16:
            self._levels = self._range_round(box)
        elif darkness := self._darkness():
            _, highlights = self._range_round(box)
            gain = gain_for(max(highlights, darkness.level))
            self._levels = 0.0, 255 / gain
            self._noise = gain * darkness.noise if gain > 1 else 0.0

    def patch(
        self, centre: Pair, size: Pair, shape: Shape, smoothing: int = 1, fill: tuple[float, ...] | None = None
    ) -> Image:
        """Resample an upright region of the frame.

        Parameters
        ----------
        centre, size : Pair
            The region's middle (x, y), and its width and height, in pixels.
        shape : Shape
            The patch's rows and columns.
        smoothing : int
            Where the region shrinks, each pixel is the mean of up to this many samples a side.
        fill : tuple of float, optional
            The colour beyond the frame, as `mean_colour` gives it. Without it, the border is replicated.

        Returns
        -------
        Image
            8-bit BGR, of shape (rows, columns, 3).
        """
        if self._noise:
            patch = self._denoised_patch(centre, size, shape, fill)
        else:
            patch = self._exposed_patch(centre, size, shape, smoothing, fill)
        return patch if self._channels == 3 else cv2.cvtColor(patch, _TO_BGR[self._channels])

    def glimpse(self, box: Box) -> Image:
        """Return a sparse sample of the box and its surroundings, in the frame's own values."""
        width = max(_GLIMPSE_REACH * box.w, _GLIMPSE_SIDE)
        height = max(_GLIMPSE_REACH * box.h, _GLIMPSE_SIDE)
        return self.shared(box, lambda: self._warp(box.centre, (width, height), (_GLIMPSE_SIDE, _GLIMPSE_SIDE)))

    def is_flat(self, box: Box) -> bool:
        """Say whether the box and its surroundings are all of one colour, as in a blank frame."""
        sample = self.glimpse(box)
        first_pixel = sample[0, 0].tobytes()
        return sample.tobytes() == first_pixel * _GLIMPSE_SIDE**2

    def thumbnail(self, step: float) -> Image:
        """Return the frame in 8-bit grey, `step` times smaller.

        16-bit values and dark ones are stretched over the whole frame, not round a target.
        """
        columns = max(int(self.size[0] / step), 1)
        rows = max(int(self.size[1] / step), 1)
        width = columns * step
        height = rows * step
        darkness = self._darkness()
        samples = min(round(step), _NIGHT_SMOOTHING) if darkness else 1
        small = self._warp((width / 2, height / 2), (width, height), (rows * samples, columns * samples))
        grey = small if self._channels == 1 else cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
        if darkness:
            bright = stretched(grey, 0, 255 / gain_for(darkness.level))
            return cv2.resize(bright, (columns, rows), interpolation=cv2.INTER_AREA)
        if grey.dtype == np.uint8:
            return grey
        low, high = middle_range(grey[::_THUMBNAIL_LEVELS_STEP, ::_THUMBNAIL_LEVELS_STEP])
        return stretched(grey, low, high)

    def grey(self) -> Image:
        """Return the whole frame in grey, at its own depth."""
        if self._channels == 1:
            return self.pixels
        return self.shared("grey", lambda: cv2.cvtColor(self.pixels, cv2.COLOR_BGR2GRAY))

    def mean_colour(self) -> tuple[float, ...]:
        """Return the mean of a sparse sample of the frame, as four values in its own range."""
        width, height = self.size
        mean = cv2.mean(self._warp((width / 2, height / 2), self.size, _MEAN_COLOUR_SHAPE))
        return mean if self._channels > 1 else (mean[0],) * 4

    def _exposed_patch(
        self, centre: Pair, size: Pair, shape: Shape, smoothing: int, fill: tuple[float, ...] | None
    ) -> Image:
        """As `patch`, in the frame's own channels."""
        rows, columns = shape
        shrinkage = max(size[0] / columns, size[1] / rows)
        samples = min(max(round(shrinkage), 1), smoothing)
        patch = self._warp(centre, size, (rows * samples, columns * samples), fill)
        if samples > 1:
            patch = cv2.resize(patch, (columns, rows), interpolation=cv2.INTER_AREA)
        return patch if self._levels is None else stretched(patch, *self._levels)

    def _denoised_patch(self, centre: Pair, size: Pair, shape: Shape, fill: tuple[float, ...] | None) -> Image:
        """Sample a noisy region. One that is to be enlarged is blurred first, while that is cheap."""
        rows = min(shape[0], math.ceil(size[1]))
        columns = min(shape[1], math.ceil(size[0]))
        patch = self._exposed_patch(centre, size, (rows, columns), _NIGHT_SMOOTHING, fill)
        patch = denoised(patch, self._noise, step=(size[0] / columns, size[1] / rows))
        return cv2.resize(patch, shape[::-1])

    def _darkness(self) -> Darkness | None:
        return self.shared("darkness", lambda: darkness_of(self.pixels))

    def _range_round(self, box: Box) -> tuple[float, float]:
        """Return the low and high values of a box and its surroundings."""
        reach = LEVELS_REACH * max(box.size)
        target_low, target_high = self._range_in(box.centre, box.size, _TARGET_SHAPE)
        around_low, around_high = self._range_in(box.centre, (reach, reach), _SURROUNDINGS_SHAPE)
        return min(target_low, around_low), max(target_high, around_high)

    def _range_in(self, centre: Pair, size: Pair, shape: Shape) -> tuple[float, float]:
        """Return the low and high values in a sample of a region, leaving out any alpha channel."""
        sample = np.atleast_3d(self._warp(centre, size, shape))
        return middle_range(sample[..., :3])

    def _warp(self, centre: Pair, size: Pair, shape: Shape, fill: tuple[float, ...] | None = None) -> Image:
        """Sample a region, in the frame's own depth and channels."""
        placed = placement(centre, size, shape)
        left, top, step_x, step_y = placed
        if min(step_x, step_y) < _SPARSE_STEP:
            return resampled(self.pixels, np.array([placed], float), shape, fill)[0]
        matrix = np.array([[step_x, 0, left], [0, step_y, top]])
        flags = cv2.WARP_INVERSE_MAP | cv2.INTER_NEAREST
        border = (cv2.BORDER_REPLICATE,) if fill is None else (cv2.BORDER_CONSTANT, fill)
        return cv2.warpAffine(self.pixels, matrix, shape[::-1], None, flags, *border)


def _checked_elapsed(seconds: float | None) -> float:
    if seconds is None:
        return _USUAL_SECONDS
    if not (isinstance(seconds, Real) and 0 <= seconds < math.inf):
        raise InputError(f"elapsed is the seconds since the previous frame, not {seconds!r}.")
    return min(max(float(seconds), _FEWEST_SECONDS), _MOST_SECONDS)


def _checked_frame(frame: Image) -> Image:
    """Return a user's frame in a layout that patches can be read from, or refuse it."""
    if not isinstance(frame, np.ndarray):
        hint = " (a failed read gives None)" if frame is None else ""
        raise InputError(f"A frame must be a NumPy array, not {type(frame).__name__}{hint}.")
    if frame.dtype.kind not in "uif":
        raise InputError(f"A frame must hold integers or floats, not {frame.dtype}.")
    if frame.ndim < 2 or frame.shape[2:] not in ((), (1,), (3,), (4,)) or frame.size == 0:
        raise InputError(f"A frame must be a grey, BGR or BGRA image, not an array of shape {frame.shape}.")
    if max(frame.shape[:2]) > MAX_SIDE:
        raise InputError(f"The frame is {frame.shape[1]}x{frame.shape[0]}; the limit is {MAX_SIDE} a side.")
    if frame.shape[2:] == (1,):
        frame = frame[..., 0]
    frame = in_whole_levels(frame)
    # Packed rows are read in place, but any other layout would be copied again for every patch.
    packed_rows = frame[0].flags.c_contiguous and frame.strides[0] >= frame[0].nbytes
    return frame if packed_rows else np.ascontiguousarray(frame)
