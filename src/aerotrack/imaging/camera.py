"""The camera's motion between frames: as the source states it, or from sparse optical flow on a thumbnail."""

import math
from collections.abc import Callable
from typing import Protocol

import cv2
import numpy as np

from aerotrack.core.arrays import Floats, Image
from aerotrack.core.similarity import Similarity
from aerotrack.imaging.picture import Picture

_THUMBNAIL_AREA = 256 * 144
_GRID = np.stack(np.meshgrid((np.arange(8) + 0.5) / 8, (np.arange(5) + 0.5) / 5), axis=-1).reshape(-1, 2)
_FINE_AREA, _CORNERS, _CORNER_FRAMES = 640 * 400, 120, 8
_FEWEST_INLIERS = 8
_STOP = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03


class CameraMotion(Protocol):
    """Says how the picture has moved. Whatever needs to know is given one of these."""

    def measure(self, picture: Picture) -> Similarity:
        """Find the motion since the picture that was last measured, or since the first.

        Parameters
        ----------
        picture : Picture
            The next one. Pictures may come forwards or backwards, and with gaps.

        Returns
        -------
        Similarity
            It carries a point of the scene from the earlier picture to this one, in pixels. Where the motion cannot be
            told, as after a cut, it moves nothing.
        """


class StillCamera:
    """For when the camera's motion is to be left out."""

    def measure(self, picture: Picture) -> Similarity:
        """Return no motion."""
        return Similarity()


class KnownPoses:
    """The motion between the poses that frames carry."""

    def __init__(self, first: Similarity) -> None:
        self._pose = first

    def measure(self, picture: Picture) -> Similarity:
        """Return the change of pose. A picture without one waits for the next that has."""
        if picture.pose is None:
            return Similarity()
        motion = picture.pose.after(self._pose.inverse())
        self._pose = picture.pose
        return motion


def camera_motion_from(first: Picture, estimator: Callable[[Picture], CameraMotion] | None = None) -> CameraMotion:
    """Start on this picture: by the poses if it carries one, and otherwise by the estimator, or by `GridFlow`."""
    if first.pose is not None:
        return KnownPoses(first.pose)
    return (estimator or GridFlow)(first)


class GridFlow:
    """Those that are shown the same pictures share the work."""

    def __init__(self, picture: Picture) -> None:
        self._step = max(math.sqrt(math.prod(picture.size) / _THUMBNAIL_AREA), 1)
        self._previous = self._thumbnail(picture)

    def measure(self, picture: Picture) -> Similarity:
        """From the previous picture to this one. No motion if too little of the scene agrees, as after a cut."""
        previous, self._previous = self._previous, self._thumbnail(picture)
        # The entry keeps `previous` alive, so that its id stays its own.
        _, motion = picture.shared(id(previous), lambda: (previous, _motion(previous, self._previous, self._step)))
        return motion

    def _thumbnail(self, picture: Picture) -> Image:
        return picture.shared("thumbnail", lambda: picture.thumbnail(self._step))


class CornerFlow:
    """To a fraction of a pixel, from corners outside the `ignored` pixels, which may be text that never moves."""

    def __init__(self, picture: Picture, ignored: Image) -> None:
        self._step = max(math.sqrt(math.prod(picture.size) / _FINE_AREA), 1)
        self._previous, self._frames = picture.thumbnail(self._step), 0
        small = cv2.resize(ignored.astype(np.float32), self._previous.shape[::-1], interpolation=cv2.INTER_AREA)
        self._usable = (cv2.dilate(small, np.ones((17, 17), np.uint8)) == 0).astype(np.uint8)

    def measure(self, picture: Picture) -> Similarity:
        previous, self._previous = self._previous, picture.thumbnail(self._step)
        if self._frames % _CORNER_FRAMES == 0:
            corners = cv2.goodFeaturesToTrack(
                previous, _CORNERS, 0.01, math.sqrt(previous.size) / 25, mask=self._usable
            )
            self._corners = np.zeros((0, 2), np.float32) if corners is None else corners.reshape(-1, 2)
        motion = _motion(previous, self._previous, self._step, self._corners, levels=3, tolerance=0.5)
        # Finding corners costs more than following them, so they move on with the view.
        self._corners = (self._corners @ motion.matrix()[:, :2].T + motion.matrix()[:, 2] / self._step).astype(
            np.float32
        )
        self._frames = 0 if motion == Similarity() else self._frames + 1
        return motion


def _motion(
    before: Image, after: Image, step: float, points: Floats | None = None, levels: int = 2, tolerance: float = 1.0
) -> Similarity:
    points = (_GRID * before.shape[::-1]).astype(np.float32) if points is None else points
    if len(points) < _FEWEST_INLIERS:
        return Similarity()
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        before, after, points, None, winSize=(16, 16), maxLevel=levels, criteria=_STOP
    )
    found = found.ravel() == 1
    if found.sum() < _FEWEST_INLIERS:
        return Similarity()
    matrix, inliers = cv2.estimateAffinePartial2D(
        points[found], moved[found], ransacReprojThreshold=tolerance, maxIters=100, refineIters=2
    )
    if matrix is None or inliers.sum() < _FEWEST_INLIERS or abs((factor := complex(*matrix[:, 0])) - 1) > 0.3:
        return Similarity()
    return Similarity(factor, complex(*matrix[:, 2]) * step)
