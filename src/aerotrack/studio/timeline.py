"""Every target's result in every frame, as far as it is known."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from copy import copy, deepcopy
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from aerotrack.core.arrays import Image
from aerotrack.core.frames import Frame
from aerotrack.core.results import STATES, Result, State, absent_from
from aerotrack.core.steps import Step, Target
from aerotrack.core.tracks import Tracks
from aerotrack.studio.project import Project, Segment
from aerotrack.studio.saved.store import Store

# A target's code in a frame is its state's place in `STATES` or, where it has no result, one of these:
ABSENT = 3
PENDING = 4  # It is yet to be tracked.
NOTHING = 5  # The frame is before its first box.
DOUBTFUL = STATES.index(State.UNCERTAIN), STATES.index(State.LOST)

_NO_ROW = -1
# The page draws a lane in this many bins, about one for each pixel.
_BINS = 1000


@dataclass
class _Lane:
    """One target: an entry for each frame."""

    codes: NDArray[np.int8]
    rows: NDArray[np.intp]
    """In the table of results."""
    segment_ends: list[int] = field(default_factory=list)
    """The last frame of each forward segment."""


class Timeline:
    """The store's results, in memory. A segment's are kept until its box or the tracker changes."""

    def __init__(self, store: Store, times: Sequence[float]) -> None:
        self._store = store
        self._times = times
        self.length = len(times)
        self.load()

    def load(self) -> None:
        """Take everything from the store again."""
        self._tracks = Tracks()
        self._lanes: dict[int, _Lane] = {}
        self._lay_out(self._store.current())
        for target, frame, result in self._store.results():
            self._note(target, frame, result)

    def adopt(self, project: Project) -> bool:
        """Take an edited project, and forget the results that no longer follow from it. True if there were any."""
        same_tracker = (project.tracker, project.settings) == (self.project.tracker, self.project.settings)
        lengths = {each.origin: len(each.frames) for each in project.segments(self.length)} if same_tracker else {}
        forgot = False
        for segment in self.segments:
            kept = lengths.get(segment.origin, 0)
            if segment.backwards:  # Its first frame's result belongs to the forward segment.
                kept = max(kept, 1)
            if stale := segment.frames[kept:]:
                forgot |= self._forget(segment.id, *sorted((stale[0], stale[-1])))
        self._lay_out(project)
        if forgot:
            self._compact()
        return forgot

    def add(self, target: int, frame: int, result: Result, response: bytes) -> None:
        """Keep a new result, here and in the store."""
        self._store.add(target, frame, result, response)
        self._note(target, frame, replace(result, diagnostics={}))

    def snapshot(self) -> Self:
        """A copy to read from, which later edits and results leave as it is."""
        other = copy(self)
        other._lanes = deepcopy(self._lanes)
        other._tracks = self._tracks.select(np.arange(len(self._tracks)))
        return other

    def unfinished(self) -> list[Segment]:
        """The segments that have frames left to track."""
        return [segment for segment in self.segments if self._has_pending(segment)]

    def pending(self) -> int:
        """The number of results that are still to come."""
        return sum(int(np.count_nonzero(lane.codes == PENDING)) for lane in self._lanes.values())

    def code(self, target: int, frame: int) -> int:
        """A state's place, or `ABSENT`, `PENDING` or `NOTHING`."""
        return int(self._lanes[target].codes[frame])

    def codes(self, target: int) -> NDArray[np.int8]:
        """Its `code` in every frame."""
        return self._lanes[target].codes

    def has_result(self, target: int, frame: int) -> bool:
        """Whether it has been tracked there."""
        return self.code(target, frame) < ABSENT

    def targets(self, frame: int) -> list[Target]:
        """As `aerotrack track` gives them: an absent target is lost, where it last was."""
        rows = np.array([lane.rows[self._last_present(key, frame)] for key, lane in self._lanes.items()], np.intp)
        targets = []
        for key, _, result in self._tracks.targets(rows[rows != _NO_ROW]):
            is_absent = self.code(key, frame) == ABSENT
            targets.append(Target(key, self.project.labels[key], absent_from(result.box) if is_absent else result))
        return targets

    def steps(self, frames: Iterable[int], image: Image) -> Iterator[Step]:
        """For an export. Each shows this same image."""
        columns = self._tracks.optional_columns
        for number in frames:
            yield Step(Frame(number, self._times[number], image), self.targets(number), columns=columns)

    def overview(self, target: int) -> dict[str, list[int]]:
        """For each bin of frames: the most doubtful code, and the lowest confidence in per cent."""
        lane = self._lanes[target]
        starts = np.unique(np.arange(_BINS) * self.length // _BINS)
        tracked = lane.codes < ABSENT
        confidences = np.ones(self.length)
        confidences[tracked] = self._tracks["confidence"][lane.rows[tracked]]
        worst = np.maximum.reduceat(np.where(tracked, lane.codes, -1), starts)
        return {
            "codes": np.where(worst < 0, np.minimum.reduceat(lane.codes, starts), worst).tolist(),
            "confidence": (100 * np.minimum.reduceat(confidences, starts)).astype(int).tolist(),
        }

    def doubt(self, frame: int, selected: int | None, backwards: bool) -> tuple[int, int] | None:
        """The frame and the target at which the next run of uncertain or lost results begins.

        They come by frame and then by id, and after the last comes the first, so all are reached from anywhere.
        """
        starts = []
        for target, lane in self._lanes.items():
            doubtful = np.isin(lane.codes, DOUBTFUL).astype(int)
            starts += [(int(start), target) for start in np.flatnonzero(np.diff(doubtful, prepend=0) > 0)]
        if not starts:
            return None
        starts.sort()
        if backwards:
            before = bisect_left(starts, (frame, selected or 0))
            return starts[before - 1]
        after = bisect_left(starts, (frame + 1, 0) if selected is None else (frame, selected + 1))
        return starts[after % len(starts)]

    def _has_pending(self, segment: Segment) -> bool:
        """Anywhere, and not only at its end: converted work lacks the frames that its format did not count."""
        tracked_here = segment.frames[1:] if segment.backwards else segment.frames
        first, last = sorted((tracked_here[0], tracked_here[-1]))
        return bool((self._lanes[segment.id].codes[first : last + 1] == PENDING).any())

    def _note(self, target: int, frame: int, result: Result) -> None:
        lane = self._lanes[target]
        lane.rows[frame] = len(self._tracks)
        lane.codes[frame] = STATES.index(result.state)
        self._tracks.append(frame, self._times[frame], Target(target, "", result))

    def _forget(self, target: int, first: int, last: int) -> bool:
        rows = self._lanes[target].rows[first : last + 1]
        had_results = bool((rows != _NO_ROW).any())
        rows[:] = _NO_ROW
        self._store.drop(target, first, last)
        return had_results

    def _lay_out(self, project: Project) -> None:
        """Give each of the project's targets a lane, with the results that it had."""
        self.project = project
        self.segments = project.segments(self.length)
        earlier = self._lanes
        self._lanes = {}
        for target in project.labels:
            codes = np.full(self.length, PENDING if project.both_ways else NOTHING, np.int8)
            rows = earlier[target].rows if target in earlier else np.full(self.length, _NO_ROW)
            self._lanes[target] = _Lane(codes, rows)
        for segment in self.segments:
            if not segment.backwards:
                self._lanes[segment.id].segment_ends.append(segment.frames[-1])
        for key in project.keys:
            self._lanes[key.id].codes[key.frame :] = PENDING if key.box else ABSENT
        for lane in self._lanes.values():
            tracked = lane.rows != _NO_ROW
            lane.codes[tracked] = self._tracks["state"][lane.rows[tracked]]

    def _last_present(self, target: int, frame: int) -> int:
        """This frame or, while the target is absent, the one before its absence began."""
        if self.code(target, frame) != ABSENT:
            return frame
        ends = self._lanes[target].segment_ends
        return ends[bisect_left(ends, frame) - 1]

    def _compact(self) -> None:
        """Free the rows of the results that were forgotten."""
        kept = [np.zeros(0, np.intp)]
        count = 0
        for lane in self._lanes.values():
            tracked = lane.rows != _NO_ROW
            kept.append(lane.rows[tracked])
            lane.rows[tracked] = count + np.arange(len(kept[-1]))
            count += len(kept[-1])
        self._tracks = self._tracks.select(np.concatenate(kept))
