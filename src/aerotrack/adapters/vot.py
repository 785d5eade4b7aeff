"""A tracker for the VOT toolkit's `python` protocol: `command = aerotrack.adapters.vot:Tracker`."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np

from aerotrack.core.results import Result
from aerotrack.io.sources.folder import read_image
from aerotrack.trackers.registry import DEFAULT, create

Status = tuple[tuple[float, ...], dict[str, float]]


class Tracker:
    """`arg_tracker` in trackers.ini names the tracker, and any other `arg_` is one of its settings."""

    def __init__(self, tracker: str = DEFAULT, **settings: Any) -> None:
        self._tracker = create(tracker, **settings)

    def init(self, frame: str, new: tuple[Any, dict[str, Any]]) -> Status:
        return _status(self._tracker.init(read_image(Path(frame)), _bounds(new[0])))

    def update(self, frame: str) -> Status:
        return _status(self._tracker.update(read_image(Path(frame))))


def _bounds(region: Any) -> tuple[float, ...]:
    """Of a rectangle, a polygon's points or a mask."""
    if isinstance(region, tuple):
        return region
    if isinstance(region, list):
        return *np.min(region, axis=0), *np.ptp(region, axis=0)
    return cv2.boundingRect(np.uint8(region > 0))


def _status(result: Result) -> Status:
    return tuple(result.box), {"confidence": result.confidence}
