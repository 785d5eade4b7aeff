"""Sending each step to the outputs, and counting what happened."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from typing import Protocol

from aerotrack.boxes import Box
from aerotrack.results import State
from aerotrack.tracking.run import Step


class Sink(Protocol):
    def add(self, step: Step) -> None: ...

    def close(self) -> None: ...


@dataclass
class Summary:
    states: Counter[State] = field(default_factory=Counter)
    seconds: float = 0.0

    def __str__(self) -> str:
        frames = self.states.total()
        states = ", ".join(f"{self.states[state]} {state}" for state in State)
        return f"{frames} frames in {self.seconds:.1f} s ({frames / self.seconds:.0f} fps overall): {states}"


def record(steps: Iterable[Step], openers: Sequence[Callable[[], Sink]]) -> Summary:
    """Outputs open only once the first frame is tracked, so a bad box costs no file, and they always close."""
    summary, sinks = Summary(), list[Sink]()
    started = time.perf_counter()
    with ExitStack() as stack:
        for step in steps:
            if not summary.states:
                sinks = [stack.enter_context(closing(open_sink())) for open_sink in openers]
            for sink in sinks:
                sink.add(step)
            summary.states[step.result.state] += 1
    summary.seconds = time.perf_counter() - started
    return summary


class BoxList(list[Box]):
    """A sink that keeps the boxes."""

    def add(self, step: Step) -> None:
        self.append(step.result.box)

    def close(self) -> None:
        pass
