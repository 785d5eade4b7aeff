"""Choosing the detector that suits the footage, from frames that show something."""

import logging
import math

import numpy as np

from aerotrack.core.arrays import Flags, Image
from aerotrack.core.similarity import Similarity
from aerotrack.detectors.base import Detector
from aerotrack.detectors.contrast import ContrastDetector
from aerotrack.detectors.detections import Detections
from aerotrack.detectors.motion import MotionDetector
from aerotrack.detectors.settings import DetectorSettings
from aerotrack.imaging.palettes import is_false_colour
from aerotrack.imaging.picture import Picture

# All of these are in 8-bit levels. Thermal video is often stored with a tint of up to this, between a pixel's channels.
_GREYISH = 12
# A frame whose pixels all lie within this range is blank, as before a fade or while a camera starts.
_BLANK_RANGE = 8
# With less contrast than this, a grey frame may be a colour one that is still dim, or a title.
_CLEAR_CONTRAST = 48

# The picture is fading in while its contrast grows by this factor, and a level more,
_GROWTH = 1.03
# within this many seconds.
_STEADY_SECONDS = 0.2

_log = logging.getLogger("aerotrack")


class AutoDetector:
    """`rlcm` for thermal and grey footage, and `motion` for colour. It says which it chose.

    A choice that was made on a dim, grey picture is revised if colour appears.
    """

    def __init__(self, settings: DetectorSettings, ignored: Flags) -> None:
        self._settings = settings
        self._ignored = ignored
        self._chosen: Detector | None = None
        self._is_final = False
        self._contrast_to_beat: float | None = None
        self._steady_seconds = math.inf
        self.name = "auto"

    def detect(self, picture: Picture, motion: Similarity) -> Detections:
        if not self._is_final:
            self._consider(picture)
        return self._chosen.detect(picture, motion) if self._chosen else Detections.none()

    def _consider(self, picture: Picture) -> None:
        if picture.pixels.ndim == 2:
            self._choose("rlcm", "grey", is_final=True)
            return
        image = _in_eight_bits(picture.pixels)
        sample = image[::8, ::8]
        darkest, brightest = np.percentile(sample, [5, 95])
        contrast = float(brightest - darkest)
        if self._is_fading_in(contrast, picture.elapsed):
            return
        # Roads and water are grey too, but seldom all of a view.
        is_grey = np.percentile(np.ptp(sample, axis=2), 90) < _GREYISH
        if np.ptp(picture.grey()) < _BLANK_RANGE:
            return
        if is_grey:
            self._choose("rlcm", "grey", is_final=contrast >= _CLEAR_CONTRAST)
        elif is_false_colour(image):
            self._choose("rlcm", "thermal, in a colour palette", is_final=True)
        else:
            self._choose("motion", "in colour", is_final=True)

    def _is_fading_in(self, contrast: float, seconds: float) -> bool:
        self._steady_seconds += seconds
        if self._contrast_to_beat is not None and contrast > self._contrast_to_beat:
            self._steady_seconds = 0.0
        if self._contrast_to_beat is None or contrast > self._contrast_to_beat:
            self._contrast_to_beat = _GROWTH * contrast + 1
        return self._steady_seconds < _STEADY_SECONDS

    def _choose(self, name: str, footage: str, is_final: bool) -> None:
        if name != self.name:
            _log.info("auto chose %s, since the video is %s.", name, footage)
        if name != self.name or footage != "grey":  # A detector looks for a palette only in its first frame.
            kind = ContrastDetector if name == "rlcm" else MotionDetector
            self._chosen = kind(self._settings, self._ignored)
        self.name = name
        self._is_final = is_final


def _in_eight_bits(pixels: Image) -> Image:
    colours = pixels[..., :3]
    return (colours >> 8).astype(np.uint8) if colours.dtype == np.uint16 else colours
