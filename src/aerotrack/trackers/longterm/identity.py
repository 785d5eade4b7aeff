"""Is this the target? Kernel ridge regression on stored examples of it, and of what was found round it."""

from collections import deque
from typing import NamedTuple

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.core.boxes import Box, overlap
from aerotrack.imaging.features.descriptors import unit_rows
from aerotrack.numerics.solvers.kernel_ridge import KernelRidge
from aerotrack.trackers.longterm.local_tracker import View

# The regression has a fixed number of slots. The first ones hold examples of the target, replaced at random when full.
_POSITIVE_SLOTS = 40
# Of those, the first few hold the box that the user gave, and are never replaced.
_PERMANENT_SLOTS = 4
# The rest hold examples of other things, of which the oldest is replaced.
_NEGATIVE_SLOTS = 120

# With each example of the target, this many boxes round it are tried as negatives,
_SURROUNDING_BOXES = 8
# at distances between these two, in box sizes,
_NEAREST_SURROUNDING = 0.8
_FURTHEST_SURROUNDING = 1.6
# and so are the view's candidates that overlap the target by less than this.
_NEGATIVE_OVERLAP = 0.2
# Of them all, this many are kept: those that look most like the target.
_NEGATIVES_AN_EXAMPLE = 4

# The background check rules out only candidates that overlap the target by less than this,
_BACKGROUND_OVERLAP = 0.05
# and at most this many at a time.
_NEGATIVES_A_CHECK = 2
# One with this identity is too like the target to be learnt as a negative. It is a twin,
_LEAST_TWIN_IDENTITY = 0.6
# if it also has this share of the identity of the candidate that is being checked.
_TWIN_SHARE = 0.8


class _WaitingExample(NamedTuple):
    time: float
    descriptor: Floats


class Identity:
    """Scores about 1 for the target, and about 0 for what it was told is not, or has never seen."""

    def __init__(self, feature_count: int) -> None:
        labels = np.repeat([1.0, 0.0], [_POSITIVE_SLOTS, _NEGATIVE_SLOTS])
        self._regression = KernelRidge(labels, feature_count)
        self._positives_learnt = 0
        self._negatives_learnt = 0
        self._waiting: deque[_WaitingExample] = deque()
        self._random = np.random.default_rng(0)

    def scores(self, view: View) -> Floats:
        """Return the identity of each of the view's candidates."""
        return self._regression.predict(_descriptors(view, view.boxes))

    def learn(self, view: View, box: Box, now: float, probation_seconds: float) -> None:
        """Take an example of the target in this box, and some of what lies round it. `now` is in seconds.

        The negatives count at once. The target counts only at a call after its probation, if it is not dropped first.
        """
        other_candidates = view.boxes[overlap(view.boxes, box) < _NEGATIVE_OVERLAP]
        boxes = np.concatenate([[box], self._surroundings(box), other_candidates])
        descriptors = _descriptors(view, boxes)
        self._waiting.append(_WaitingExample(now, descriptors[0]))

        by_slot = self._place_hard_negatives(descriptors[1:], _NEGATIVES_AN_EXAMPLE)
        while self._waiting and self._waiting[0].time <= now - probation_seconds:
            example = self._waiting.popleft()
            by_slot[self._next_positive_slot()] = example.descriptor
        self._regression.fit(by_slot)

    def rule_out(self, view: View, target: Box) -> None:
        """Learn that the view's candidates are not the target, which was at `target` in that frame."""
        others = view.boxes[overlap(view.boxes, target) < _BACKGROUND_OVERLAP]
        if len(others):
            by_slot = self._place_hard_negatives(_descriptors(view, others), _NEGATIVES_A_CHECK)
            self._regression.fit(by_slot)

    def twin_in(self, view: View, target: Box, identity: float) -> Box | None:
        """Return the best of the view's candidates, other than the `target`, if it has about this high identity."""
        identities = self.scores(view) * (overlap(view.boxes, target) < _BACKGROUND_OVERLAP)
        if identities.max() < max(_TWIN_SHARE * identity, _LEAST_TWIN_IDENTITY):
            return None
        return Box(*view.boxes[identities.argmax()].tolist())

    def drop_waiting_examples(self) -> None:
        """Forget the examples on probation: the track has faltered, so they may show something else."""
        self._waiting.clear()

    def _place_hard_negatives(self, descriptors: Floats, count: int) -> dict[int, Floats]:
        """Give the next negative slots to the `count` descriptors that score highest, and return them by slot."""
        hardest_first = np.argsort(-self._regression.predict(descriptors))
        by_slot = {}
        for descriptor in descriptors[hardest_first[:count]]:
            slot = _POSITIVE_SLOTS + self._negatives_learnt % _NEGATIVE_SLOTS
            by_slot[slot] = descriptor
            self._negatives_learnt += 1
        return by_slot

    def _next_positive_slot(self) -> int:
        first_free = self._positives_learnt
        self._positives_learnt += 1
        if first_free < _POSITIVE_SLOTS:
            return first_free
        return int(self._random.integers(_PERMANENT_SLOTS, _POSITIVE_SLOTS))

    def _surroundings(self, box: Box) -> Floats:
        """Return boxes of the same size, evenly spaced round this one at random distances, as rows of x, y, w, h."""
        turns = self._random.random() + np.arange(_SURROUNDING_BOXES) / _SURROUNDING_BOXES
        distances = self._random.uniform(_NEAREST_SURROUNDING, _FURTHEST_SURROUNDING, _SURROUNDING_BOXES)
        offsets = distances * np.exp(2j * np.pi * turns)
        across_and_down = offsets.view(float).reshape(-1, 2)
        boxes = np.tile(box, (_SURROUNDING_BOXES, 1))
        boxes[:, :2] += across_and_down * box.size
        return boxes


def _descriptors(view: View, boxes: Floats) -> Floats:
    """Return a row of features of unit length for each box."""
    return unit_rows(view.describe(boxes))
