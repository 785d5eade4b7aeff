"""From two runs to one track: drop the look-alikes, choose the best chain, fill its gaps, and revise the states."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from aerotrack.core.arrays import Complexes, Flags, Floats, Indices
from aerotrack.numerics.motion_model import centres
from aerotrack.trackers.hindsight.chain import best_chain
from aerotrack.trackers.hindsight.impostors import impostors
from aerotrack.trackers.hindsight.runs import Runs, stretches_where
from aerotrack.trackers.hindsight.states import judged
from aerotrack.trackers.hindsight.tracklets import tracklets_of

# In a gap, two guesses that overlap by more than this are better than a line between its ends.
_GUESSES_AGREE = 0.5


class Revision(NamedTuple):
    """A row for each frame."""

    boxes: Floats
    confidences: Floats
    states: Indices
    """Places in `STATES`."""
    from_first: Flags
    """Where the first run was on the target."""
    first_on_impostor: Flags
    """Where it was on a proven look-alike."""
    second_on_impostor: Flags


def revise(runs: Runs) -> Revision:
    """Return the best track that these runs support. The first row must be the user's box."""
    impostor, second_is_wrong = impostors(runs)
    runs = replace(runs, first=runs.first.without(impostor), second=runs.second.without(second_is_wrong))

    boxes = runs.first.boxes.copy()
    from_first = np.zeros_like(runs.marked)
    from_second = np.zeros_like(runs.marked)
    for tracklet in best_chain(tracklets_of(runs), runs):
        boxes[tracklet.rows] = tracklet.boxes
        from_first[tracklet.rows] = tracklet.in_first
        from_second[tracklet.rows] = tracklet.in_second
    for gap in stretches_where(~(from_first | from_second)):
        boxes[gap] = _guesses(runs, boxes, gap, disowned=impostor[gap] | runs.first.seen[gap])

    confidences, states = judged(runs, from_first, from_second)
    return Revision(boxes, confidences, states, from_first, impostor, second_is_wrong)


def _guesses(runs: Runs, boxes: Floats, gap: slice, disowned: Flags) -> Floats:
    """Return boxes for a gap. In the `disowned` rows, the first run's box is on something else."""
    before, after = gap.start - 1, gap.stop
    points = runs.carried(centres(boxes[before]), before, gap)
    sizes = np.tile(boxes[before, 2:], (len(points), 1))
    if after == len(boxes):  # With no end to go by, the first run's own guess is the best.
        return np.where(disowned[:, None], _boxes_round(points, sizes), boxes[gap])

    # Along a straight line through the scene, while the camera moves.
    shares = np.interp(runs.seconds[gap], runs.seconds[[before, after]], (0, 1))
    points += shares * (runs.carried(centres(boxes[after]), after, gap) - points)
    sizes += shares[:, None] * (boxes[after, 2:] - sizes)
    guesses_agree = (runs.overlaps[gap] > _GUESSES_AGREE) & ~disowned
    mean_guess = (runs.first.boxes[gap] + runs.second.boxes[gap]) / 2
    return np.where(guesses_agree[:, None], mean_guess, _boxes_round(points, sizes))


def _boxes_round(points: Complexes, sizes: Floats) -> Floats:
    corners = np.column_stack([points.real, points.imag]) - sizes / 2
    return np.hstack([corners, sizes])
