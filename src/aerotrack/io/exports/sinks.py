"""Sending each step to the outputs, and counting what happened."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from typing import Protocol

from aerotrack.core.boxes import Box
from aerotrack.core.results import State
from aerotrack.core.steps import Step
from aerotrack.core.threads import Behind


class Sink(Protocol):
    def add(self, step: Step) -> None: ...

    def close(self) -> None: ...


class InBackground:
    """A slow sink, on a thread of its own."""

    def __init__(self, opener: Callable[[], Sink]) -> None:
        self._sink, self._thread = opener(), Behind()

    def add(self, step: Step) -> None:
        self._thread.call(self._sink.add, step)

    def close(self) -> None:
        with closing(self._sink):
            self._thread.finish()


class WithoutFillers:
    def __init__(self, opener: Callable[[], Sink]) -> None:
        self._sink = opener()

    def add(self, step: Step) -> None:
        if not step.filler:
            self._sink.add(step)

    def close(self) -> None:
        self._sink.close()


@dataclass
class Summary:
    states: Counter[State] = field(default_factory=Counter)
    frames: int = 0
    dropped: int = 0
    seconds: float = 0.0

    def __str__(self) -> str:
        states = ", ".join(f"{self.states[state]} {state}" for state in State)
        dropped = f"; {self.dropped} frames dropped" if self.dropped else ""
        speed = f"{self.seconds:.1f} s ({self.frames / self.seconds:.0f} fps overall)"
        return f"{self.frames} frames in {speed}: {states}{dropped}"


def record(
    steps: Iterable[Step],
    openers: Sequence[Callable[[], Sink]],
    report: Callable[[Summary], None] = lambda summary: None,
) -> None:
    """Outputs open only once the first frame is tracked, so a bad box costs no file, and they always close.

    The summary is reported however the run ends, for a live one ends only by Ctrl-C or a fault.
    """
    summary, sinks = Summary(), list[Sink]()
    started = time.perf_counter()
    try:
        with ExitStack() as stack:
            for step in steps:
                if not summary.frames:
                    sinks = [stack.enter_context(closing(open_sink())) for open_sink in openers]
                for sink in sinks:
                    sink.add(step)
                summary.states.update(target.result.state for target in step.targets)
                summary.frames, summary.dropped = summary.frames + 1, summary.dropped + step.dropped
    finally:
        summary.seconds = time.perf_counter() - started
        if summary.frames:
            report(summary)


class BoxList(list[Box]):
    """A sink that keeps the boxes."""

    def add(self, step: Step) -> None:
        self.append(step.result.box)

    def close(self) -> None:
        pass
