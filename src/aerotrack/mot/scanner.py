"""One frame at a time: the camera's motion, detections, and tracks."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from aerotrack.core.arrays import Image
from aerotrack.core.errors import InputError
from aerotrack.core.settings import build_settings, suggestion
from aerotrack.core.similarity import Similarity
from aerotrack.core.steps import Target
from aerotrack.detectors.contrast import ContrastDetector
from aerotrack.detectors.detections import as_detections
from aerotrack.detectors.motion import MotionDetector
from aerotrack.imaging.camera import CornerFlow
from aerotrack.imaging.picture import Picture
from aerotrack.io.outputs import PathLike
from aerotrack.io.sources.folder import read_image
from aerotrack.mot.phd import PhdTracker
from aerotrack.mot.settings import ScanSettings

Detector = ContrastDetector | MotionDetector
DETECTORS: dict[str, type[Detector]] = {"rlcm": ContrastDetector, "motion": MotionDetector}
_GREYISH = 12  # Thermal video is often stored with a slight tint.


class Scanner:
    """Finds and follows every small target. Use it from one thread at a time.

    `auto` is rlcm for grey frames, and motion for coloured ones. `ignore` is an image, or its file, that is bright
    where nothing is to be detected.
    """

    def __init__(self, detector: str = "auto", ignore: PathLike | Image | None = None, **settings: Any) -> None:
        self.detector, self.settings = str(detector).strip().lower(), build_settings(ScanSettings, settings)
        if self.detector not in (known := ["auto", *DETECTORS]):
            raise InputError(f"There is no detector {detector!r}. {suggestion(self.detector, known)}")
        self._ignored = None if ignore is None else _as_mask(ignore)
        self._tracker = PhdTracker(self.settings)
        self._camera: CornerFlow | None = None
        self._detector: Detector | None = None

    def update(self, frame: Image, detections: Any = None, elapsed: float | None = None) -> list[Target]:
        """The targets in the next frame. Given `detections`, no detector runs."""
        picture, found = Picture(frame, elapsed), None if detections is None else as_detections(detections)
        ignored = self._mask_for(picture)
        motion = self._camera.measure(picture) if self._camera else Similarity()
        if self.settings.camera_motion:
            self._camera = self._camera or CornerFlow(picture, ignored)
        if found is None:
            if self._detector is None:
                self.detector = _suited_to(picture) if self.detector == "auto" else self.detector
                self._detector = DETECTORS[self.detector](self.settings, ignored)
            found = self._detector.detect(picture.grey(), motion, picture.elapsed)
        columns, rows = np.clip(found.centres, 0, np.subtract(picture.size, 1)).astype(int).T
        return self._tracker.update(found.only(~ignored[rows, columns]), motion, picture.elapsed, picture.size)

    def _mask_for(self, picture: Picture) -> Image:
        width, height = picture.size
        if self._ignored is None:
            self._ignored = np.zeros((height, width), np.bool_)
        if self._ignored.shape != (height, width):
            earlier = "the mask or the earlier frames are {1}x{0}".format(*self._ignored.shape)
            raise InputError(f"The frame is {width}x{height}, and {earlier}.")
        return self._ignored


def _suited_to(picture: Picture) -> str:
    sample = np.atleast_3d(picture.pixels[::8, ::8])[..., :3]
    colourfulness = np.percentile(np.ptp(sample, axis=2), 90)  # Roads and water are grey too, but seldom all of a view.
    return "rlcm" if colourfulness < _GREYISH * (257 if sample.dtype == np.uint16 else 1) else "motion"


def _as_mask(ignore: PathLike | Image) -> Image:
    values = read_image(Path(ignore)) if isinstance(ignore, str | os.PathLike) else np.asarray(ignore)
    if values.ndim not in (2, 3) or values.dtype.kind not in "buif" or not values.size:
        raise InputError("The mask must be an image.")
    brightness = np.atleast_3d(values)[..., :3].max(axis=2)
    mask = np.ascontiguousarray(brightness > brightness.max() / 2)
    if mask.all():
        raise InputError(
            "The mask is bright everywhere, so nothing would be detected. Paint what to ignore white, on black."
        )
    return mask
