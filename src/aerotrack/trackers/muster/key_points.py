"""SIFT key points of a region, a store that forgets the unused ones, and their flow between frames."""

from typing import NamedTuple, Self

import cv2
import numpy as np

from aerotrack.core.arrays import Flags, Floats, Image, Indices, Pair
from aerotrack.imaging.features.descriptors import unit_rows
from aerotrack.imaging.picture import Picture

REGION_SIDE = 160
"""The side of a `SearchRegion`, in its own pixels."""

_MOST_POINTS = 300  # SIFT keeps the strongest so many in a region.
_CONTRAST_THRESHOLD = 0.02  # Half of OpenCV's default, so that SIFT finds fainter points.
_DESCRIPTOR_LENGTH = 128  # SIFT's.

# These are in a region's pixels.
_MIDDLE = (REGION_SIDE - 1) / 2  # Its centre, in OpenCV's coordinates.
_FLOW_WINDOW = (11, 11)  # The patch that Lucas-Kanade flow follows.
_ROUND_TRIP_ERROR = 1.5  # A point that flows forwards and then back must end nearer than this to its start.


class SearchRegion(NamedTuple):
    """A grey square of the frame, in which key points are sought."""

    grey: Image
    centre: Pair
    """In the frame's pixels."""
    pixel_size: float
    """How many of the frame's pixels each of its own spans."""

    @classmethod
    def around(cls, picture: Picture, centre: Pair, pixel_size: float) -> Self:
        """Cut the region from a picture."""
        side = REGION_SIDE * pixel_size
        patch = picture.patch(centre, (side, side), (REGION_SIDE, REGION_SIDE), smoothing=2)
        return cls(cv2.cvtColor(patch, cv2.COLOR_BGR2GRAY), centre, pixel_size)

    def key_points(self) -> tuple[Floats, Floats]:
        """Return their (n, 2) positions in the frame, and their (n, 128) descriptors, of unit length."""
        sift = cv2.SIFT.create(_MOST_POINTS, contrastThreshold=_CONTRAST_THRESHOLD)
        points, descriptors = sift.detectAndCompute(self.grey, None)
        if not points:
            return np.zeros((0, 2)), np.zeros((0, _DESCRIPTOR_LENGTH), np.float32)
        return self._to_frame(cv2.KeyPoint.convert(points)), unit_rows(descriptors)

    def flow(self, positions: Floats, later: "SearchRegion") -> tuple[Floats, Flags]:
        """Follow (n, 2) positions in the frame into a later region. Return where they are, and which are reliable.

        A reliable one flows back to where it was.
        """
        if not len(positions):
            return positions, np.zeros(0, np.bool_)
        start = self._from_frame(positions).astype(np.float32)
        ahead, found_ahead, _ = cv2.calcOpticalFlowPyrLK(self.grey, later.grey, start, None, winSize=_FLOW_WINDOW)
        back, found_back, _ = cv2.calcOpticalFlowPyrLK(later.grey, self.grey, ahead, None, winSize=_FLOW_WINDOW)
        found = (found_ahead & found_back).ravel().astype(bool)
        errors = np.hypot(*(back - start).T)
        return later._to_frame(ahead), found & (errors < _ROUND_TRIP_ERROR)

    def _to_frame(self, points: Floats) -> Floats:
        return (points - _MIDDLE) * self.pixel_size + self.centre

    def _from_frame(self, positions: Floats) -> Floats:
        return (positions - self.centre) / self.pixel_size + _MIDDLE


class KeyPointStore:
    """Remembered key points. Over its capacity it drops those least retained.

    Retention follows the forgetting curve exp(−age / (Γ · strength)). A point's age is the number of updates since it
    was last matched, and its strength the number in which it was seen. Only the points' order by retention is used, so
    the time constant Γ needs no value.
    """

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self.descriptors: Floats = np.zeros((0, _DESCRIPTOR_LENGTH), np.float32)
        self.positions: Floats = np.zeros((0, 2))
        self._ages = np.zeros(0)
        self._strengths = np.zeros(0)

    def update(self, matched: Indices, new_descriptors: Floats, new_positions: Floats) -> None:
        """Refresh the stored points that were `matched`, add new ones, and forget. The points' order changes."""
        self._ages += 1
        self._ages[matched] = 0
        self._strengths[matched] += 1

        added = len(new_positions)
        ages = np.pad(self._ages, (0, added))
        strengths = np.pad(self._strengths, (0, added), constant_values=1)
        best_retained_first = np.argsort(ages / strengths, kind="stable")
        kept = best_retained_first[: self._capacity]

        self.descriptors = np.concatenate([self.descriptors, new_descriptors])[kept]
        self.positions = np.concatenate([self.positions, new_positions])[kept]
        self._ages = ages[kept]
        self._strengths = strengths[kept]
