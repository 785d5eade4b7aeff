"""Bringing 16-bit values into the 8-bit range."""

import cv2
import numpy as np

from aerotrack.core.arrays import Image


def stretched(values: Image, low: float, high: float) -> Image:
    gain = 255 / max(high - low, 1)
    return cv2.addWeighted(values, gain, values, 0, -low * gain, dtype=cv2.CV_8U)


def middle_range(values: Image) -> tuple[float, float]:
    """The lowest and highest values but for a few, which may be dead or hot pixels."""
    ordered = np.sort(values, axis=None)
    spare = len(ordered) // 100
    return float(ordered[spare]), float(ordered[-1 - spare])
