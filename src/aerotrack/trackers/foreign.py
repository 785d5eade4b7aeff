"""Trackers written elsewhere, behind aerotrack's interface."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from aerotrack.core.boxes import Box
from aerotrack.core.errors import InputError
from aerotrack.core.results import Result, State
from aerotrack.core.settings import Settings
from aerotrack.imaging.picture import Picture
from aerotrack.trackers.base import Tracker
from aerotrack.trackers.target_tracker import TargetTracker


class ForeignTracker(Tracker):
    """Wraps any class with `init(frame, box)` and `update(frame)`. Each `init` makes a new instance."""

    settings_class = Settings
    foreign = True
    guarded = False

    def __init__(self, name: str, factory: Callable[..., Any], settings: dict[str, Any]) -> None:
        super().__init__()
        self.name, self.settings, self._factory = name, settings, factory
        try:
            sample = factory(**settings)
        except TypeError as error:
            raise InputError(f"Cannot create {name} with the settings {settings}: {error}.") from error
        if not (hasattr(sample, "init") and hasattr(sample, "update")):
            raise InputError(f"{name} needs the methods init(frame, box) and update(frame).")
        self._unused = [sample]

    def _start(self, picture: Picture, box: Box) -> TargetTracker:
        return ForeignLoop(picture, box, self._started)

    def _started(self, picture: Picture, box: Box) -> Any:
        inner = self._unused.pop() if self._unused else self._factory(**self.settings)
        inner.init(picture.pixels, box)
        return inner


class ForeignLoop:
    """Takes a Result, a box or OpenCV's (found, box) from `update`. No usable box means lost."""

    def __init__(self, picture: Picture, box: Box, start: Callable[[Picture, Box], Any]) -> None:
        self._start = start
        self.correct(picture, box)

    def correct(self, picture: Picture, box: Box) -> None:
        self._inner, self._box = self._start(picture, box), box

    def update(self, picture: Picture) -> Result:
        answer = self._inner.update(picture.pixels)
        try:
            return self._understood(answer)
        except (TypeError, ValueError) as error:
            raise InputError(f"update must return a Result, a box or (found, box), not {answer!r}.") from error

    def _understood(self, answer: Any) -> Result:
        if isinstance(answer, Result):
            found, values = answer.state != State.LOST, answer.box
        else:
            found, values = answer if answer is not None and len(answer) == 2 else (True, answer)
        box = None if values is None else Box(*map(float, values))
        if box is None or not all(map(math.isfinite, box)) or min(box.size) <= 0:
            return Result(self._box, 0.0, State.LOST)
        self._box = box
        if isinstance(answer, Result):
            return replace(answer, box=box, confidence=float(answer.confidence), state=State(answer.state))
        return Result(box, 1.0, State.TRACKING) if found else Result(box, 0.0, State.LOST)
