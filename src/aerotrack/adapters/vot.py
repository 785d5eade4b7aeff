"""A tracker for the VOT toolkit's `python` protocol: `command = aerotrack.adapters.vot:Tracker`."""

import sys
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from aerotrack.core.results import Result
from aerotrack.io.sources.folder import read_image
from aerotrack.trackers.registry import DEFAULT, create

Status = tuple[tuple[float, ...], dict[str, float]]


class Tracker:
    """One of aerotrack's trackers, for the VOT toolkit.

    Parameters
    ----------
    tracker : str
        As `aerotrack.create` takes it. In trackers.ini it is ``arg_tracker``.
    **settings
        That tracker's. In trackers.ini each has ``arg_`` before its name.
    """

    def __init__(self, tracker: str = DEFAULT, **settings: Any) -> None:
        sys.path.append(str(Path.cwd()))  # For module:Class in the workspace, as the command finds it.
        self._tracker = create(tracker, **settings)

    def init(self, frame: str, new: tuple[Any, dict[str, Any]]) -> Status:
        """Start afresh, on an image's path and a region with its properties. Return the box and its confidence."""
        return _status(self._tracker.init(read_image(Path(frame)), _bounds(new[0])))

    def update(self, frame: str) -> Status:
        """Return the box and its confidence in the next image, given by its path."""
        return _status(self._tracker.update(read_image(Path(frame))))


def _bounds(region: Any) -> tuple[float, ...]:
    """Return the box round a rectangle, a polygon's points or a mask."""
    if isinstance(region, tuple):
        return region
    if isinstance(region, list):
        return *np.min(region, axis=0), *np.ptp(region, axis=0)
    return cv2.boundingRect(np.uint8(region > 0))


def _status(result: Result) -> Status:
    return tuple(result.box), {"confidence": result.confidence}
