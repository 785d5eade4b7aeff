"""Tracking by detection, one frame at a time: the camera's motion, then detections, then tracks."""

import os
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from aerotrack.core.arrays import Flags, Image
from aerotrack.core.errors import InputError
from aerotrack.core.settings import build_settings
from aerotrack.core.similarity import Similarity
from aerotrack.core.steps import Target
from aerotrack.detectors.base import Detector
from aerotrack.detectors.detections import as_detections
from aerotrack.detectors.registry import AUTO, checked_detector, detector_class
from aerotrack.imaging.camera import CameraMotion, CornerFlow, StillCamera, camera_motion_from
from aerotrack.imaging.picture import Picture
from aerotrack.io.outputs import PathLike
from aerotrack.io.sources.folder import read_image
from aerotrack.mot.cadence import Cadence
from aerotrack.mot.phd import PhdTracker
from aerotrack.mot.settings import ScanSettings


class Scanner:
    """Finds and follows every small target, a frame at a time. Use it from one thread at a time.

    Parameters
    ----------
    detector : str
        ``"rlcm"`` for small bright or dark spots, ``"motion"`` for movers seen from above, or ``"auto"``, which takes
        the first for thermal and grey video and the second for colour.
    ignore : path or (height, width) ndarray, optional
        An image of the frame's size that is bright where nothing is to be detected, as over burnt-in text.
    **settings
        By the names that ``aerotrack list scan`` shows.

    Raises
    ------
    AerotrackError
        If there is no such detector or setting, or the mask is not usable.

    Examples
    --------
    >>> scanner = aerotrack.Scanner()
    >>> targets = scanner.update(frame, detections=[(412, 230, 48, 26, 0.9)], elapsed=1 / 30)
    """

    def __init__(self, detector: str = AUTO, ignore: PathLike | Image | None = None, **settings: Any) -> None:
        self._detector_name = checked_detector(detector)
        self.settings = build_settings(ScanSettings, settings)
        self._ignored = None if ignore is None else _as_mask(ignore)
        self._new_detector = detector_class(self._detector_name)  # Any compiling is over before the first frame.
        self._detector: Detector | None = None
        self._camera: CameraMotion | None = None
        self._cadence = Cadence()
        self._tracker = PhdTracker(self.settings)

    @property
    def detector(self) -> str:
        """The detector's name. For ``"auto"``, that of the one it has chosen, once it has."""
        return getattr(self._detector, "name", self._detector_name)

    def update(self, frame: Image | Picture, detections: Any = None, elapsed: float | None = None) -> list[Target]:
        """Find the targets in the next frame.

        Parameters
        ----------
        frame : (height, width) or (height, width, channels) ndarray of integers or floats
            Grey, BGR or BGRA, and of the same size each time.
        detections : supervision.Detections or (objects, 4 or 5) array_like, optional
            Your own detector's, as rows of x, y, w, h in pixels and perhaps a score. Given these, no detector runs.
            For a frame that yours skips, give an empty list.
        elapsed : float, optional
            Seconds since the last frame. Without it, 1/15 is assumed.

        Returns
        -------
        list of Target
            In the order of their ids. A track that stops being reported is given once more, as lost.

        Raises
        ------
        AerotrackError
            If the frame, the detections or the time is not usable.
        """
        picture = frame if isinstance(frame, Picture) else Picture(frame, elapsed)
        found = None if detections is None else as_detections(detections)
        ignored = self._mask_for(picture)
        motion = self._camera_motion(picture, ignored)
        if found is None:
            self._detector = self._detector or self._new_detector(self.settings, ignored)
            found = self._detector.detect(picture, motion)
        elif not self._cadence.detector_ran(len(found.boxes) > 0, picture.elapsed):
            return self._tracker.skip(motion, picture.elapsed, picture.size)
        columns, rows = np.clip(found.centres, 0, np.subtract(picture.size, 1)).astype(int).T
        watched = found.only(~ignored[rows, columns])
        return self._tracker.update(watched, motion, picture.elapsed, picture.size, recognised=detections is not None)

    def _camera_motion(self, picture: Picture, ignored: Flags) -> Similarity:
        if self._camera:
            return self._camera.measure(picture)
        if self.settings.camera_motion:
            self._camera = camera_motion_from(picture, partial(CornerFlow, ignored=ignored))
        else:
            self._camera = StillCamera()
        return Similarity()

    def _mask_for(self, picture: Picture) -> Flags:
        width, height = picture.size
        if self._ignored is None:
            self._ignored = np.zeros((height, width), np.bool_)
        if self._ignored.shape != (height, width):
            earlier = "the mask or the earlier frames are {1}x{0}".format(*self._ignored.shape)
            raise InputError(f"The frame is {width}x{height}, and {earlier}.")
        return self._ignored


def _as_mask(ignore: PathLike | Image) -> Flags:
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
