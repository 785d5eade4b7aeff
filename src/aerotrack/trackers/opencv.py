"""OpenCV's trackers, as peers to measure against."""

from typing import Any, ClassVar

import cv2

from aerotrack.core.boxes import Box
from aerotrack.core.errors import InputError
from aerotrack.core.settings import Settings
from aerotrack.imaging.picture import Picture
from aerotrack.networks.weights.catalogue import NANOTRACK_V2
from aerotrack.networks.weights.store import verified_folder
from aerotrack.trackers.base import Tracker
from aerotrack.trackers.foreign import ForeignLoop
from aerotrack.trackers.target_tracker import TargetTracker


class OpenCvTracker(Tracker):
    settings_class = Settings
    guarded = False
    opencv_class: ClassVar[str]

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        if not hasattr(cv2, self.opencv_class):
            raise InputError(
                f"{self.name} is not in this OpenCV wheel. Install opencv-contrib-python-headless in place of it."
            )

    def _start(self, picture: Picture, box: Box) -> TargetTracker:
        return ForeignLoop(picture, box, self._started)

    def _started(self, picture: Picture, box: Box) -> Any:
        inner = self._create()
        whole_pixels = round(box.x), round(box.y), max(round(box.w), 1), max(round(box.h), 1)
        try:
            inner.init(picture.pixels, whole_pixels)
        except cv2.error as error:
            raise InputError(f"{self.name} cannot start on the box {box}: {error.err}.") from error
        return inner

    def _create(self) -> Any:
        return getattr(cv2, self.opencv_class).create()


class Csrt(OpenCvTracker):
    name, opencv_class = "opencv-csrt", "TrackerCSRT"


class Kcf(OpenCvTracker):
    name, opencv_class = "opencv-kcf", "TrackerKCF"


class Nano(OpenCvTracker):
    name, opencv_class = "opencv-nano", "TrackerNano"

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self._folder = verified_folder(NANOTRACK_V2)

    def _create(self) -> Any:
        options = cv2.TrackerNano_Params()
        options.backbone, options.neckhead = (str(self._folder / file.name) for file in NANOTRACK_V2.files)
        return cv2.TrackerNano.create(options)
