"""Choosing the detector that suits the footage."""

import numpy as np

from aerotrack.core.arrays import Flags
from aerotrack.core.similarity import Similarity
from aerotrack.detectors.base import Detector
from aerotrack.detectors.contrast import ContrastDetector
from aerotrack.detectors.detections import Detections
from aerotrack.detectors.motion import MotionDetector
from aerotrack.detectors.settings import DetectorSettings
from aerotrack.imaging.picture import Picture

# In 8-bit levels between a pixel's channels. Thermal video is often stored with a tint of up to this.
_GREYISH = 12


class AutoDetector:
    """`rlcm` for grey footage, and `motion` for coloured."""

    def __init__(self, settings: DetectorSettings, ignored: Flags) -> None:
        self._arguments = settings, ignored
        self._chosen: Detector | None = None
        self.name = "auto"

    def detect(self, picture: Picture, motion: Similarity) -> Detections:
        if self._chosen is None:
            self.name = "rlcm" if _is_grey(picture) else "motion"
            self._chosen = (ContrastDetector if self.name == "rlcm" else MotionDetector)(*self._arguments)
        return self._chosen.detect(picture, motion)


def _is_grey(picture: Picture) -> bool:
    sample = np.atleast_3d(picture.pixels[::8, ::8])[..., :3]
    colourfulness = np.percentile(np.ptp(sample, axis=2), 90)  # Roads and water are grey too, but seldom all of a view.
    return bool(colourfulness < _GREYISH * (257 if sample.dtype == np.uint16 else 1))
