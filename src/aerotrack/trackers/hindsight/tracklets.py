"""Cutting two runs into tracklets: stretches of boxes that surely show one object, whichever it is."""

from typing import NamedTuple

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.trackers.hindsight.runs import Runs, stretches

# A second of a run is worth its confidence plus this, so that a run which has learnt the wrong object cannot outbid.
_WORTH_OF_PRESENCE = 1.0
# The user's box outweighs any length of video.
_WORTH_OF_MARK = 1e9


class Tracklet(NamedTuple):
    """Rows in which one run, or both together, follow an object without a break."""

    rows: slice
    boxes: Floats
    worth: float
    """What it adds to a chain's score."""
    in_first: bool
    in_second: bool


def tracklets_of(runs: Runs) -> list[Tracklet]:
    """Cut wherever a run is lost or regained, and where the two meet or part. They come in the order of their rows."""
    first, second = runs.first, runs.second
    situations = np.packbits([first.seen, second.seen, runs.agreed, runs.marked], axis=0)[0]
    first_worth = runs.durations * (_WORTH_OF_PRESENCE + first.confidences)
    second_worth = runs.durations * (_WORTH_OF_PRESENCE + second.confidences)
    tracklets = []
    for rows in stretches(situations):
        if runs.marked[rows.start]:
            tracklets.append(Tracklet(rows, first.boxes[rows], _WORTH_OF_MARK, True, runs.agreed[rows.start]))
        elif runs.agreed[rows.start]:
            worth = first_worth[rows].sum() + second_worth[rows].sum()
            tracklets.append(Tracklet(rows, _merged(runs, rows), worth, in_first=True, in_second=True))
        else:
            if first.seen[rows.start]:
                tracklets.append(Tracklet(rows, first.boxes[rows], first_worth[rows].sum(), True, False))
            if second.seen[rows.start]:
                tracklets.append(Tracklet(rows, second.boxes[rows], second_worth[rows].sum(), False, True))
    return tracklets


def _merged(runs: Runs, rows: slice) -> Floats:
    """Each run's box lags on the side that it came from, so their mean is nearer the truth than either."""
    return (runs.first.boxes[rows] + runs.second.boxes[rows]) / 2
