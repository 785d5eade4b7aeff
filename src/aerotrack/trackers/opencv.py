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
    """Runs the class of `cv2` that a subclass names in `opencv_class`, with its default parameters."""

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
        return ForeignLoop(self.name, picture, box, self._started_instance)

    def _started_instance(self, picture: Picture, box: Box) -> Any:
        instance = self._create()
        whole_pixels = round(box.x), round(box.y), max(round(box.w), 1), max(round(box.h), 1)
        try:
            instance.init(picture.pixels, whole_pixels)
        except cv2.error as error:
            raise InputError(f"{self.name} cannot start on the box {box}: {error.err}.") from error
        return instance

    def _create(self) -> Any:
        return getattr(cv2, self.opencv_class).create()


class Csrt(OpenCvTracker):
    """OpenCV's CSR-DCF. It is in the contrib wheels."""

    name = "opencv-csrt"
    opencv_class = "TrackerCSRT"


class Kcf(OpenCvTracker):
    """OpenCV's KCF. It is in the contrib wheels."""

    name = "opencv-kcf"
    opencv_class = "TrackerKCF"


class Nano(OpenCvTracker):
    """OpenCV's NanoTrack, with the weights of version 2."""

    name = "opencv-nano"
    opencv_class = "TrackerNano"

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self._folder = verified_folder(NANOTRACK_V2)

    def _create(self) -> Any:
        options = cv2.TrackerNano_Params()
        backbone, head = NANOTRACK_V2.files
        options.backbone = str(self._folder / backbone.name)
        options.neckhead = str(self._folder / head.name)
        return cv2.TrackerNano.create(options)
