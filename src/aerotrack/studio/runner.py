"""Tracking the unfinished segments, on a thread, while the project may change."""

import threading
import time
from collections.abc import Callable
from contextlib import closing
from itertools import takewhile

from aerotrack.core.errors import InputError
from aerotrack.core.frames import Frame
from aerotrack.core.results import Result
from aerotrack.core.steps import Target
from aerotrack.core.threads import ahead
from aerotrack.imaging.picture import Picture
from aerotrack.io.sources.source import Recording
from aerotrack.pipeline.loop import run
from aerotrack.studio.faults import reported
from aerotrack.studio.passes import Pass
from aerotrack.studio.project import Segment
from aerotrack.studio.saved.store import Store
from aerotrack.studio.timeline import Timeline

# Results are saved, and so shown, this often. Each save waits for the disk.
_SAVING_SECONDS = 0.1

_Unsaved = list[tuple[int, int, Result, bytes]]
"""Each a target, a frame, its result and its response map."""


class Runner:
    """Stop it before an edit that changes the timeline's segments. `lock` guards the timeline and the store.

    `may_run` tells whether a tracker's name can be trusted.
    """

    def __init__(self, source: Recording, timeline: Timeline, store: Store, may_run: Callable[[str], bool]) -> None:
        self._source = source
        self._timeline = timeline
        self._store = store
        self._may_run = may_run
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None
        self._passes: dict[object, Pass] = {}
        """Those that have begun, by `_identity`."""
        self.lock = threading.RLock()
        self.latest: Frame | None = None
        """The last frame whose results are saved."""
        self.fault = ""
        self.fps = 0.0

    @property
    def running(self) -> bool:
        return bool(self._thread and self._thread.is_alive())

    def start(self, backwards_first: bool = False) -> None:
        """Track until every segment is finished, or `stop` is called."""
        if self.running:
            return
        self._stopping.clear()
        self.fault = ""
        self.latest = None
        self._thread = threading.Thread(target=self._run, args=(backwards_first,), daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """Wait for the present frame, and save what was tracked."""
        self._stopping.set()
        if self._thread:
            self._thread.join()

    def review(self) -> None:
        """After an edit, keep only the passes that can go on from where they stand."""
        kept = {}
        for segment in self._timeline.unfinished():
            begun = self._passes.get(self._identity(segment))
            if begun is None or begun.frames_done >= len(segment.frames):
                continue
            if self._timeline.has_result(segment.id, segment.frames[begun.frames_done - 1]):
                kept[self._identity(segment)] = begun
        self._passes = kept
        if not self._timeline.unfinished():
            self.fault = ""  # What failed is no longer asked for.

    def _identity(self, segment: Segment) -> object:
        """All that decides a pass's results."""
        project = self._timeline.project
        return segment.origin, project.tracker, str(project.settings)

    def _run(self, backwards_first: bool) -> None:
        try:
            while (waiting := self._unfinished()) and not self._stopping.is_set():
                preferred = [segment for segment in waiting if segment.backwards == backwards_first]
                self._sweep(preferred or waiting)
        except Exception as error:
            self.fault = f"Tracking has stopped. {reported(error)}"
            self._passes.clear()

    def _unfinished(self) -> list[Segment]:
        with self.lock:
            return self._timeline.unfinished()

    def _sweep(self, segments: list[Segment]) -> None:
        """Track segments of one direction, up to the first frame that none of them needs. They share the decoding."""
        sweep = _Sweep({segment: self._next_frame(segment) for segment in segments}, self._advance)
        if segments[0].backwards:
            frames = self._source.backwards(0, max(sweep.due.values()))
        else:
            frames = self._source.forwards(min(sweep.due.values()))
        unsaved: _Unsaved = []
        started = time.monotonic()
        saved_at = 0.0
        count = 0
        with closing(ahead(frames)) as decoded:
            wanted = takewhile(lambda frame: sweep.needs(frame) and not self._stopping.is_set(), decoded)
            try:
                for count, step in enumerate(run(wanted, sweep), start=1):
                    unsaved += [(key, step.frame, result, sweep.responses[key]) for key, _, result in step.targets]
                    if time.monotonic() - saved_at > _SAVING_SECONDS or not sweep.due:
                        self._save(unsaved)
                        saved_at = time.monotonic()
                        self.latest = step.source_frame
                        self.fps = count / (saved_at - started)
            finally:
                self._save(unsaved)
        if not count and not self._stopping.is_set():
            raise InputError(f"The source has no frame {min(sweep.due.values())}.")

    def _next_frame(self, segment: Segment) -> int:
        begun = self._passes.get(self._identity(segment))
        return segment.frames[begun.frames_done if begun else 0]

    def _advance(self, segment: Segment, frame: Frame) -> tuple[Result, bytes]:
        """Show the frame to the segment's pass, which is begun or ended if need be."""
        identity = self._identity(segment)
        project = self._timeline.project
        if identity not in self._passes:
            if not self._may_run(project.tracker):
                raise InputError(
                    f"Saved work may not name code to run. To use {project.tracker}, give it as --tracker."
                )
            self._passes[identity] = Pass(project, segment.id, segment.box)
        found = self._passes[identity].update(frame)
        if frame.number == segment.frames[-1]:
            del self._passes[identity]
        return found

    def _save(self, unsaved: _Unsaved) -> None:
        with self.lock:
            try:
                with self._store.transaction():
                    for row in unsaved:
                        self._timeline.add(*row)
            except BaseException:
                self._timeline.load()  # The page must not show results that were not saved.
                raise
            finally:
                unsaved.clear()


class _Sweep:
    """A `MultiTracker` of the segments that run through the same frames."""

    def __init__(self, due: dict[Segment, int], advance: Callable[[Segment, Frame], tuple[Result, bytes]]) -> None:
        self.due = due
        """The frame that each unfinished segment needs next."""
        self.responses: dict[int, bytes] = {}
        """Each target's last response map."""
        self._advance = advance

    def needs(self, frame: Frame) -> bool:
        return frame.number in self.due.values()

    def update(self, frame: Frame, picture: Picture) -> list[Target]:
        targets = []
        for segment in [segment for segment, number in self.due.items() if number == frame.number]:
            result, response = self._advance(segment, frame)
            if not (segment.backwards and frame.number == segment.frames[0]):  # That one is the forward segment's.
                targets.append(Target(segment.id, "", result))
                self.responses[segment.id] = response
            if frame.number == segment.frames[-1]:
                del self.due[segment]
            else:
                self.due[segment] += segment.frames.step
        return targets
