"""MEEM (Zhang, Ma and Sclaroff, ECCV 2014): an online SVM that goes back to a snapshot which is less ambiguous."""

import math
from collections import deque
from typing import Annotated, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import log_ndtr, softmax

from aerotrack.core.arrays import Floats
from aerotrack.core.boxes import Box, overlap
from aerotrack.core.results import Insight, Result, State, state_for
from aerotrack.core.settings import Settings, about
from aerotrack.imaging.picture import Picture
from aerotrack.numerics.simd import LANES
from aerotrack.numerics.sliding import slide
from aerotrack.trackers.base import Tracker
from aerotrack.trackers.meem.entropy import rate_experts
from aerotrack.trackers.meem.svm import PrototypeSvm
from aerotrack.trackers.meem.unary import unary_codes
from aerotrack.trackers.target_tracker import TargetTracker

# The root of the template's area, in cells.
_TEMPLATE_CELLS = 12
# The search covers this many cells on each side of the last box: one target size.
_SEARCH_REACH = _TEMPLATE_CELLS
# In cells: the standard deviation of the Gaussian prior on the target's step.
_PRIOR_SIGMA = 15
# At or under this score the box stays, and nothing is learnt. The SVM's margin is at ±1.
_LOST_SCORE = -0.7

# Training samples are this many cells apart.
_SAMPLE_STRIDE = 2
# Round a given box they come from twice as far, and lie further apart.
_GIVEN_BOX_REACH = 2 * _SEARCH_REACH
_GIVEN_BOX_STRIDE = 3
# A sample that overlaps the target by no more than this is a negative. The only positive is the target itself.
_NEGATIVE_OVERLAP = 0.5

# The confidence is a logistic function of the score. Its log-odds at a score of 0,
_CONFIDENCE_BIAS = 1.5
# what one unit of score adds to them,
_CONFIDENCE_WEIGHT = 3
# and their limit either way, which keeps the exponential finite.
_MOST_LOG_ODDS = 30


class MeemSettings(Settings, frozen=True, kw_only=True):
    """The ensemble's settings, and the SVM's."""

    experts: Annotated[int, about("The live classifier and its snapshots", 1, 20)] = 4
    snapshot_interval: Annotated[int, about("Frames between snapshots", 1, 10000)] = 50
    entropy_weight: Annotated[float, about("λ, the entropy's weight against the likelihood", 0, 1e3)] = 10.0
    history: Annotated[int, about("Frames over which experts are compared", 1, 100)] = 5
    cost: Annotated[float, about("C, the SVM's cost of errors", 1e-3, 1e4)] = 100.0
    prototypes: Annotated[int, about("B, the most prototypes kept", 20, 400)] = 80


class Expert(NamedTuple):
    """The live classifier or a snapshot of it, with its merit in each of the last few frames."""

    svm: PrototypeSvm
    merits: tuple[float, ...] = ()


