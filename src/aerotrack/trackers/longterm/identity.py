"""Is this the target? A classifier on stored examples of it, and of what was found round it."""

from collections import deque

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.core.boxes import Box, overlap
from aerotrack.imaging.features.descriptors import unit_rows
from aerotrack.numerics.solvers.kernel_ridge import KernelRidge
from aerotrack.trackers.longterm.local_tracker import View

_PERMANENT, _POSITIVES, _NEGATIVES = 4, 40, 120
_SURROUNDINGS, _HARDEST = 8, 4
_NEAREST, _FURTHEST = 0.8, 1.6  # Of the surrounding boxes, in box sizes.


class Identity:
    """Scores about 1 for the target, and about 0 for what it was told is not, or has never seen."""

    def __init__(self, length: int) -> None:
        self._ridge = KernelRidge(np.repeat([1.0, 0.0], [_POSITIVES, _NEGATIVES]), length)
        self._positives = self._negatives = 0
        self._waiting: deque[tuple[float, Floats]] = deque()
        self._random = np.random.default_rng(0)

    def scores(self, view: View) -> Floats:
        return self._ridge.predict(unit_rows(view.describe(view.boxes)))

    def learn(self, view: View, box: Box, now: float, probation: float) -> None:
        """The surroundings that look most like the target count at once, and the target after `probation` seconds."""
        others = view.boxes[overlap(view.boxes, box) < 0.2]
        rows = unit_rows(view.describe(np.concatenate([[box], self._surroundings(box), others])))
        self._waiting.append((now, rows[0]))
        ripe = self._hardest(rows[1:])
        while self._waiting and self._waiting[0][0] <= now - probation:
            ripe[self._positive_slot()] = self._waiting.popleft()[1]
        self._ridge.fit(ripe)

    def rule_out(self, view: View, target: Box) -> None:
        """Learn the view's candidates other than the target."""
        if len(others := view.boxes[overlap(view.boxes, target) < 0.05]):
            self._ridge.fit(self._hardest(unit_rows(view.describe(others)), 2))

    def drop_unproven(self) -> None:
        self._waiting.clear()

    def _hardest(self, rows: Floats, count: int = _HARDEST) -> dict[int, Floats]:
        """By slot, the negative examples that score highest."""
        hardest = rows[np.argsort(-self._ridge.predict(rows))[:count]]
        first, self._negatives = self._negatives, self._negatives + len(hardest)
        return {_POSITIVES + number % _NEGATIVES: row for number, row in enumerate(hardest, first)}

    def _positive_slot(self) -> int:
        self._positives += 1
        full = self._positives > _POSITIVES
        return int(self._random.integers(_PERMANENT, _POSITIVES)) if full else self._positives - 1

    def _surroundings(self, box: Box) -> Floats:
        turns = self._random.random() + np.arange(_SURROUNDINGS) / _SURROUNDINGS
        offsets = self._random.uniform(_NEAREST, _FURTHEST, _SURROUNDINGS) * np.exp(2j * np.pi * turns)
        boxes = np.tile(box, (_SURROUNDINGS, 1))
        boxes[:, :2] += offsets.view(float).reshape(-1, 2) * box.size
        return boxes
