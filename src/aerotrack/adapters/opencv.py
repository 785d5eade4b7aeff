"""A drop-in for OpenCV's trackers: replace `cv2.TrackerCSRT.create()` with `Tracker.create()`."""

from collections.abc import Iterable
from typing import Any, Self

from aerotrack.core.arrays import Image
from aerotrack.core.results import State
from aerotrack.trackers.registry import DEFAULT, create

_NO_SCORE = -1.0  # As OpenCV's trackers give it.


class Tracker:
    """One of aerotrack's trackers, with the methods of ``cv2.Tracker``.

    Parameters
    ----------
    name : str
        As `aerotrack.create` takes it.
    **settings
        That tracker's.

    Examples
    --------
    >>> tracker = Tracker.create()
    >>> tracker.init(frame, (412, 230, 48, 26))
    >>> ok, box = tracker.update(next_frame)
    """

    def __init__(self, name: str = DEFAULT, **settings: Any) -> None:
        self._tracker = create(name, **settings)
        self._confidence = _NO_SCORE

    @classmethod
    def create(cls, name: str = DEFAULT, **settings: Any) -> Self:
        """Make one, as OpenCV's classes do. It takes the same arguments as the class."""
        return cls(name, **settings)

    def init(self, image: Image, boundingBox: Iterable[float]) -> None:
        """Start afresh on a target.

        Parameters
        ----------
        image : ndarray
            Grey, BGR or BGRA, of integers or floats.
        boundingBox : (x, y, w, h)
            In pixels from 0.
        """
        self._confidence = self._tracker.init(image, boundingBox).confidence

    def update(self, image: Image) -> tuple[bool, tuple[int, int, int, int]]:
        """Find the target in the next frame.

        Parameters
        ----------
        image : ndarray
            Of the same size as the first.

        Returns
        -------
        ok : bool
            False while the target is lost. Keep calling: it may be found again.
        box : (x, y, w, h)
            In whole pixels, which OpenCV's drawing functions need. While the target is lost, it is a guess.
        """
        result = self._tracker.update(image)
        self._confidence = result.confidence
        x, y, w, h = map(round, result.box)
        return result.state != State.LOST, (x, y, max(w, 1), max(h, 1))

    def getTrackingScore(self) -> float:
        """Return the last confidence, from 0 to 1, or -1 before `init`."""
        return self._confidence
