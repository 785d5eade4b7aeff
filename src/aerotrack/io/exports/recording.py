"""Sending each step to the outputs, and counting what happened."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pkgutil import resolve_name

from aerotrack.core.interrupts import uninterrupted
from aerotrack.core.results import State
from aerotrack.core.steps import Step
from aerotrack.core.threads import Behind
from aerotrack.io.exports.annotations import is_doubtful
from aerotrack.io.exports.base import Context, Sink
from aerotrack.io.exports.request import Export, Request
from aerotrack.io.outputs import Output, writing
from aerotrack.io.sources.source import DEFAULT_FPS, Recording

_log = logging.getLogger("aerotrack")


@dataclass
class Summary:
    """What a run did."""

    states: Counter[State] = field(default_factory=Counter)
    frames: int = 0
    dropped: int = 0
    """Of a live source."""
    left_out: int = 0
    """Frames that a training set did not get."""
    seconds: float = 0.0

    def __str__(self) -> str:
        states = ", ".join(f"{self.states[state]} {state}" for state in State)
        dropped = f"; {self.dropped} frames dropped" if self.dropped else ""
        speed = f"{self.seconds:.1f} s ({self.frames / self.seconds:.0f} fps overall)"
        return f"{self.frames} frames in {speed}: {states}{dropped}"


def record(
    steps: Iterable[Step],
    request: Request,
    fps: float = DEFAULT_FPS,
    recording: Recording | None = None,
    live: bool = False,
    report: Callable[[Summary], None] = lambda summary: None,
) -> Summary:
    """Write the steps to every output.

    Outputs open only once the first frame is tracked, so a bad box costs no file, and they always close. The summary
    is reported however the run ends, for a live one ends only by a signal or a fault.
    """
    context = Context(fps, recording, request.images, request.fov)
    writers = [_Writer(export, context, live) for export in request.everything]
    for_training = any(kind.for_training for kind, _ in request.exports)
    summary = Summary()
    started = time.perf_counter()
    with ExitStack() as claims:
        for writer in writers:
            if writer.output:
                claims.enter_context(writer.output.claimed())
        request.check()  # Another run may have written them since the last check.
        whole = live  # A live track has no end to reach.
        try:
            for step in steps:
                for writer in writers:
                    writer.add(step)
                _count(step, summary, for_training)
            whole = True
        finally:
            with uninterrupted(), ExitStack() as closing:
                closing.callback(_conclude, summary, started, report)
                for writer in writers:
                    closing.callback(writer.close, whole)
    return summary


class _Writer:
    """One export's sink and its place on disk. Sinks that encode pictures run on a thread of their own."""

    def __init__(self, export: Export, context: Context, live: bool) -> None:
        self._format, path = export
        self.output = Output(path, self._format.is_folder) if path else None
        self._name = path or "standard output"
        self._context = replace(context, destination=path)
        self._in_place = live and self._format.streamed  # Someone may be reading it as it grows.
        encodes_pictures = self._format.needs_pixels or (context.images and self._format.is_folder)
        self._thread = Behind() if encodes_pictures else None
        self._sink: Sink | None = None

    def add(self, step: Step) -> None:
        with writing(self._name):
            if self._sink is None:
                path = self.output.draft(self._in_place) if self.output else None
                self._sink = resolve_name(f"aerotrack.io.{self._format.sink}")(path, self._context)
            if not self._takes(step):
                return
            if self._thread:
                self._thread.call(self._sink.add, step)
            elif self._format.streamed:  # One write, which may wait for ever on a pipe.
                self._sink.add(step)
            else:
                with uninterrupted():
                    self._sink.add(step)

    def close(self, whole: bool) -> None:
        if self._sink is None:
            return
        closed = False
        try:
            with writing(self._name), ExitStack() as closing:
                closing.callback(self._sink.close)
                if self._thread:
                    self._thread.finish()
            closed = True
        finally:
            if self.output:
                self.output.finish(whole and closed)

    def _takes(self, step: Step) -> bool:
        if step.filler:
            return self._format.is_video
        return not (self._format.for_training and is_doubtful(step))


def _count(step: Step, summary: Summary, for_training: bool) -> None:
    summary.states.update(target.result.state for target in step.targets)
    summary.frames += 1
    summary.dropped += step.dropped
    if for_training and is_doubtful(step):
        summary.left_out += 1


def _conclude(summary: Summary, started: float, report: Callable[[Summary], None]) -> None:
    summary.seconds = time.perf_counter() - started
    if summary.frames:
        report(summary)
    if summary.left_out:
        _log.warning(
            "The training set leaves out %d of %d frames, in which a target is uncertain or lost.",
            summary.left_out,
            summary.frames,
        )
