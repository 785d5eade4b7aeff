"""A drop-in for OpenCV's trackers: replace `cv2.TrackerCSRT.create()` with `Tracker.create()`."""

from collections.abc import Iterable
from typing import Any, Self

from aerotrack.core.arrays import Image
from aerotrack.core.results import State
from aerotrack.trackers.registry import DEFAULT, create


class Tracker:
    def __init__(self, name: str = DEFAULT, **settings: Any) -> None:
        self._tracker, self._confidence = create(name, **settings), -1.0

    @classmethod
    def create(cls, name: str = DEFAULT, **settings: Any) -> Self:
        return cls(name, **settings)

    def init(self, image: Image, boundingBox: Iterable[float]) -> None:
        self._confidence = self._tracker.init(image, boundingBox).confidence

    def update(self, image: Image) -> tuple[bool, tuple[int, int, int, int]]:
        """Whole pixels, which OpenCV's drawing functions need. When the first value is False, the box is a guess."""
        result = self._tracker.update(image)
        self._confidence, (x, y, w, h) = result.confidence, map(round, result.box)
        return result.state != State.LOST, (x, y, max(w, 1), max(h, 1))

    def getTrackingScore(self) -> float:
        return self._confidence
