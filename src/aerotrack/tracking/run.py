"""The loop over a source's frames."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from aerotrack.defaults import GIVE_UP_SECONDS, TIMEOUT_SECONDS
from aerotrack.errors import InputError
from aerotrack.media.live import LiveSource
from aerotrack.media.moments import Moment, When, parse_moment
from aerotrack.media.opening import open_source
from aerotrack.media.source import Frame, Recording
from aerotrack.outputs import PathLike
from aerotrack.threads import ahead
from aerotrack.trackers.registry import DEFAULT, create, resolved
from aerotrack.tracking.backwards import Earlier, Preparation, frames_between
from aerotrack.tracking.deblurring import deblurred
from aerotrack.tracking.group import Group, NewTracker
from aerotrack.tracking.mark_files import read_marks
from aerotrack.tracking.marks import Mark, checked_marks, first_marks
from aerotrack.tracking.steps import Step

if TYPE_CHECKING:
    from aerotrack.trackers.base import Tracker


@dataclass(frozen=True)
class Plan:
    """What to follow, and over which frames."""

    source: Recording | LiveSource
    marks: list[Mark]
    start: Moment
    end: Moment | None = None
    both_ways: bool = False
    deblur: bool = False
    independent: bool = False

    @property
    def length(self) -> int | None:
        """The number of steps, where it is known beforehand."""
        if self.source.length is None or self.start.is_time or (self.end and self.end.is_time):
            return None
        return int(min(self.source.length, self.end.value + 1 if self.end else self.source.length) - self.start.value)

    def steps(self, new_tracker: NewTracker, images: bool = True) -> Iterator[Step]:
        """Without `images`, frames that were tracked backwards are not decoded again, and their steps are blank."""
        earlier = Earlier()
        prepared: Preparation = deblurred if self.deblur else iter
        if isinstance(self.source, LiveSource):
            frames: Iterable[Frame] = prepared(frame for frame in self.source if not self.start.is_after(frame))
            marks = self.marks
        else:
            start = int(self.start.value)
            marks = _from_latest_before(self.marks, start)
            if self.both_ways:
                earlier.track(self.source, self.marks, start, Group(new_tracker, self.independent), prepared)
            before = frames_between(self.source, start, marks[0].frame, blank=not images)
            after = prepared(self.source.forwards(marks[0].frame))
            frames = ahead(chain(prepared(before) if images else before, after))
        waiting, group, count, last = deque(marks), Group(new_tracker, self.independent), 0, None
        for last in frames:
            if self.end and self.end.is_before(last):
                waiting.clear()
                break
            due = []
            while waiting and waiting[0].frame <= last.number:
                due.append(waiting.popleft())
            step = group.step(last, due)
            if not self.start.is_after(last):
                count += 1
                yield earlier.added_to(step)
            if self.end and not self.end.is_time and last.number >= self.end.value:  # A live source need not give more.
                return
        if waiting:
            known = f": the last is {last.number}" if last else ""
            raise InputError(f"The source has no frame {waiting[0].frame}{known}.")
        if not count:
            raise InputError(f"There is no frame from {self.start} to {self.end or 'the end'}.")


def plan(
    source: Recording | LiveSource,
    box: Any = None,
    point: Any = None,
    label: str | Sequence[str] = "",
    targets: PathLike | Iterable[Mark] | None = None,
    start: When | None = None,
    end: When | None = None,
    at: When | None = None,
    both_ways: bool = False,
    deblur: bool = False,
    independent: bool = False,
) -> Plan:
    first, last, marked = (None if when is None else parse_moment(when) for when in (start, end, at))
    if targets is not None and (box is not None or point is not None or label or marked):
        raise InputError(
            "A file of targets holds its own boxes, frames and labels. Leave out the other options for them."
        )
    if isinstance(source, LiveSource):
        if both_ways or marked:
            raise InputError("--both-ways and --at need a file. On a live source, the box is for the first frame.")
        frame = 0
    else:
        first = first and Moment(first.number_in(source), is_time=False)
        frame = (marked or first or Moment(0, is_time=False)).number_in(source)
    if targets is None:
        marks = checked_marks(first_marks(frame, box, point, label))
    else:
        marks = checked_marks(read_marks(Path(targets)) if isinstance(targets, str | Path) else targets)  # type: ignore[arg-type]
    if both_ways:  # Without --at, --start is where the box is.
        first = first if first and (marked or targets is not None) else Moment(0, is_time=False)
    elif not isinstance(source, LiveSource):
        first = Moment(max(first.value if first else 0, marks[0].frame), is_time=False)
    return Plan(source, marks, first or Moment(0, is_time=False), last, both_ways, deblur, independent)


def track(
    source: PathLike | int,
    box: Any = None,
    tracker: str = DEFAULT,
    *,
    point: Any = None,
    label: str | Sequence[str] = "",
    targets: PathLike | Iterable[Mark] | None = None,
    start: When | None = None,
    end: When | None = None,
    at: When | None = None,
    both_ways: bool = False,
    deblur: bool = False,
    independent: bool = False,
    fps: float | None = None,
    timeout: float = TIMEOUT_SECONDS,
    give_up: float = GIVE_UP_SECONDS,
    **settings: Any,
) -> Iterator[Step]:
    """Follow targets through a video, a folder of frames, a stream or a camera. Options are as on the command line."""
    planned = plan(
        open_source(source, fps, timeout, give_up),
        box,
        point,
        label,
        targets,
        start,
        end,
        at,
        both_ways,
        deblur,
        independent,
    )
    new_tracker = partial(create, resolved(tracker), **settings)
    new_tracker()  # So that a bad name or setting is refused here, and compiling is over before the first frame.
    return planned.steps(new_tracker)


def follow(frames: Iterable[Frame], box: Iterable[float], tracker: "Tracker") -> Iterator[Step]:
    """One target, from the first of any frames."""
    group = Group(lambda: tracker)
    for count, frame in enumerate(frames):
        yield group.step(frame, [] if count else [Mark(frame.number, 1, box)])


def _from_latest_before(marks: list[Mark], start: int) -> list[Mark]:
    """A target marked before the start is tracked up to it, from its last box before."""
    latest = {mark.id: mark.frame for mark in marks if mark.frame <= start and not mark.absent}
    return [mark for mark in marks if mark.frame >= latest.get(mark.id, 0)]
