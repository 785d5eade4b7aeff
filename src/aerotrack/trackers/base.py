"""What every tracker shares: its interface and its checks."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, ClassVar, Protocol

from aerotrack.core.arrays import Image
from aerotrack.core.boxes import Box, checked_box
from aerotrack.core.errors import InputError
from aerotrack.core.results import Result, State
from aerotrack.core.settings import Settings, build_settings
from aerotrack.imaging.picture import Picture


class TargetTracker(Protocol):
    """All that a tracker knows about one target. Each `init` makes a new one."""

    def update(self, picture: Picture) -> Result: ...

    def correct(self, picture: Picture, box: Box) -> None: ...


class Tracker(ABC):
    """Follows one target. Get one from `aerotrack.create`; use it from one thread at a time."""

    name: str
    settings_class: ClassVar[type[Settings]]
    foreign: ClassVar[bool] = False
    """Whether it runs code from elsewhere, which might change the frames that it is given."""
    explaining = False
    """Whether results carry their `insight`."""

    def __init__(self, **settings: Any) -> None:
        self.settings: Any = build_settings(self.settings_class, settings)
        self._target_tracker: TargetTracker | None = None

    def init(self, frame: Image | Picture, box: Iterable[float]) -> Result:
        """Start afresh on the target at (x, y, width, height), in pixels from 0."""
        picture = frame if isinstance(frame, Picture) else Picture(frame)
        first = checked_box(box, picture.size)
        picture.expose_for(first)
        self._target_tracker = self._start(picture, first)
        self._box, self._frame_size = first, picture.size
        return Result(first, 1.0, State.TRACKING)

    def update(self, frame: Image | Picture, elapsed: float | None = None) -> Result:
        """Find the target in the next frame, `elapsed` seconds after the last."""
        if self._target_tracker is None:
            raise InputError("Call init(frame, box) before update(frame).")
        picture = self._next_picture(frame, elapsed)
        picture.expose_for(self._box)
        result = self._target_tracker.update(picture)
        self._box = result.box
        if result.insight is None or self.explaining:
            return result
        return Result(result.box, result.confidence, result.state, result.diagnostics, result.mask)

    def correct(self, frame: Image | Picture, box: Iterable[float]) -> Result:
        """Take a box from a person or a detector, and keep what was learnt. Call it after `update`, or in its place."""
        if self._target_tracker is None:
            return self.init(frame, box)
        picture = self._next_picture(frame, None)
        self._box = checked_box(box, picture.size)
        picture.expose_for(self._box)
        self._target_tracker.correct(picture, self._box)
        return Result(self._box, 1.0, State.TRACKING)

    def _next_picture(self, frame: Image | Picture, elapsed: float | None) -> Picture:
        picture = frame if isinstance(frame, Picture) else Picture(frame, elapsed)
        if picture.size != self._frame_size:
            before, now = ("{}x{}".format(*size) for size in (self._frame_size, picture.size))
            raise InputError(f"The frame size changed from {before} to {now}. Start again at the new size.")
        return picture

    @abstractmethod
    def _start(self, picture: Picture, box: Box) -> TargetTracker: ...
