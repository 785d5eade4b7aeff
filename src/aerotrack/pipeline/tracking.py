"""The loop over a source's frames."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any

from aerotrack.core.errors import InputError
from aerotrack.core.frames import Frame
from aerotrack.core.marks import Mark
from aerotrack.core.steps import Step
from aerotrack.core.threads import ahead
from aerotrack.io.outputs import PathLike
from aerotrack.io.sources.live import LiveSource
from aerotrack.io.sources.moments import When
from aerotrack.io.sources.opening import open_source
from aerotrack.io.sources.timeouts import GIVE_UP_SECONDS, TIMEOUT_SECONDS
from aerotrack.mot.marked import MarkedTargets, NewTracker
from aerotrack.pipeline.backwards import Earlier, Preparation, frames_between
from aerotrack.pipeline.deblurring import deblurred
from aerotrack.pipeline.plans import Plan, plan
from aerotrack.trackers.registry import DEFAULT, create, resolved

if TYPE_CHECKING:
    from aerotrack.trackers.base import Tracker


def run(planned: Plan, new_tracker: NewTracker, images: bool = True) -> Iterator[Step]:
    """Without `images`, frames that were tracked backwards are not decoded again, and their steps are blank."""
    earlier, source, end = Earlier(), planned.source, planned.end
    prepared: Preparation = deblurred if planned.deblur else iter
    if isinstance(source, LiveSource):
        frames: Iterable[Frame] = prepared(frame for frame in source if not planned.start.is_after(frame))
        marks = planned.marks
    else:
        start = int(planned.start.value)
        marks = _from_latest_before(planned.marks, start)
        if planned.both_ways:
            earlier.track(source, planned.marks, start, MarkedTargets(new_tracker, planned.independent), prepared)
        before = frames_between(source, start, marks[0].frame, blank=not images)
        after = prepared(source.forwards(marks[0].frame))
        frames = ahead(chain(prepared(before) if images else before, after))
    waiting, group, count, last = deque(marks), MarkedTargets(new_tracker, planned.independent), 0, None
    for last in frames:
        if end and end.is_before(last):
            waiting.clear()
            break
        due = []
        while waiting and waiting[0].frame <= last.number:
            due.append(waiting.popleft())
        step = group.step(last, due)
        if not planned.start.is_after(last):
            count += 1
            yield earlier.added_to(step)
        if end and not end.is_time and last.number >= end.value:  # A live source need not give more.
            return
    if waiting:
        known = f": the last is {last.number}" if last else ""
        raise InputError(f"The source has no frame {waiting[0].frame}{known}.")
    if not count:
        raise InputError(f"There is no frame from {planned.start} to {end or 'the end'}.")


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
    return run(planned, new_tracker)


def follow(frames: Iterable[Frame], box: Iterable[float], tracker: "Tracker") -> Iterator[Step]:
    """One target, from the first of any frames."""
    group = MarkedTargets(lambda: tracker)
    for count, frame in enumerate(frames):
        yield group.step(frame, [] if count else [Mark(frame.number, 1, box)])


def _from_latest_before(marks: list[Mark], start: int) -> list[Mark]:
    """A target marked before the start is tracked up to it, from its last box before."""
    latest = {mark.id: mark.frame for mark in marks if mark.frame <= start and not mark.absent}
    return [mark for mark in marks if mark.frame >= latest.get(mark.id, 0)]
