"""Bringing any numbers into the 16-bit range, and 16-bit values into the 8-bit range."""

import cv2
import numpy as np

from aerotrack.core.arrays import Flags, Image

_VALUES_TO_AN_OUTLIER = 100  # One value in this many is left out at each end of a range.

_TOP_LEVEL = 65535
_MIDDLE_LEVEL = 32768
# The middle range of a grey frame gets this many levels. That leaves 15 times as many on each side for a hot target.
_GREY_LEVELS = 2048
# Beside NaN, programs mark the pixels that have no data with this value, or with a float beyond the next.
_NO_DATA = -9999
_LARGEST_VALUE = 1e30
_RANGE_SAMPLES = 128  # A grey frame's range is taken from about this many pixels a side.
_PATCHING_WINDOW = (5, 5)  # A missing pixel takes the mean of those within this window.


def stretched(values: Image, low: float, high: float) -> Image:
    """In 8 bits, with `low` at 0 and `high` at 255. Values beyond them are clipped."""
    gain = 255 / max(high - low, 1)
    return cv2.addWeighted(values, gain, values, 0, -low * gain, dtype=cv2.CV_8U)


def middle_range(values: Image) -> tuple[float, float]:
    """The lowest and highest values but for a few, which may be dead or hot pixels."""
    ordered = np.sort(values, axis=None)
    outliers = len(ordered) // _VALUES_TO_AN_OUTLIER
    return float(ordered[outliers]), float(ordered[-1 - outliers])


def in_whole_levels(image: Image) -> Image:
    """Return an image of any numbers as uint16. One of uint8 or uint16 is returned as it is.

    Temperatures and radiances have no fixed range, so each frame is scaled by its own values, as a camera's automatic
    gain does. Pixels without data, such as NaN, are filled in from those round them.
    """
    if image.dtype in (np.uint8, np.uint16):
        return image
    if image.dtype == np.int16:
        return image.view(np.uint16) ^ np.uint16(_MIDDLE_LEVEL)  # Adds it, and so keeps every level apart.
    colours = image if image.ndim == 2 else image[..., :3]
    values = np.ma.filled(colours.astype(np.result_type(image.dtype, np.float32), copy=False), np.nan)
    known = (abs(values) < _LARGEST_VALUE) & (values != _NO_DATA)
    if not known.any():
        return np.full(values.shape, _MIDDLE_LEVEL, np.uint16)
    if values.ndim == 2:
        low, high = _usual_range(values, known)
        level_count = _GREY_LEVELS
    else:
        low, high = _whole_range(values, known)
        level_count = _TOP_LEVEL
    with np.errstate(all="ignore"):  # The pixels without data may overflow.
        shares = (values - (low / 2 + high / 2)) / (high - low or 1)
        levels = np.clip(shares * level_count + _MIDDLE_LEVEL, 0, _TOP_LEVEL).astype(np.float32, copy=False)
    return _patched(levels, known & ~np.isnan(levels)).astype(np.uint16)


def _usual_range(values: Image, known: Flags) -> tuple[float, float]:
    """Without the very lowest and highest value: either may fill a border, far from the scene's own values."""
    step = max(min(values.shape) // _RANGE_SAMPLES, 1)
    sample = values[::step, ::step][known[::step, ::step]]
    inner = sample[(sample > sample.min(initial=np.inf)) & (sample < sample.max(initial=-np.inf))]
    low, high = middle_range(inner) if inner.size else (0.0, 0.0)
    return (low, high) if low < high else _whole_range(values, known)


def _whole_range(values: Image, known: Flags) -> tuple[float, float]:
    present = values if known.all() else values[known]
    return float(present.min()), float(present.max())


def _patched(levels: Image, known: Flags) -> Image:
    """Fill in the other pixels. A constant would make a dead one stand out as a small target does."""
    if known.all():
        return levels
    missing = ~known
    levels[missing] = 0
    sums = cv2.boxFilter(levels, -1, _PATCHING_WINDOW, normalize=False)[missing]
    counts = cv2.boxFilter(known.astype(np.float32), -1, _PATCHING_WINDOW, normalize=False)[missing]
    levels[missing] = np.where(counts > 0, sums / np.maximum(counts, 1), _MIDDLE_LEVEL)
    return levels
