"""Every target's result in every frame, as far as it is known."""

from collections.abc import Iterator

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.core.boxes import Box
from aerotrack.core.results import STATES, Result, State
from aerotrack.core.steps import Target
from aerotrack.studio.project import Project, Segment
from aerotrack.studio.store import Store

ABSENT, PENDING, NOTHING = 3, 4, 5
"""Further codes of a frame, after the states' places."""
_TIMELINE_BINS = 1000


class Timeline:
    """Holds the store's results in arrays. A stretch's results are kept until its box or the tracker changes."""

    def __init__(self, store: Store, length: int) -> None:
        self._store, self.length = store, length
        self.load()

    def load(self) -> None:
        self.project = self._store.current()
        self._values: dict[int, Floats] = {}
        self._codes: dict[int, Floats] = {}
        self._lay_out()
        for target, frame, *values, state in self._store.rows():
            self._values[target][frame], self._codes[target][frame] = values, STATES.index(state)

    def adopt(self, project: Project) -> bool:
        """Forget what no longer follows from the work. Returns whether there was any."""
        same = (project.tracker, project.settings) == (self.project.tracker, self.project.settings)
        lengths, dropped = (
            {each.origin: len(each.frames) for each in project.segments(self.length)} if same else {},
            False,
        )
        for segment in self.segments:
            if stale := segment.frames[max(lengths.get(segment.origin, 0), segment.frames.step < 0) :]:
                first, last = sorted((stale[0], stale[-1]))
                dropped |= bool((self._codes[segment.id][first : last + 1] < ABSENT).any())
                self._codes[segment.id][first : last + 1] = PENDING
                self._store.drop(segment.id, first, last)
        self.project = project
        self._lay_out()
        return dropped

    def add(self, target: int, frame: int, result: Result, response: bytes) -> None:
        self._store.add(target, frame, result, response)
        self._values[target][frame], self._codes[target][frame] = (
            (*result.box, result.confidence),
            STATES.index(result.state),
        )

    def unfinished(self) -> list[Segment]:
        return [each for each in self.segments if self._codes[each.id][each.frames[-1]] == PENDING]

    def pending(self) -> int:
        return sum(int(np.count_nonzero(codes == PENDING)) for codes in self._codes.values())

    def code(self, target: int, frame: int) -> int:
        return int(self._codes[target][frame])

    def targets(self, frame: int) -> Iterator[Target]:
        """As `aerotrack track` gives them: an absent target is lost, where it last was."""
        for target, label in self.project.labels.items():
            code = self.code(target, frame)
            if code < ABSENT:
                *box, confidence = self._values[target][frame].tolist()
                yield Target(target, label, Result(Box(*box), confidence, STATES[code]))
            elif code == ABSENT:
                box = self._values[target][self._last_seen[target][frame], :4].tolist()
                yield Target(target, label, Result(Box(*box), 0.0, State.LOST))

    def finished_span(self) -> range:
        """The frames, round the first box, in which every target is tracked."""
        if not self.project.keys:
            return range(0)
        first, waiting = (
            min(key.frame for key in self.project.keys),
            np.any([codes == PENDING for codes in self._codes.values()], axis=0),
        )
        before, after = np.flatnonzero(waiting[:first]), first + np.flatnonzero(waiting[first:])
        return range(before.max(initial=-1) + 1 if self.project.both_ways else first, after.min(initial=self.length))

    def timeline(self, target: int) -> dict[str, list[int]]:
        """For each bin of frames: the most doubtful code, and the lowest confidence in per cent."""
        starts, codes = np.unique(np.arange(_TIMELINE_BINS) * self.length // _TIMELINE_BINS), self._codes[target]
        known = codes < ABSENT
        worst = np.maximum.reduceat(np.where(known, codes, -1), starts)
        lowest = np.minimum.reduceat(np.where(known, self._values[target][:, 4], 1), starts)
        return {
            "codes": np.where(worst < 0, np.minimum.reduceat(codes, starts), worst).tolist(),
            "confidence": (100 * lowest).astype(int).tolist(),
        }

    def doubt(self, frame: int, backwards: bool) -> tuple[int, int] | None:
        """The frame and the target at which the next uncertain or lost stretch begins."""
        starts = [
            (int(start), target)
            for target, codes in self._codes.items()
            for start in np.flatnonzero(np.diff(np.isin(codes, (1, 2)).astype(int), prepend=0) > 0)
            if (start < frame if backwards else start > frame)
        ]
        return (max if backwards else min)(starts, default=None)

    def _lay_out(self) -> None:
        self.segments = self.project.segments(self.length)
        earlier, self._codes = (
            self._codes,
            {target: np.full(self.length, NOTHING, np.int8) for target in self.project.labels},
        )
        self._values = {
            key: self._values[key] if key in self._values else np.zeros((self.length, 5)) for key in self._codes
        }
        for key in self.project.keys:
            self._codes[key.id][key.frame :] = PENDING if key.box else ABSENT
        for target, codes in self._codes.items():
            if self.project.both_ways:
                codes[codes == NOTHING] = PENDING
            if target in earlier:
                np.copyto(codes, earlier[target], where=(codes == PENDING) & (earlier[target] < ABSENT))
        frames = np.arange(self.length, dtype=np.int32)
        self._last_seen = {
            target: np.maximum.accumulate(frames * (codes != ABSENT)) for target, codes in self._codes.items()
        }
