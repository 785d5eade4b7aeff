"""Targets that come from detections, in a run over a source."""

from collections.abc import Callable
from typing import Any

from aerotrack.core.frames import Frame
from aerotrack.core.steps import Target
from aerotrack.imaging.picture import Picture
from aerotrack.mot.scanner import Scanner


class DetectedTargets:
    """A `MultiTracker` that links the user's detections for each frame or, without any, those of the scanner's own."""

    def __init__(self, scanner: Scanner, detections_in: Callable[[Frame], Any] | None = None) -> None:
        self._scanner = scanner
        self._detections_in = detections_in

    def update(self, frame: Frame, picture: Picture) -> list[Target]:
        return self._scanner.update(picture, self._detections_in(frame) if self._detections_in else None)
