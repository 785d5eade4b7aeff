"""The camera's motion between frames, from sparse optical flow on a thumbnail."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from aerotrack.arrays import Image
from aerotrack.parts.picture import Picture

_THUMBNAIL_AREA = 256 * 144
_GRID = np.stack(np.meshgrid((np.arange(8) + 0.5) / 8, (np.arange(5) + 0.5) / 5), axis=-1).reshape(-1, 2)
_FEWEST_INLIERS = 8
_STOP = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03


class Similarity(NamedTuple):
    """A turn, zoom and shift of the image plane. Points are complex numbers, x + iy."""

    factor: complex = 1
    shift: complex = 0

    def move(self, point: complex) -> complex:
        return self.factor * point + self.shift

    def undo(self, point: complex) -> complex:
        return (point - self.shift) / self.factor

    def after(self, earlier: "Similarity") -> "Similarity":
        return Similarity(self.factor * earlier.factor, self.move(earlier.shift))


class CameraMotion:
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


def _motion(before: Image, after: Image, step: float) -> Similarity:
    points = (_GRID * before.shape[::-1]).astype(np.float32)
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        before, after, points, None, winSize=(16, 16), maxLevel=2, criteria=_STOP
    )
    found = found.ravel() == 1
    if found.sum() < _FEWEST_INLIERS:
        return Similarity()
    matrix, inliers = cv2.estimateAffinePartial2D(
        points[found], moved[found], ransacReprojThreshold=1.0, maxIters=100, refineIters=2
    )
    if matrix is None or inliers.sum() < _FEWEST_INLIERS or abs((factor := complex(*matrix[:, 0])) - 1) > 0.3:
        return Similarity()
    return Similarity(factor, complex(*matrix[:, 2]) * step)
