"""Targets that a user has marked, each with a tracker of its own. No two hold one object."""

import math
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from aerotrack.core.boxes import overlap
from aerotrack.core.frames import Frame
from aerotrack.core.marks import Mark
from aerotrack.core.results import Result, State, absent_from
from aerotrack.core.steps import Target
from aerotrack.imaging.picture import SAME_OBJECT, Picture
from aerotrack.trackers.base import Tracker

NewTracker = Callable[[], Tracker]

# A track's strength is its confidence, averaged over about this many seconds.
_STRENGTH_SECONDS = 0.3
# Boxes that a user drew in one frame with more than this overlap are meant to overlap.
_MARKED_TOGETHER = 0.3


@dataclass(eq=False)
class _Track:
    id: int
    label: str
    tracker: Tracker
    result: Result
    strength: float = 1.0
    """Where two tracks meet, the weaker gives way."""
    companions: set[int] = field(default_factory=set)
    """The ids of the tracks that it may overlap."""


class MarkedTargets:
    """A `MultiTracker` that starts, corrects and pauses its tracks as the marks say.

    The marks are in the order in which their frames come, which is falling if `backwards`. If `independent`, every
    box starts a new tracker, and no target gives way to another.
    """

    def __init__(
        self, new_tracker: NewTracker, marks: Iterable[Mark], independent: bool = False, backwards: bool = False
    ) -> None:
        self._new_tracker = new_tracker
        self._independent = independent
        self._backwards = backwards
        self._tracks: dict[int, _Track] = {}
        self.waiting = deque(marks)
        """The marks whose frames have not come yet."""

    def update(self, frame: Frame, picture: Picture) -> list[Target]:
        placed = []
        while self.waiting and self._is_due(self.waiting[0], frame):
            placed.append(self._apply(self.waiting.popleft(), picture))
        _note_companions(placed)
        marked = {track.id for track in placed}
        for track in sorted(self._tracks.values(), key=lambda track: -track.strength):
            if not (track.result.absent or track.id in marked):
                self._follow(track, picture, [] if self._independent else placed)
                placed.append(track)
        return [Target(key, track.label, track.result) for key, track in sorted(self._tracks.items())]

    def _is_due(self, mark: Mark, frame: Frame) -> bool:
        """Its own frame may have been skipped, as a live source's first ones are."""
        return mark.frame >= frame.number if self._backwards else mark.frame <= frame.number

    def _apply(self, mark: Mark, picture: Picture) -> _Track:
        track = self._tracks.get(mark.id)
        if track and mark.absent:
            track.result = absent_from(track.result.box)
            return track
        box = mark.box
        if box is None:
            from aerotrack.imaging.click import box_at

            box = box_at(picture, mark.point)
        if track and not self._independent:
            track.result = track.tracker.correct(picture, box)
            track.strength = 1.0
            return track
        if self._independent:  # So that nothing depends on the frame before, not even its time.
            picture = Picture(picture.pixels, pose=picture.pose)
        tracker = self._new_tracker()
        self._tracks[mark.id] = _Track(mark.id, mark.label, tracker, tracker.init(picture, box))
        return self._tracks[mark.id]

    def _follow(self, track: _Track, picture: Picture, stronger: list[_Track]) -> None:
        rivals = (other for other in stronger if other.id not in track.companions)
        picture.claimed = [other.result.box for other in rivals if other.result.state != State.LOST]
        result = track.tracker.update(picture)
        if picture.claimed and overlap(picture.claimed, result.box).max() > SAME_OBJECT:
            result = replace(result, confidence=0.0, state=State.LOST, mask=None)
        track.result = result
        rate = -math.expm1(-picture.elapsed / _STRENGTH_SECONDS)
        track.strength += rate * (result.confidence - track.strength)


def _note_companions(marked: list[_Track]) -> None:
    """Among the tracks that were given a box in one frame."""
    boxed = [track for track in marked if not track.result.absent]
    boxes = [track.result.box for track in boxed]
    for track in boxed if len(boxed) > 1 else ():
        overlaps = overlap(boxes, track.result.box)
        track.companions |= {
            other.id for other, shared in zip(boxed, overlaps, strict=True) if shared > _MARKED_TOGETHER
        }
