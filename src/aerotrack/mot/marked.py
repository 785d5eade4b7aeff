"""Several targets in the same frames. They share the frame's work, and no two hold one object."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from aerotrack.core.boxes import Box, overlap
from aerotrack.core.errors import InputError
from aerotrack.core.frames import Frame
from aerotrack.core.marks import Mark
from aerotrack.core.results import Result, State
from aerotrack.core.steps import Step, Target
from aerotrack.imaging.picture import SAME_OBJECT, Picture

if TYPE_CHECKING:
    from aerotrack.trackers.base import Tracker

NewTracker = Callable[[], "Tracker"]

_STRENGTH_SECONDS = 0.3
_MARKED_TOGETHER = 0.3  # Boxes that a user drew with this overlap are meant to overlap.


@dataclass(eq=False)
class _Member:
    id: int
    label: str
    tracker: "Tracker"
    result: Result
    absent: bool = False
    strength: float = 1.0
    """Its recent confidence. Where two meet, the weaker gives way."""
    companions: set[int] = field(default_factory=set)


class MarkedTargets:
    def __init__(self, new_tracker: NewTracker, independent: bool = False) -> None:
        """If `independent`, every box starts a new tracker, and no target gives way to another."""
        self._new_tracker, self._independent = new_tracker, independent
        self._members: dict[int, _Member] = {}
        self._last: tuple[int, float] | None = None

    def step(self, frame: Frame, marks: Iterable[Mark] = ()) -> Step:
        """Frames may come forwards or backwards."""
        number, time = self._last or (frame.number, frame.time)
        self._last = frame.number, frame.time
        try:
            picture = Picture(frame.image, abs(frame.time - time) or None, frame.pose)
            done = [self._apply(mark, picture) for mark in marks]
            self._note_companions(done)
            marked = {member.id for member in done}
            for member in sorted(self._members.values(), key=lambda member: -member.strength):
                if not (member.absent or member.id in marked):
                    self._follow(member, picture, [] if self._independent else done)
                    done.append(member)
        except InputError as error:
            raise InputError(f"Frame {frame.number}: {error}") from None
        targets = [Target(key, member.label, member.result) for key, member in sorted(self._members.items())]
        return Step(frame, targets, max(frame.number - number - 1, 0))

    def _apply(self, mark: Mark, picture: Picture) -> _Member:
        member = self._members.get(mark.id)
        if member and mark.absent:
            member.absent, member.result = True, Result(member.result.box, 0.0, State.LOST)
            return member
        box = mark.box
        if box is None:
            from aerotrack.imaging.click import box_at

            box = box_at(picture, mark.point)
        if self._independent:  # So that nothing depends on the frame before, not even its time.
            member, picture = None, Picture(picture.pixels, pose=picture.pose)
        tracker = member.tracker if member else self._new_tracker()
        start = tracker.correct if member else tracker.init
        self._members[mark.id] = _Member(mark.id, mark.label, tracker, start(picture, box))
        return self._members[mark.id]

    def _note_companions(self, marked: list[_Member]) -> None:
        others = [member for member in self._members.values() if member.result.state != State.LOST]
        for member in marked if others else ():
            overlaps = overlap([other.result.box for other in others], member.result.box)
            for other, shared in zip(others, overlaps, strict=True):
                if shared > _MARKED_TOGETHER and other in marked:
                    member.companions.add(other.id)

    def _follow(self, member: _Member, picture: Picture, done: list[_Member]) -> None:
        claimed: list[Box] = [
            o.result.box for o in done if o.result.state != State.LOST and o.id not in member.companions
        ]
        picture.claimed = claimed
        member.result = result = member.tracker.update(picture)
        if claimed and overlap(claimed, result.box).max() > SAME_OBJECT:
            member.result = replace(result, confidence=0.0, state=State.LOST, mask=None)
        member.strength -= math.expm1(-picture.elapsed / _STRENGTH_SECONDS) * (
            member.result.confidence - member.strength
        )
