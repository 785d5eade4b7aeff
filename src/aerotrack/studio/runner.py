"""Tracking the unfinished stretches, on a thread, while the work may change."""

import threading
import time
from contextlib import closing
from dataclasses import replace

from aerotrack.core.boxes import Box
from aerotrack.core.errors import AerotrackError, InputError
from aerotrack.core.frames import Frame
from aerotrack.core.marks import Mark
from aerotrack.core.results import Result
from aerotrack.core.threads import ahead
from aerotrack.io.sources.source import Recording
from aerotrack.mot.marked import MarkedTargets
from aerotrack.studio.pictures import packed_map
from aerotrack.studio.project import Project, Segment
from aerotrack.studio.store import Store
from aerotrack.studio.timeline import ABSENT, Timeline
from aerotrack.trackers.registry import create

_SAVING_SECONDS = 0.1


class Pass:
    """One tracker on its way from one box. It can be taken up again after a pause."""

    def __init__(self, project: Project, target: int, frame: int, box: Box) -> None:
        self._tracker = create(project.tracker, **project.settings)
        self._tracker.explaining = True
        self._group, self._marks, self.done = MarkedTargets(lambda: self._tracker), [Mark(frame, target, box)], 0

    def step(self, frame: Frame) -> tuple[Result, bytes]:
        """The result with all its signals, and its response map."""
        result = self._group.step(frame, [] if self.done else self._marks).result
        self.done += 1
        if result.insight is None:
            return result, b""
        response, signals = result.insight()
        return replace(result, diagnostics={**signals, **result.diagnostics}, insight=None, mask=None), packed_map(
            response
        )


class Runner:
    """Stop it before touching the tracks' work. `lock` guards the tracks and the store."""

    def __init__(self, source: Recording, tracks: Timeline, store: Store, trusted: str) -> None:
        self._source, self._tracks, self._store, self._trusted = source, tracks, store, trusted
        self.lock, self._stopping = threading.RLock(), threading.Event()
        self._thread: threading.Thread | None = None
        self._passes: dict[object, Pass] = {}
        self.latest: Frame | None = None
        self.fault, self.fps = "", 0.0

    @property
    def running(self) -> bool:
        return bool(self._thread and self._thread.is_alive())

    def start(self, backwards_first: bool = False) -> None:
        if not self.running:
            self._stopping.clear()
            self.fault, self.latest = "", None
            self._thread = threading.Thread(target=self._run, args=(backwards_first,), daemon=True)
            self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread:
            self._thread.join()

    def review(self) -> None:
        """After an edit: keep the passes that stand just where their stretch's results end."""
        tracks = self._tracks
        wanted = {self._name(each): each for each in tracks.unfinished()}
        self._passes = {
            name: kept
            for name, kept in self._passes.items()
            if name in wanted
            and kept.done < len(wanted[name].frames)
            and tracks.code(wanted[name].id, wanted[name].frames[kept.done - 1]) < ABSENT
        }

    def _name(self, segment: Segment) -> object:
        return segment.origin, self._tracks.project.tracker, str(self._tracks.project.settings)

    def _next_frame(self, segment: Segment) -> int:
        begun = self._passes.get(self._name(segment))
        return segment.frames[begun.done if begun else 0]

    def _run(self, backwards_first: bool) -> None:
        try:
            while (waiting := self._tracks.unfinished()) and not self._stopping.is_set():
                way = (min if backwards_first else max)(each.frames.step for each in waiting)
                self._sweep([each for each in waiting if each.frames.step == way], way)
        except AerotrackError as error:
            self.fault = str(error)
            self._passes.clear()
            with self.lock:
                self._tracks.load()

    def _sweep(self, segments: list[Segment], way: int) -> None:
        """Decode once for all the stretches that overlap."""
        due = {each: self._next_frame(each) for each in segments}
        first = way * min(way * number for number in due.values())
        unsaved, saved_at, count, started = list[tuple[int, int, Result, bytes]](), 0.0, 0, time.monotonic()
        with closing(ahead(self._source.forwards(first) if way > 0 else self._source.backwards(0, first))) as frames:
            try:
                for count, frame in enumerate(frames, start=1):
                    active = [each for each, number in due.items() if number == frame.number]
                    if not active or self._stopping.is_set():
                        return
                    for segment in active:
                        unsaved += self._step(segment, frame)
                        due[segment] += way
                        if due[segment] not in segment.frames:
                            del due[segment], self._passes[self._name(segment)]
                    if time.monotonic() - saved_at > _SAVING_SECONDS or not due:
                        self._save(unsaved)
                        self.latest, saved_at, self.fps = frame, time.monotonic(), count / (time.monotonic() - started)
            finally:
                self._save(unsaved)
        if due:
            raise InputError(f"The source has no frame {min(due.values())}.")

    def _step(self, segment: Segment, frame: Frame) -> list[tuple[int, int, Result, bytes]]:
        name = self._name(segment)
        if name not in self._passes:
            if ":" in (tracker := self._tracks.project.tracker) and tracker != self._trusted:
                raise InputError(f"Saved work may not name code to run. To use {tracker}, give it as --tracker.")
            self._passes[name] = Pass(self._tracks.project, segment.id, frame.number, segment.box)
        outcome = self._passes[name].step(frame)
        # The box's own frame belongs to the forward stretch.
        return (
            []
            if segment.frames.step < 0 and frame.number == segment.frames[0]
            else [(segment.id, frame.number, *outcome)]
        )

    def _save(self, rows: list[tuple[int, int, Result, bytes]]) -> None:
        with self.lock, self._store.transaction():
            for row in rows:
                self._tracks.add(*row)
        rows.clear()