class MeemLoop:
    """Slides each expert over a grid of cells round the last box. The box never changes its size."""

    def __init__(self, picture: Picture, box: Box, settings: MeemSettings) -> None:
        self._settings = settings
        self._frame = 1
        root_area = math.sqrt(box.w * box.h)
        self._rows = round(_TEMPLATE_CELLS * box.h / root_area)
        self._columns = round(_TEMPLATE_CELLS * box.w / root_area)
        self._template_shape = (self._rows, self._columns, LANES)
        self._live = Expert(PrototypeSvm.untrained(math.prod(self._template_shape)))
        self.correct(picture, box)
        self._snapshots = deque([self._live], maxlen=settings.experts - 1)

        steps = np.arange(-_SEARCH_REACH, _SEARCH_REACH + 1)
        squared_steps = steps[:, None] ** 2 + steps**2
        self._log_prior = np.log(softmax(-squared_steps / (2 * _PRIOR_SIGMA**2)))

    def correct(self, picture: Picture, box: Box) -> None:
        self._box = box
        self._cell_size = (box.w / self._columns, box.h / self._rows)
        codes = self._codes(picture, _GIVEN_BOX_REACH)
        self._learn(codes, (_GIVEN_BOX_REACH, _GIVEN_BOX_REACH), _GIVEN_BOX_STRIDE)

    def update(self, picture: Picture) -> Result:
        if picture.is_flat(self._box):
            return Result(self._box, 0.0, State.LOST)
        self._frame += 1
        if self._frame % self._settings.snapshot_interval == 0:
            self._snapshots.append(self._live)

        codes = self._codes(picture, _SEARCH_REACH)
        scores, restored = self._consult_experts(codes)
        row, column = np.unravel_index(self._log_chances(scores).argmax(), scores.shape)
        score = float(scores[row, column])
        if score > _LOST_SCORE:
            cell_width, cell_height = self._cell_size
            x = float(self._box.x + (column - _SEARCH_REACH) * cell_width)
            y = float(self._box.y + (row - _SEARCH_REACH) * cell_height)
            self._box = Box(x, y, *self._box.size).confined(picture.size, smallest_side=0)
            self._learn(codes, (int(row), int(column)), _SAMPLE_STRIDE, scores)

        confidence = _confidence(score)
        diagnostics = {"score": score, "restored": float(restored)}
        return Result(self._box, confidence, state_for(confidence), diagnostics, insight=lambda: Insight(scores))

    def _consult_experts(self, codes: Floats) -> tuple[Floats, bool]:
        """Rate every expert, and make the best one live if they disagree.

        Return the live one's score at each place, and whether it is a snapshot that has just been restored.
        """
        settings = self._settings
        experts = [self._live, *self._snapshots]
        scores = np.array([self._scores(expert.svm, codes) for expert in experts])
        half_target = max(min(self._rows, self._columns) / 2, 1)
        rating = rate_experts(self._log_chances(scores), half_target, settings.entropy_weight)
        for index, merit in enumerate(rating.merits):
            svm, earlier_merits = experts[index]
            merits = (*earlier_merits, merit)
            experts[index] = Expert(svm, merits[-settings.history :])

        best = 0
        if rating.disagree:
            best = int(np.argmax([sum(expert.merits) for expert in experts]))
        self._live = experts[best]
        self._snapshots = deque(experts[1:], maxlen=settings.experts - 1)
        return scores[best], best > 0

    def _scores(self, svm: PrototypeSvm, codes: Floats) -> Floats:
        return slide(codes, svm.weights.reshape(self._template_shape)) + svm.bias

    def _log_chances(self, scores: Floats) -> Floats:
        """Turn scores into log-probabilities by the normal distribution function, and add the prior."""
        return log_ndtr(scores) + self._log_prior

    def _learn(self, codes: Floats, target: tuple[int, int], stride: int, scores: Floats | None = None) -> None:
        """Train the live expert on the `target` row and column, and on negatives that are `stride` cells apart.

        If this frame's `scores` are given and show no confusion, there is nothing to learn.
        """
        windows = sliding_window_view(codes, self._template_shape)[:, :, 0]
        grid = np.indices(windows.shape[:2])[:, ::stride, ::stride].reshape(2, -1).T
        places = np.concatenate([[target], grid])
        # As boxes with rows and columns for x and y, which leaves their overlaps as they are.
        size = (self._rows, self._columns)
        overlaps = overlap(np.insert(places, [2, 2], size, axis=1), (*target, *size))
        wanted = overlaps <= _NEGATIVE_OVERLAP
        wanted[0] = True  # The target.
        rows, columns = places[wanted].T
        overlaps = overlaps[wanted]

        if scores is not None:
            only_target_clears_margin = scores[target] > 1 and (scores[rows[1:], columns[1:]] < 1).all()
            if only_target_clears_margin:
                return
        labels = np.where(overlaps > _NEGATIVE_OVERLAP, 1.0, -1.0)
        samples = windows[rows, columns].reshape(len(labels), -1)
        importance = abs(1 - 2 * overlaps)  # A sample that half overlaps the target says nothing either way.
        svm = self._live.svm.trained(samples, labels, importance, self._settings.cost, self._settings.prototypes)
        self._live = self._live._replace(svm=svm)

    def _codes(self, picture: Picture, reach: int) -> Floats:
        """Return the features of the box's cells, and of `reach` more on each side."""
        grid = (self._rows + 2 * reach, self._columns + 2 * reach)
        return unary_codes(picture, self._box.centre, self._cell_size, grid)


def _confidence(score: float) -> float:
    log_odds = _CONFIDENCE_BIAS + _CONFIDENCE_WEIGHT * score
    bounded = min(max(log_odds, -_MOST_LOG_ODDS), _MOST_LOG_ODDS)
    return 1 / (1 + math.exp(-bounded))


class Meem(Tracker):
    """Tracking by multiple experts, with entropy minimisation."""

    name = "meem"
    settings_class = MeemSettings

    def _start(self, picture: Picture, box: Box) -> TargetTracker:
        return MeemLoop(picture, box, settings=self.settings)
