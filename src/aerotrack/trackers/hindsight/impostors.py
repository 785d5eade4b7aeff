"""Exposing a look-alike that the first run took for its lost target: tracked back, it is seen beside the target."""

import numpy as np

from aerotrack.core.arrays import Flags
from aerotrack.trackers.hindsight.runs import Runs, stretches_where

# The proof is this long a time in which both runs are sure, and are on different objects.
_PROOF_SECONDS = 0.5


def impostors(runs: Runs) -> tuple[Flags, Flags]:
    """Return the rows in which the first run, and those in which the second, is on a proven look-alike."""
    first_is_wrong = np.zeros_like(runs.marked)
    second_is_wrong = np.zeros_like(runs.marked)
    pieces = stretches_where(runs.first.seen)
    starts = [piece.start for piece in pieces]
    for way_back in stretches_where(runs.second.seen):
        joined = np.flatnonzero(runs.agreed[way_back]) + way_back.start
        if not len(joined) or runs.marked[joined].any():
            continue
        # Before the runs first meet, they must be apart, on either side of a loss.
        meeting = joined[0]
        regained = pieces[np.searchsorted(starts, meeting, side="right") - 1].start
        if not _seen_beside_target(runs, slice(way_back.start, regained), meeting):
            continue
        second_is_wrong[way_back] = True
        for piece in pieces[np.searchsorted(starts, regained) : np.searchsorted(starts, way_back.stop)]:
            if runs.agreed[piece].any() and not runs.marked[piece].any():
                first_is_wrong[piece] = True
    return first_is_wrong, second_is_wrong


def _seen_beside_target(runs: Runs, before: slice, meeting: int) -> bool:
    """Whether the second run, sure all the way back from the meeting, shares time with a sure first run elsewhere."""
    unsure = np.flatnonzero(~runs.second.sure[before.start : meeting])
    since = before.start + (unsure[-1] + 1 if len(unsure) else 0)
    rows = slice(since, before.stop)
    if (runs.overlaps[rows][runs.first.seen[rows]] > 0).any():  # Where two touch, either run may have slipped.
        return False
    beside = runs.first.sure[rows]
    return bool(runs.durations[rows][beside].sum() >= _PROOF_SECONDS or runs.marked[rows].any())
