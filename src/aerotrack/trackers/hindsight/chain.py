"""The best chain of tracklets, by dynamic programming, after Siam R-CNN (Voigtlaender et al., CVPR 2020).

A chain's score is the worth of its tracklets, less the cost of each link between two of them.
"""

import math

from aerotrack.core.boxes import Box
from aerotrack.imaging.crops import context_side
from aerotrack.trackers.hindsight.runs import Runs
from aerotrack.trackers.hindsight.tracklets import Tracklet

# Costs are in the units of a tracklet's worth. A link that no run made without a break costs this much,
_BREAK_COST = 0.1
# and 1 more if it is this long, in spans of about twice the target's size. The cost grows with the square.
_REACH_SPANS = 0.5
# The reach grows by this much for each second of the gap, up to the longest gap.
_REACH_A_SECOND = 1.0
_LONGEST_GAP_SECONDS = 2.0
# Where the target reappeared, no link to there costs more than this.
_SEARCH_COST = 0.5
# Any other link costs less than a mark is worth, and more than any tracklet.
_PROHIBITIVE_COST = 1e6
# A tracklet's links to this many earlier ones are weighed, besides that to the best chain so far.
_LOOK_BACK = 24


def best_chain(tracklets: list[Tracklet], runs: Runs) -> list[Tracklet]:
    """Choose among tracklets that are in the order of their rows. The first is the user's box, where a chain begins."""
    scores = [tracklets[0].worth]
    previous = [-1]
    best_ended = 0
    ended = 0  # The tracklets before this one end before the present one begins.
    for tracklet in tracklets[1:]:
        while tracklets[ended].rows.stop <= tracklet.rows.start:
            best_ended = max(best_ended, ended, key=scores.__getitem__)
            ended += 1
        choices = {best_ended, *range(max(ended - _LOOK_BACK, 0), ended)}
        score, choice = max((scores[each] - _link_cost(tracklets[each], tracklet, runs), each) for each in choices)
        scores.append(score + tracklet.worth)
        previous.append(choice)

    chain = []
    index = scores.index(max(scores))
    while index >= 0:
        chain.append(tracklets[index])
        index = previous[index]
    return chain[::-1]


def _link_cost(earlier: Tracklet, later: Tracklet, runs: Runs) -> float:
    last_row = earlier.rows.stop - 1
    next_row = later.rows.start
    in_one_run = (earlier.in_first and later.in_first) or (earlier.in_second and later.in_second)
    if in_one_run and next_row == last_row + 1:
        return 0.0

    is_the_find = later.in_first or not runs.first.seen[next_row]
    most = _SEARCH_COST if runs.reappearances[next_row] and is_the_find else _PROHIBITIVE_COST
    gap = runs.seconds[next_row] - runs.seconds[last_row]
    if gap > _LONGEST_GAP_SECONDS:
        return most
    last_box = Box(*earlier.boxes[-1])
    next_box = Box(*later.boxes[0])
    distance = abs(runs.carried(complex(*last_box.centre), last_row, next_row) - complex(*next_box.centre))
    reach = context_side(*last_box.size) * (_REACH_SPANS + _REACH_A_SECOND * gap)
    return min(_BREAK_COST + math.pow(distance / reach, 2), most)
