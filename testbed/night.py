"""Turning a clip into one that was filmed at night."""

import cv2
import numpy as np

LIGHT = 1 / 16
# The noise's variance, in grey levels: so much for each level of light, and so much from reading the sensor.
_SHOT_VARIANCE = 0.5
_READ_VARIANCE = 4

_LEVELS = (LIGHT * np.arange(256)).astype(np.float32)
_DEVIATIONS = np.sqrt(_SHOT_VARIANCE * _LEVELS + _READ_VARIANCE)
# Drawing a frame's noise takes longer than tracking it, so each frame takes a random window of one long draw.
_NOISE = np.random.default_rng(0).standard_normal(2**24, np.float32)


def darkened(frame):
    """Return it with a sixteenth of the light, and with shot and read noise."""
    image = frame.image
    start = np.random.default_rng(frame.number).integers(len(_NOISE) - image.size)
    noise = cv2.multiply(cv2.LUT(image, _DEVIATIONS), _NOISE[start : start + image.size].reshape(image.shape))
    return frame._replace(image=cv2.add(cv2.LUT(image, _LEVELS), noise, dtype=cv2.CV_8U))
