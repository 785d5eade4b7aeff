"""Revising two runs that are written out by hand: a character a frame, at 10 frames a second."""

from itertools import combinations, pairwise

import numpy as np
import pytest

from aerotrack.core.results import STATES
from aerotrack.trackers.hindsight.chain import _link_cost, best_chain
from aerotrack.trackers.hindsight.revision import revise
from aerotrack.trackers.hindsight.runs import Run, Runs
from aerotrack.trackers.hindsight.tracklets import tracklets_of

LANES = {"t": 100.0, "x": 300.0, ".": 200.0}
"""The y of the target, of a look-alike, and of a lost run's guess. A capital letter is sure."""


def run_of(text, pan=0):
    boxes = np.array([[(5.0 + pan) * row, LANES[letter.lower()], 20, 20] for row, letter in enumerate(text)])
    sure = np.array([letter.isupper() for letter in text])
    seen = np.array([letter != "." for letter in text])
    return Run(boxes, np.select([sure, seen], [0.95, 0.75], 0.1), seen, sure)


def runs_of(first, second, marks=(0,)):
    rows = np.arange(len(first))
    still = np.tile([1, 0j], (len(first), 1))
    return Runs(run_of(first), run_of(second), rows / 10, np.isin(rows, marks), still)


def as_text(revision):
    letters = {"tracking": str.upper, "uncertain": str.lower, "lost": lambda _: "."}
    names = {y: letter for letter, y in LANES.items()}
    rows = zip(revision.boxes, revision.states, strict=True)
    return "".join(letters[STATES[state]](names.get(box[1], "?")) for box, state in rows)


@pytest.mark.parametrize(
    ("first", "second", "wanted"),
    [
        pytest.param("TTTT........TTTT", "TT......TTTTTTT.", "TTTT....TTTTTTTT", id="a gap closes"),
        pytest.param("TTTTxxxxxx..TTTT", "TTTTTTTTTTTTTTT.", "TTTTTTTTTTTTTTTT", id="a swap that was undone"),
        pytest.param("TTTTTTTT..XXXXXX", "XXXXXXXXXXXXXXX.", "TTTTTTTT........", id="a swap for good"),
        pytest.param("TTTTTTTTTTTTTTTT", "XXXXXXXXXX..TTT.", "TTTTTTTTTTTTTTTT", id="the second run errs"),
        pytest.param("TTTT......XXXXXX", "..........XXXXX.", "TTTT......XXXXXX", id="it came back elsewhere"),
        pytest.param("T", ".", "T", id="one frame"),
    ],
)
def test_the_revised_track(first, second, wanted):
    assert as_text(revise(runs_of(first, second))) == wanted


def test_a_users_box_is_never_overruled():
    revision = revise(runs_of("TTTTTTTT..XXXXXX", "XXXXXXXXXXXXXXX.", marks=(0, 12)))
    assert as_text(revision) == "TTTTTTTT..XXXXXX"


def test_agreeing_boxes_are_averaged_but_not_the_users():
    runs = runs_of("TTT", "TTT")
    runs.second.boxes[:, 2] = 24
    assert revise(runs).boxes[:, 2].tolist() == [20, 22, 22]


def test_a_gap_is_bridged_through_the_scene_while_the_camera_shakes():
    runs = runs_of("TTT.....TTT", "...........")
    runs.second.boxes[:, 1] = 0  # Guesses that agree would be kept.
    shake = np.array([0, 0, 0, 30, -20, 50, 10, -40, 0, 0, 0])
    runs.poses[:, 1] = 1j * shake
    boxes = revise(runs).boxes
    assert boxes[:, 0] == pytest.approx(5 * np.arange(11))
    assert boxes[:, 1] == pytest.approx(100 + shake)


@pytest.mark.parametrize("seed", range(20))
def test_no_chain_beats_the_chosen_one(seed):
    random = np.random.default_rng(seed)
    first, second = ("".join(np.repeat(random.choice(list("TtXx."), 5), 3)) for _ in range(2))
    runs = runs_of("T" + first, "." + second)
    mark, *others = tracklets_of(runs)

    def score(chain):
        return sum(later.worth - _link_cost(earlier, later, runs) for earlier, later in pairwise(chain))

    chains = ([mark, *chosen] for count in range(len(others) + 1) for chosen in combinations(others, count))
    possible = [chain for chain in chains if all(a.rows.stop <= b.rows.start for a, b in pairwise(chain))]
    assert score(best_chain([mark, *others], runs)) == pytest.approx(max(map(score, possible)), abs=1e-5)
