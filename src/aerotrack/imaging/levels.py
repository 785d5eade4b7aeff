"""Bringing 16-bit values into the 8-bit range."""

import cv2
import numpy as np

from aerotrack.core.arrays import Image

_VALUES_TO_AN_OUTLIER = 100  # One value in this many is left out at each end of a range.


def stretched(values: Image, low: float, high: float) -> Image:
    """In 8 bits, with `low` at 0 and `high` at 255. Values beyond them are clipped."""
    gain = 255 / max(high - low, 1)
    return cv2.addWeighted(values, gain, values, 0, -low * gain, dtype=cv2.CV_8U)


def middle_range(values: Image) -> tuple[float, float]:
    """The lowest and highest values but for a few, which may be dead or hot pixels."""
    ordered = np.sort(values, axis=None)
    outliers = len(ordered) // _VALUES_TO_AN_OUTLIER
    return float(ordered[outliers]), float(ordered[-1 - outliers])
