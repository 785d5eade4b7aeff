"""SIFT key points of a region, a store that forgets the unused ones, and their flow between frames."""

from typing import NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from aerotrack.core.arrays import Floats, Image, Pair
from aerotrack.imaging.features.descriptors import unit_rows
from aerotrack.imaging.picture import Picture

SIDE = 160
_MOST_POINTS, _ROUND_TRIP = 300, 1.5
_PATIENCE = 10  # Γ, in frames.


class Outlook(NamedTuple):
    """A grey square of the frame, each pixel of which spans `step` of the frame's."""

    grey: Image
    centre: Pair
    step: float

    @classmethod
    def around(cls, picture: Picture, centre: Pair, step: float) -> Self:
        patch = picture.patch(centre, (SIDE * step, SIDE * step), (SIDE, SIDE), smoothing=2)
        return cls(cv2.cvtColor(patch, cv2.COLOR_BGR2GRAY), centre, step)

    def key_points(self) -> tuple[Floats, Floats]:
        """Their places in the frame, and their descriptors, of unit length."""
        points, descriptors = cv2.SIFT.create(_MOST_POINTS, contrastThreshold=0.02).detectAndCompute(self.grey, None)
        if not points:
            return np.zeros((0, 2)), np.zeros((0, 128), np.float32)
        return self._in_frame(cv2.KeyPoint.convert(points)), unit_rows(descriptors)

    def flow(self, places: Floats, later: "Outlook") -> tuple[Floats, NDArray[np.bool_]]:
        """Where these places are in the later outlook, and which of them flow back to where they were."""
        if not len(places):
            return places, np.zeros(0, np.bool_)
        start = ((places - self.centre) / self.step + (SIDE - 1) / 2).astype(np.float32)
        ahead, found, _ = cv2.calcOpticalFlowPyrLK(self.grey, later.grey, start, None, winSize=(11, 11))
        back, returned, _ = cv2.calcOpticalFlowPyrLK(later.grey, self.grey, ahead, None, winSize=(11, 11))
        return later._in_frame(ahead), (found & returned).ravel().astype(bool) & (
            np.hypot(*(back - start).T) < _ROUND_TRIP
        )

    def _in_frame(self, points: Floats) -> Floats:
        return (points - (SIDE - 1) / 2) * self.step + self.centre


class KeyPointStore:
    """Over its capacity it drops those least retained, by the forgetting curve exp(−age / (Γ · strength))."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self.descriptors: Floats = np.zeros((0, 128), np.float32)
        self.places: Floats = np.zeros((0, 2))
        self._ages, self._strengths = np.zeros(0), np.zeros(0)

    def update(self, recalled: NDArray[np.intp], descriptors: Floats, places: Floats) -> None:
        self._ages += 1
        self._ages[recalled] = 0
        self._strengths[recalled] += 1
        ages, strengths = (
            np.pad(self._ages, (0, len(places))),
            np.pad(self._strengths, (0, len(places)), constant_values=1),
        )
        kept = np.argsort(ages / (_PATIENCE * strengths), kind="stable")[: self._capacity]
        self.descriptors = np.concatenate([self.descriptors, descriptors])[kept]
        self.places, self._ages, self._strengths = (
            np.concatenate([self.places, places])[kept],
            ages[kept],
            strengths[kept],
        )
