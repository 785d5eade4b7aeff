"""The revised confidences and states. The second run starts from the first's boxes, so its word counts for less."""

import numpy as np

from aerotrack.core.arrays import Flags, Floats, Indices
from aerotrack.core.results import STATES, State
from aerotrack.trackers.hindsight.runs import Runs, stretches_where

# Beside a gap, an unsure box with less confidence than this is more likely on whatever hid the target.
_DOUBTED_BELOW = 0.7
# No lost row has more confidence than this.
_MOST_CONFIDENCE_WHEN_LOST = 0.4


def judged(runs: Runs, from_first: Flags, from_second: Flags) -> tuple[Floats, Indices]:
    """Return each row's confidence, and its state as a place in `STATES`. The flags say which runs the chain took."""
    first, second = runs.first, runs.second
    confidences = np.where(from_first, first.confidences, second.confidences)
    sure = np.where(from_first, first.sure, second.sure & from_second)
    doubted = ~sure & (confidences < _DOUBTED_BELOW)
    seen = from_first | from_second
    for rows in stretches_where(seen):
        seen[rows] = ~_at_either_end(doubted[rows])

    # Where the chain turned the first run's box down, that run's confidence is in the wrong thing.
    turned_down = first.seen & ~from_first
    when_lost = np.where(turned_down, 0, np.minimum(first.confidences, _MOST_CONFIDENCE_WHEN_LOST))
    states = np.full(len(seen), STATES.index(State.LOST))
    states[seen] = STATES.index(State.UNCERTAIN)
    states[sure] = STATES.index(State.TRACKING)
    return np.where(seen, confidences, when_lost), states


def _at_either_end(flags: Flags) -> Flags:
    """Return the true values that lead up to the first false one, or follow the last."""
    leading = np.logical_and.accumulate(flags)
    trailing = np.logical_and.accumulate(flags[::-1])[::-1]
    return leading | trailing
