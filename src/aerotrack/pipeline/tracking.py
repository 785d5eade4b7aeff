"""`track`: following the targets that a user has marked."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

from aerotrack.core.classes import ClassNumbers
from aerotrack.core.errors import InputError
from aerotrack.core.frames import Frame
from aerotrack.core.marks import Mark
from aerotrack.core.steps import Step
from aerotrack.core.tracks import Tracks
from aerotrack.io.outputs import PathLike
from aerotrack.io.sources.live import LiveSource
from aerotrack.io.sources.moments import Moment, When
from aerotrack.io.sources.opening import open_source
from aerotrack.io.sources.timeouts import GIVE_UP_SECONDS, TIMEOUT_SECONDS
from aerotrack.mot.marked import MarkedTargets, NewTracker
from aerotrack.pipeline.backwards import frames_before, track_backwards, with_earlier
from aerotrack.pipeline.hindsight import Hindsight
from aerotrack.pipeline.loop import run
from aerotrack.pipeline.plans import Plan, plan
from aerotrack.pipeline.spans import Span, no_frames
from aerotrack.trackers.base import Tracker
from aerotrack.trackers.registry import DEFAULT, create, resolved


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
    hindsight: bool = False,
    deblur: bool = False,
    independent: bool = False,
    fps: float | None = None,
    timeout: float = TIMEOUT_SECONDS,
    give_up: float = GIVE_UP_SECONDS,
    **settings: Any,
) -> Iterator[Step]:
    """Follow targets through a video, a folder of frames, a stream or a camera.

    Parameters
    ----------
    source : path, str or int
        A video file, a folder of images, a TIFF of many pages, a stream's address, or a camera's number.
    box : (x, y, w, h) or a list of them, optional
        Each target's top-left corner, width and height, in pixels from 0. Ids count from 1.
    tracker : str
        A name from ``aerotrack list``, or ``module:Class`` for your own.
    point : (x, y) or a list of them, optional
        A point on each further target, whose box is then found.
    label : str or list of str
        One class for all targets, or one for each.
    targets : path or list of Mark, optional
        In place of `box`, `point`, `label` and `at`: boxes, corrections and absences, on any frames.
    start, end : int or str, optional
        The first and the last frame to yield, each as a number or as a time such as ``"12.5s"`` or ``"1:02.5"``.
    at : int or str, optional
        The frame that the boxes are on, if that is not `start`.
    both_ways : bool
        Also track backwards from each first box. Without `at` or `targets`, `start` then says only where the box is.
    hindsight : bool
        For a file: track it in both directions, and revise the boxes and states by the whole of it. That takes about
        twice as long, and nothing is yielded until it is done.
    deblur : bool
        Undo the blur of the camera's own motion first.
    independent : bool
        Start a new tracker at every box, and let targets overlap.
    fps : float, optional
        The rate of frames that have no times of their own: a folder, a TIFF's pages, or a raw stream such as ``.h264``.
        Without it, images are taken at 30, and a raw stream at the rate that it states, or at 25.
    timeout : float
        Seconds for which a stream may be quiet before it is opened again.
    give_up : float
        Seconds without a live frame, after which the run fails.
    **settings
        The tracker's, by the names that ``aerotrack list NAME`` shows.

    Returns
    -------
    iterator of Step
        One for each frame, in order. The work is done as they are taken.

    Raises
    ------
    AerotrackError
        At once for an option that is not usable, and while iterating for a fault in a frame or a box.

    Examples
    --------
    >>> for step in aerotrack.track("flight.mp4", (412, 230, 48, 26), start="12s"):
    ...     print(step.frame, step.result.box, step.result.state)
    """
    frames = open_source(source, fps, timeout, give_up)
    planned = plan(frames, box, point, label, targets, start, end, at, both_ways, deblur, independent, hindsight)
    new_tracker = partial(create, resolved(tracker), **settings)
    new_tracker()  # So that a bad name or setting is refused here, and compiling is over before the first frame.
    return carry_out(planned, new_tracker)


def carry_out(
    planned: Plan, new_tracker: NewTracker, images: bool = True, on_frame: Callable[[], None] = lambda: None
) -> Iterator[Step]:
    """Yield a plan's steps. Without `images`, those that were tracked earlier are blank, and not decoded again.

    With hindsight, the steps come only at the end, and `on_frame` is called for every frame of each pass before that.
    """
    if isinstance(planned.source, LiveSource):
        span = Span(planned.source, planned.start, planned.end, planned.deblur)
        tracker = MarkedTargets(new_tracker, planned.marks, planned.independent)
        steps = run(span.frames(), tracker)
    else:
        marks = _from_latest_before(planned.marks, int(planned.start.value))
        span = Span(planned.source, Moment(marks[0].frame, is_time=False), planned.end, planned.deblur)
        tracker = MarkedTargets(new_tracker, marks, planned.independent)
        hindsight = Hindsight(planned, new_tracker, on_frame) if planned.hindsight else None
        earlier = track_backwards(planned, new_tracker, hindsight) if planned.both_ways else Tracks()
        if hindsight:
            later = hindsight.tracks(span.frames(), tracker)
            stop = max(marks[0].frame, int(later["frame"].max(initial=-1)) + 1)
            steps = with_earlier(_replayed(frames_before(stop, planned, planned.source, images), hindsight), later)
        else:
            steps = run(chain(frames_before(marks[0].frame, planned, planned.source, images), span.frames()), tracker)
        steps = with_earlier(steps, earlier)

    last_frame = None
    any_yielded = False
    for step in steps:
        last_frame = step.frame
        if not planned.start.is_after(step.source_frame):
            any_yielded = True
            yield step
    if tracker.waiting and not span.reached_its_end:
        known = "" if last_frame is None else f": the last is {last_frame}"
        raise InputError(f"The source has no frame {tracker.waiting[0].frame}{known}.")
    if not any_yielded:
        raise no_frames(planned.start, planned.end)


def follow(frames: Iterable[Frame], box: Iterable[float], tracker: Tracker) -> Iterator[Step]:
    """Follow one target, from the first of any frames."""
    return run(frames, MarkedTargets(lambda: tracker, [Mark(0, 1, box)]))


def _replayed(frames: Iterable[Frame], hindsight: Hindsight) -> Iterator[Step]:
    """Yield steps without targets, and then raise the fault that ended the tracking, if there was one."""
    classes = ClassNumbers()
    for frame in frames:
        yield Step(frame, [], classes=classes)
    if hindsight.fault:
        raise hindsight.fault


def _from_latest_before(marks: list[Mark], start: int) -> list[Mark]:
    """Leave out the marks that cannot matter: a target is tracked up to the start from its last box before it."""
    latest = {mark.id: mark.frame for mark in marks if mark.frame <= start and not mark.absent}
    return [mark for mark in marks if mark.frame >= latest.get(mark.id, 0)]
