"""Two runs of a tracker over the same frames, and where they agree."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from aerotrack.core.arrays import Complexes, Flags, Floats
from aerotrack.core.boxes import overlap
from aerotrack.core.results import STATES, State
from aerotrack.core.tracks import Tracks

# Two runs are on the same object where their boxes overlap by more than this.
_AGREEMENT = 0.3


class Run(NamedTuple):
    """One target's results, with a row for each frame."""

    boxes: Floats
    confidences: Floats
    seen: Flags
    """Where it is not lost."""
    sure: Flags
    """Where its state is tracking."""

    @classmethod
    def of(cls, tracks: Tracks) -> Self:
        states = tracks["state"]
        seen = states != STATES.index(State.LOST)
        return cls(tracks["box"], tracks["confidence"], seen, sure=states == STATES.index(State.TRACKING))

    def without(self, rows: Flags) -> Self:
        """Return it as if it were lost in these rows."""
        return self._replace(confidences=self.confidences * ~rows, seen=self.seen & ~rows, sure=self.sure & ~rows)


@dataclass(frozen=True)
class Runs:
    """Rows are in the order in which the first run saw the frames. The second run went the other way."""

    first: Run
    second: Run
    seconds: Floats
    """Since the first row."""
    marked: Flags
    """Where the first run's box is the user's."""
    poses: Complexes
    """(rows, 2): the factor and the shift of the camera's motion since some fixed frame."""

    @cached_property
    def overlaps(self) -> Floats:
        return overlap(self.first.boxes, self.second.boxes)

    @cached_property
    def agreed(self) -> Flags:
        """Where both runs see the same object."""
        return self.first.seen & self.second.seen & (self.overlaps > _AGREEMENT)

    @cached_property
    def reappearances(self) -> Flags:
        """Where the first run found the target again, and the earliest rows to which the second traced such a find."""
        found = self.first.seen & ~np.roll(self.first.seen, 1)
        for rows in stretches_where(self.second.seen):
            began_on_first = self.first.sure[rows.stop : rows.stop + 1].any() or self.agreed[rows].any()
            if began_on_first and not self.first.seen[rows.start]:
                found[rows.start] = True
        return found

    @cached_property
    def durations(self) -> Floats:
        """Of each row's frame, in seconds."""
        return np.diff(self.seconds, prepend=self.seconds[0])

    def carried(self, point: complex | Complexes, row: int, to: int | slice) -> Complexes:
        """Return where a point of the scene in one row's frame is in others."""
        factor, shift = self.poses[row]
        return self.poses[to, 0] * (point - shift) / factor + self.poses[to, 1]


def stretches(values: np.ndarray) -> list[slice]:
    """Cut an array wherever its value changes."""
    changes = np.flatnonzero(values[1:] != values[:-1]) + 1
    return [slice(start, stop) for start, stop in pairwise([0, *changes.tolist(), len(values)])]


def stretches_where(flags: Flags) -> list[slice]:
    """Return each unbroken stretch of true values."""
    return [rows for rows in stretches(flags) if flags[rows.start]]
