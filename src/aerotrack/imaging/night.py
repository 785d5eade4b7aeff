"""Dark 8-bit video: how much to brighten it, and taking out the noise that this brings up."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from aerotrack.core.arrays import Image, Pair

# A frame is dark if this share of its values lies under `_DARK_BELOW`. The rest may be lamps.
_DARK_SHARE = 0.9
_DARK_BELOW = 64
_SAMPLES_A_SIDE = 24  # A frame is judged by about this many pixels along its shorter side.

# The gain brings the highlights no higher than this level,
_BRIGHTEST = 230
# and is never more than this.
_MOST_GAIN = 24
# In a picture for people, the gain is lower above this level.
_KNEE = 200
# A frame whose values span fewer levels than this is blank, as in a fade, and stays black.
_BLANK_RANGE = 4
_BLANK_STEP = 8  # In pixels, between the samples that tell.

# The blur's deviation, in the frame's pixels, is the brightened noise's deviation over this many levels.
_NOISE_A_PIXEL = 44
# Colour is blurred this many times as far. It is noisier, and holds less detail.
_COLOUR_SPREAD = 5.0
# In a patch's pixels. A smaller blur changes nothing.
_LEAST_BLUR = 0.3

# The mean of the absolute difference between two samples of Gaussian noise, in deviations.
_MEAN_DIFFERENCE = 2 / math.sqrt(math.pi)


class Darkness(NamedTuple):
    """What was measured of a dark frame, in its own levels."""

    level: float
    """The brightness that only lamps exceed."""
    noise: float
    """The deviation of one value."""


def darkness_of(image: Image) -> Darkness | None:
    """Measure a frame, from a sparse sample. The answer is None unless it is of 8 bits, and dark."""
    if image.dtype != np.uint8:
        return None
    step = max(min(image.shape[:2]) // _SAMPLES_A_SIDE, 1)
    colours = np.atleast_3d(image)[step // 2 :: step, :, :3]
    sample = colours[:, step // 2 :: step]
    if np.count_nonzero(sample < _DARK_BELOW) <= _DARK_SHARE * sample.size:
        return None
    neighbours = np.roll(colours, 1, axis=1)[:, step // 2 :: step]
    differences = abs(sample.astype(np.float32) - neighbours)
    return Darkness(float(np.quantile(sample, _DARK_SHARE)), float(differences.mean()) / _MEAN_DIFFERENCE)


def gain_for(highlights: float) -> float:
    """Return the gain for a scene that reaches this level. It rises smoothly from 1, so that dusk does not flicker."""
    highlights = max(highlights, 1)
    gain = min((_DARK_BELOW / highlights) ** 2, _BRIGHTEST / highlights, _MOST_GAIN)
    return max(gain, 1)


def brightened(image: Image) -> Image:
    """Return a dark 8-bit frame as a person can see it. Any other is returned as it is."""
    darkness = darkness_of(image)
    if darkness is None or np.ptp(image[::_BLANK_STEP, ::_BLANK_STEP]) < _BLANK_RANGE:
        return image
    gain = gain_for(darkness.level)
    # A straight line up to the knee. Lamps share the levels above it, and so keep their shape.
    curve = np.interp(np.arange(256), (0, _KNEE / gain, 255), (0, _KNEE, 255))
    return denoised(cv2.LUT(image, np.round(curve).astype(np.uint8)), gain * darkness.noise, step=(1, 1))


def denoised(patch: Image, noise: float, step: Pair) -> Image:
    """Blur a brightened 8-bit patch.

    `noise` is the deviation of the brightened frame's values, and `step` is the frame's pixels in one of the patch's.
    """
    across, down = (noise / _NOISE_A_PIXEL / max(side, 1) for side in step)
    if _COLOUR_SPREAD * max(across, down) < _LEAST_BLUR:
        return patch
    smooth = cv2.GaussianBlur(patch, (0, 0), across, sigmaY=down)
    if patch.ndim == 2:
        return smooth
    smoother = cv2.GaussianBlur(patch, (0, 0), _COLOUR_SPREAD * across, sigmaY=_COLOUR_SPREAD * down)
    mixed = cv2.cvtColor(smoother, cv2.COLOR_BGR2YCrCb)
    mixed[..., 0] = cv2.cvtColor(smooth, cv2.COLOR_BGR2GRAY)
    return cv2.cvtColor(mixed, cv2.COLOR_YCrCb2BGR)
