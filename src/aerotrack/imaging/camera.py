"""The camera's motion between frames: as the source states it, or from sparse optical flow on a thumbnail."""

import math
from collections.abc import Callable
from typing import Protocol

import cv2
import numpy as np

from aerotrack.core.arrays import Floats, Image
from aerotrack.core.similarity import Similarity
from aerotrack.imaging.picture import Picture

# Lengths here are in the pixels of a thumbnail, whose area bounds the cost whatever the frame's size.
_GRID_THUMBNAIL_AREA = 256 * 144
_GRID_COLUMNS = 8  # Of the points that `GridFlow` follows.
_GRID_ROWS = 5
_GRID_LEVELS = 2  # Halvings in the flow's pyramid. Each doubles the motion that it can follow.
_GRID_TOLERANCE = 1.0  # A point that ends this near to where the motion puts it is an inlier.

_CORNER_THUMBNAIL_AREA = 640 * 400
_CORNER_LEVELS = 3
_CORNER_TOLERANCE = 0.5
_MOST_CORNERS = 120
_CORNER_QUALITY = 0.01  # The least strength of a corner, as a share of the strongest's.
_CORNERS_A_SIDE = 25  # Corners stay a side divided by this apart, so that they spread over the picture.
_CORNER_FRAMES = 8  # From one search for corners to the next.

_FLOW_WINDOW = 16  # The side of the patch that Lucas-Kanade matches round each point.
_FLOW_ITERATIONS = 8  # The most at each level.
_FLOW_PRECISION = 0.03  # A shorter step ends the iterations.
_FLOW_CRITERIA = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, _FLOW_ITERATIONS, _FLOW_PRECISION

_RANSAC_ITERATIONS = 100
_REFINING_ITERATIONS = 2  # On RANSAC's inliers.
_FEWEST_INLIERS = 8  # A motion that fewer points agree on is not believed.
_GREATEST_TURN_OR_ZOOM = 0.3  # Nor is one whose factor is further from 1: a zoom by 30%, or a turn by 17°.

# Rows of x and y, as shares of the thumbnail's sides.
_GRID_XS = (np.arange(_GRID_COLUMNS) + 0.5) / _GRID_COLUMNS
_GRID_YS = (np.arange(_GRID_ROWS) + 0.5) / _GRID_ROWS
_GRID = np.stack(np.meshgrid(_GRID_XS, _GRID_YS), axis=-1).reshape(-1, 2)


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
    if estimator is not None:
        return estimator(first)
    return GridFlow(first)


class GridFlow:
    """A quick estimate, from the flow at a fixed grid of points. Those that see the same pictures share the work."""

    def __init__(self, picture: Picture) -> None:
        self._step = _thumbnail_step(picture, _GRID_THUMBNAIL_AREA)
        self._previous = self._thumbnail(picture)

    def measure(self, picture: Picture) -> Similarity:
        """Return the motion since the previous picture, or none if too little of the scene agrees, as after a cut."""
        before = self._previous
        after = self._thumbnail(picture)
        self._previous = after

        def estimate() -> tuple[Image, Similarity]:
            points = (_GRID * before.shape[::-1]).astype(np.float32)
            motion = _motion(before, after, self._step, points, _GRID_LEVELS, _GRID_TOLERANCE)
            return before, motion  # The entry keeps `before` alive, so that its id stays its own.

        _, motion = picture.shared(id(before), estimate)
        return motion

    def _thumbnail(self, picture: Picture) -> Image:
        return picture.shared("thumbnail", lambda: picture.thumbnail(self._step))


class CornerFlow:
    """An estimate to a fraction of a pixel, from the flow at corners.

    Parameters
    ----------
    picture : Picture
        The first.
    ignored : Image
        Of shape (height, width). No corners are taken where it is not zero, which may be text that never moves.
    """

    def __init__(self, picture: Picture, ignored: Image) -> None:
        self._step = _thumbnail_step(picture, _CORNER_THUMBNAIL_AREA)
        self._previous = picture.thumbnail(self._step)
        self._frames_followed = 0
        small = cv2.resize(ignored.astype(np.float32), self._previous.shape[::-1], interpolation=cv2.INTER_AREA)
        # The whole of a corner's window must be clear of them.
        window = np.ones((_FLOW_WINDOW + 1, _FLOW_WINDOW + 1), np.uint8)
        self._usable = (cv2.dilate(small, window) == 0).astype(np.uint8)

    def measure(self, picture: Picture) -> Similarity:
        """Return the motion since the previous picture, or none if too few corners agree, as after a cut."""
        before = self._previous
        after = picture.thumbnail(self._step)
        self._previous = after
        if self._frames_followed % _CORNER_FRAMES == 0:
            self._corners = self._find_corners(before)
        motion = _motion(before, after, self._step, self._corners, _CORNER_LEVELS, _CORNER_TOLERANCE)

        # Finding corners costs more than following them, so they move on with the view.
        matrix = motion.matrix()
        moved = self._corners @ matrix[:, :2].T + matrix[:, 2] / self._step
        self._corners = moved.astype(np.float32)
        if motion == Similarity():  # They may be lost, so the next frame finds new ones.
            self._frames_followed = 0
        else:
            self._frames_followed += 1
        return motion

    def _find_corners(self, thumbnail: Image) -> Floats:
        """Return rows of x and y."""
        spacing = math.sqrt(thumbnail.size) / _CORNERS_A_SIDE
        corners = cv2.goodFeaturesToTrack(thumbnail, _MOST_CORNERS, _CORNER_QUALITY, spacing, mask=self._usable)
        if corners is None:
            return np.zeros((0, 2), np.float32)
        return corners.reshape(-1, 2)


def _thumbnail_step(picture: Picture, area: int) -> float:
    """Return how many times smaller a side must be for the picture to have at most this area."""
    return max(math.sqrt(math.prod(picture.size) / area), 1)


def _motion(before: Image, after: Image, step: float, points: Floats, levels: int, tolerance: float) -> Similarity:
    """Follow points from one thumbnail to the next, and fit a motion in the pixels of a frame `step` times larger."""
    if len(points) < _FEWEST_INLIERS:
        return Similarity()
    moved, status, _ = cv2.calcOpticalFlowPyrLK(
        before, after, points, None, winSize=(_FLOW_WINDOW, _FLOW_WINDOW), maxLevel=levels, criteria=_FLOW_CRITERIA
    )
    found = status.ravel() == 1
    if found.sum() < _FEWEST_INLIERS:
        return Similarity()
    matrix, inliers = cv2.estimateAffinePartial2D(
        points[found],
        moved[found],
        ransacReprojThreshold=tolerance,
        maxIters=_RANSAC_ITERATIONS,
        refineIters=_REFINING_ITERATIONS,
    )
    if matrix is None or inliers.sum() < _FEWEST_INLIERS:
        return Similarity()
    factor = complex(*matrix[:, 0])
    if abs(factor - 1) > _GREATEST_TURN_OR_ZOOM:
        return Similarity()
    return Similarity(factor, complex(*matrix[:, 2]) * step)
