"""Keeps two things from a follower: boxes too small or thin to model, and frames that repeat the last."""

from collections.abc import Callable
from dataclasses import replace

from aerotrack.core.boxes import Box
from aerotrack.core.results import Result, State
from aerotrack.imaging.picture import Picture
from aerotrack.trackers.target_tracker import TargetTracker

_SMALLEST_SIDE, _LONGEST_ASPECT = 6.0, 8


class Guarded:
    """A small or thin target is followed together with its surroundings. A repeated frame keeps its result."""

    def __init__(self, picture: Picture, box: Box, start: Callable[[Picture, Box], TargetTracker]) -> None:
        self._skipped = 0.0
        self._inner = start(picture, self._take(picture, box))

    def correct(self, picture: Picture, box: Box) -> None:
        self._inner.correct(picture, self._take(picture, box))

    def update(self, picture: Picture) -> Result:
        if self._last.state != State.LOST and picture.glimpse(self._last.box).tobytes() == self._glimpse:
            self._skipped = min(self._skipped + picture.elapsed, 0.5)
            return self._last
        result = self._inner.update(picture.later(self._skipped))
        if self._share != (1, 1):
            size = result.box.w * self._share[0], result.box.h * self._share[1]
            result = replace(result, box=Box.around(result.box.centre, size))
        self._keep(picture, result)
        return self._last

    def _take(self, picture: Picture, box: Box) -> Box:
        least = max(_SMALLEST_SIDE, max(box.size) / _LONGEST_ASPECT)
        followed = Box.around(box.centre, (max(box.w, least), max(box.h, least)))
        self._share = max(box.w / followed.w, 1e-6), max(box.h / followed.h, 1e-6)
        self._keep(picture, Result(box, 1.0, State.TRACKING))
        return followed

    def _keep(self, picture: Picture, result: Result) -> None:
        self._last, self._glimpse, self._skipped = result, picture.glimpse(result.box).tobytes(), 0.0
