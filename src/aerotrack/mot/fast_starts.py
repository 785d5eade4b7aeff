"""Starting tracks for targets too fast to be paired: each of three detections in a straight line looked new."""

from typing import NamedTuple

import numpy as np

from aerotrack.core.arrays import Complexes, Floats, Indices, Pair
from aerotrack.mot.association import nearby

# In its own sizes: the furthest that a target is taken to move between two detections.
_LONGEST_STEP = 20
# In deviations: how far the first detection may lie from where the other two put it.
_TOLERANCE = 3.0
# That tolerance grows by this share of a step, for a path that bends.
_BEND = 0.1
# The sides of one target's detections differ by less than this factor.
_SIZE_FACTOR = 1.5
# A line counts only if clutter alone would give one so good in fewer than this share of frames.
_MOST_CHANCE = 1e-3


class Sightings(NamedTuple):
    """Detections of one frame that no track has explained."""

    places: Complexes
    """In the present frame's pixels."""
    sides: Floats
    seconds_ago: float


class Lines(NamedTuple):
    """For each target: its row among the first, the second and the third sightings."""

    first: Indices
    second: Indices
    third: Indices


def straight_lines(first: Sightings, second: Sightings, third: Sightings, errors: Floats, frame_size: Pair) -> Lines:
    """Find the triples that move at a steady speed. `errors` are the deviations of the third places, in pixels."""
    seconds = nearby(third.places, second.places)
    steps = third.places[:, None] - second.places[seconds]
    reach_back = (first.seconds_ago - second.seconds_ago) / second.seconds_ago
    expected = second.places[seconds] - steps * reach_back
    firsts = nearby(expected.ravel(), first.places)[:, 0].reshape(seconds.shape)

    # The expected place carries the errors of all three detections.
    deviations = errors[:, None] * np.sqrt(1 + (1 + reach_back) ** 2 + reach_back**2)
    misses = abs(first.places[firsts] - expected)
    sides = third.sides[:, None]
    plausible = (misses < _TOLERANCE * deviations + _BEND * abs(steps)) & (abs(steps) < _LONGEST_STEP * sides)
    for earlier_sides in (first.sides[firsts], second.sides[seconds]):
        plausible &= abs(np.log(earlier_sides / sides)) < np.log(_SIZE_FACTOR)
    # If all the sightings were clutter, this many triples would be as near to each other and fit as well.
    area = frame_size[0] * frame_size[1]
    as_near = len(second.places) * np.pi * abs(steps) ** 2 / area
    as_fitting = len(first.places) * np.pi * np.maximum(misses, deviations) ** 2 / area
    plausible &= len(third.places) * as_near * as_fitting < _MOST_CHANCE

    thirds, ranks = _best_without_sharing(np.where(plausible, misses / deviations, np.inf), firsts, seconds)
    return Lines(firsts[thirds, ranks], seconds[thirds, ranks], thirds)


def _best_without_sharing(costs: Floats, firsts: Indices, seconds: Indices) -> tuple[Indices, Indices]:
    """The rows and columns of the cheapest finite costs, such that no sighting is used twice."""
    rows, columns = np.nonzero(np.isfinite(costs))
    used: set[tuple[int, int]] = set()
    chosen = []
    for index in np.argsort(costs[rows, columns]):
        row = rows[index]
        column = columns[index]
        sightings = {(1, int(firsts[row, column])), (2, int(seconds[row, column])), (3, int(row))}
        if not sightings & used:
            used |= sightings
            chosen.append(index)
    return rows[chosen], columns[chosen]
