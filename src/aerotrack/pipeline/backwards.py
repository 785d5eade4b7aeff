"""Each target's results before its first mark: found backwards, and handed out forwards."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import numpy as np

from aerotrack.core.boxes import Box
from aerotrack.core.frames import Frame
from aerotrack.core.marks import Mark
from aerotrack.core.results import STATES, Result
from aerotrack.core.steps import Step, Target
from aerotrack.core.threads import ahead
from aerotrack.io.sources.source import Recording
from aerotrack.mot.marked import MarkedTargets

Preparation = Callable[[Iterable[Frame]], Iterable[Frame]]


def frames_between(source: Recording, start: int, stop: int, blank: bool) -> Iterator[Frame]:
    """From `start` up to `stop`. If they may be `blank`, only the first is decoded, for its size."""
    if start >= stop:
        return
    frames = islice(source.forwards(start), stop - start)
    if not blank:
        yield from frames
        return
    image, times = np.zeros_like(next(frames).image), source.times()
    yield from (Frame(number, times[number], image) for number in range(start, stop))


class Earlier:
    """Keeps 64 bytes a result, and no frames."""

    def __init__(self) -> None:
        self._stack, self._labels = array("d"), dict[int, str]()

    def track(
        self, source: Recording, marks: list[Mark], start: int, group: MarkedTargets, prepared: Preparation
    ) -> None:
        firsts = defaultdict(list)
        for mark in {mark.id: mark for mark in reversed(marks)}.values():
            firsts[mark.frame].append(mark)
            self._labels[mark.id] = mark.label
        for frame in ahead(prepared(source.backwards(start, max(firsts)))):
            starting = firsts.get(frame.number, [])
            for key, _, result in group.step(frame, starting).targets:
                if all(mark.id != key for mark in starting):
                    self._stack.extend([*result.box, result.confidence, STATES.index(result.state), key, frame.number])

    def added_to(self, step: Step) -> Step:
        while self._stack and self._stack[-1] == step.frame:
            *box, confidence, state, key, _ = self._stack[-8:]
            del self._stack[-8:]
            step.targets.append(
                Target(int(key), self._labels[int(key)], Result(Box(*box), confidence, STATES[int(state)]))
            )
            step.targets.sort(key=lambda target: target.id)
        return step
