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
from aerotrack.trackers.crashes import naming_crashes
from aerotrack.trackers.signatures import TrackerSignature
from aerotrack.trackers.target_tracker import TargetTracker


class ForeignTracker(Tracker):
    """Wraps any class with `init(frame, box)` and `update(frame)`. Each `init` makes a new instance."""

    settings_class = Settings
    foreign = True
    guarded = False

    def __init__(self, name: str, factory: Callable[..., Any], settings: dict[str, Any]) -> None:
        super().__init__()
        self.name = name
        self.settings = TrackerSignature(factory).arguments(settings)
        self._factory = factory
        # One is made at once, so that a wrong class or setting is refused before any frame. The first `init` uses it.
        instance = self._new_instance()
        if not (hasattr(instance, "init") and hasattr(instance, "update")):
            raise InputError(f"{name} needs the methods init(frame, box) and update(frame).")
        self._unused = [instance]

    def _start(self, picture: Picture, box: Box) -> TargetTracker:
        return ForeignLoop(self.name, picture, box, self._started_instance)

    def _new_instance(self) -> Any:
        with naming_crashes(self.name, "to be created"):
            return self._factory(**self.settings)

    def _started_instance(self, picture: Picture, box: Box) -> Any:
        instance = self._unused.pop() if self._unused else self._new_instance()
        with naming_crashes(self.name, "in init"):
            instance.init(picture.pixels, box)
        return instance


def users_subclass(name: str, kind: type[Tracker], settings: dict[str, Any]) -> Tracker:
    """Make a tracker that a user derived from one of ours. Its crashes are named as a foreign one's are."""
    with naming_crashes(name, "to be created"):
        tracker = kind(**settings)
    for method in ("init", "update", "correct"):
        setattr(tracker, method, naming_crashes(name, f"in {method}")(getattr(tracker, method)))
    return tracker


class ForeignLoop:
    """Takes a Result, a box or OpenCV's (found, box) from `update`. No usable box means lost."""

    def __init__(self, name: str, picture: Picture, box: Box, start: Callable[[Picture, Box], Any]) -> None:
        self._name = name
        self._start = start
        self.correct(picture, box)

    def correct(self, picture: Picture, box: Box) -> None:
        """Start a new instance on this box, since such trackers have no way to take a correction."""
        self._inner = self._start(picture, box)
        self._last_box = box

    def update(self, picture: Picture) -> Result:
        with naming_crashes(self._name, "in update"):
            answer = self._inner.update(picture.pixels)
        try:
            return self._as_result(answer)
        except (TypeError, ValueError) as error:
            raise InputError(f"update must return a Result, a box or (found, box), not {answer!r}.") from error

    def _as_result(self, answer: Any) -> Result:
        found, values = _found_and_box(answer)
        box = _usable_box(values)
        if box is None:
            return Result(self._last_box, 0.0, State.LOST)
        self._last_box = box
        if isinstance(answer, Result):
            return replace(answer, box=box, confidence=float(answer.confidence), state=State(answer.state))
        if found:
            return Result(box, 1.0, State.TRACKING)
        return Result(box, 0.0, State.LOST)


def _found_and_box(answer: Any) -> tuple[Any, Any]:
    """Put any kind of answer in OpenCV's form."""
    if isinstance(answer, Result):
        return answer.state != State.LOST, answer.box
    if answer is not None and len(answer) == 2:
        found, values = answer
        return found, values
    return True, answer


def _usable_box(values: Any) -> Box | None:
    """Return the values as a box, or None unless they are finite and have an area."""
    if values is None:
        return None
    box = Box(*map(float, values))
    if not all(map(math.isfinite, box)) or min(box.size) <= 0:
        return None
    return box
