"""MEEM (Zhang, Ma and Sclaroff, ECCV 2014): an online SVM that goes back to a snapshot which is less ambiguous."""

import math
from collections import deque
from typing import Annotated, NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.special import log_ndtr, softmax

from aerotrack.core.arrays import Floats
from aerotrack.core.boxes import Box, overlap
from aerotrack.core.results import Insight, Result, State, state_for
from aerotrack.core.settings import Settings, about
from aerotrack.imaging.picture import Picture
from aerotrack.numerics.simd import LANES
from aerotrack.numerics.sliding import slide
from aerotrack.trackers.base import Tracker
from aerotrack.trackers.meem.svm import PrototypeSvm
from aerotrack.trackers.meem.unary import unary_codes
from aerotrack.trackers.target_tracker import TargetTracker

_REACH = 12  # Cells that the search covers on each side, and the root of the template's area.
_PRIOR_SIGMA, _PROMINENCE, _GIVE_UP = 15, 0.9, -0.7
_SAMPLE_STRIDE = 2

Places = NDArray[np.intp]


class MeemSettings(Settings, frozen=True, kw_only=True):
    experts: Annotated[int, about("The live classifier and its snapshots", 1, 20)] = 4
    snapshot_interval: Annotated[int, about("Frames between snapshots", 1, 10000)] = 50
    entropy_weight: Annotated[float, about("λ, the entropy's weight against the likelihood", 0, 1e3)] = 10.0
    history: Annotated[int, about("Frames over which experts are compared", 1, 100)] = 5
    cost: Annotated[float, about("C, the SVM's cost of errors", 1e-3, 1e4)] = 100.0
    prototypes: Annotated[int, about("B, the most prototypes kept", 20, 400)] = 80


class Expert(NamedTuple):
    svm: PrototypeSvm
    merits: tuple[float, ...] = ()


class MeemLoop:
    def __init__(self, picture: Picture, box: Box, settings: MeemSettings) -> None:
        self._settings, self._frame = settings, 1
        columns, rows = (round(_REACH * side / math.sqrt(box.w * box.h)) for side in box.size)
        self._shape = rows, columns, LANES
        self._live = Expert(PrototypeSvm.untrained(math.prod(self._shape)))
        self.correct(picture, box)
        self._snapshots = deque([self._live], maxlen=settings.experts - 1)
        steps = np.arange(-_REACH, _REACH + 1)
        distances = -(steps[:, None] ** 2 + steps**2) / (2 * _PRIOR_SIGMA**2)
        self._log_prior = np.log(softmax(distances))

    def correct(self, picture: Picture, box: Box) -> None:
        self._box, self._cell = box, (box.w / self._shape[1], box.h / self._shape[0])
        self._learn(self._codes(picture, 2 * _REACH), (2 * _REACH, 2 * _REACH), _SAMPLE_STRIDE + 1)

    def update(self, picture: Picture) -> Result:
        if picture.is_flat(self._box):
            return Result(self._box, 0.0, State.LOST)
        self._frame += 1
        if self._frame % self._settings.snapshot_interval == 0:
            self._snapshots.append(self._live)
        codes = self._codes(picture, _REACH)
        scores, restored = self._consult(codes)
        row, column = np.unravel_index((log_ndtr(scores) + self._log_prior).argmax(), scores.shape)
        score = float(scores[row, column])
        if score > _GIVE_UP:
            x, y = self._box.x + (column - _REACH) * self._cell[0], self._box.y + (row - _REACH) * self._cell[1]
            self._box = Box(float(x), float(y), *self._box.size).confined(picture.size, 0)
            self._learn(codes, (int(row), int(column)), _SAMPLE_STRIDE, scores)
        confidence = 1 / (1 + math.exp(-min(max(1.5 + 3 * score, -30), 30)))
        return Result(
            self._box,
            confidence,
            state_for(confidence),
            {"score": score, "restored": float(restored)},
            insight=lambda: Insight(scores),
        )

    def _consult(self, codes: Floats) -> tuple[Floats, bool]:
        """Rate every expert, restore the best if they disagree, and give the live one's scores."""
        s, experts = self._settings, [self._live, *self._snapshots]
        scores = np.array([slide(codes, each.svm.weights.reshape(self._shape)) + each.svm.bias for each in experts])
        log_chances = log_ndtr(scores) + self._log_prior
        radius = max(min(self._shape[:2]) / 2, 1)
        peaks = [_peaks(each, radius) for each in log_chances]
        sites = _distinct(np.concatenate(peaks), radius)
        for index, (own, chances) in enumerate(zip(peaks, log_chances, strict=True)):
            merit = _merit(chances, _nearest_or_same(sites, own, radius), s.entropy_weight)
            experts[index] = Expert(experts[index].svm, (*experts[index].merits, merit)[-s.history :])
        disagreeing = len(_distinct(np.array([own[0] for own in peaks]), radius)) > 1
        best = int(np.argmax([sum(each.merits) for each in experts])) if disagreeing else 0
        self._live, self._snapshots = experts[best], deque(experts[1:], maxlen=s.experts - 1)
        return scores[best], best > 0

    def _learn(self, codes: Floats, target: tuple[int, int], stride: int, scores: Floats | None = None) -> None:
        blocks = sliding_window_view(codes, self._shape)[:, :, 0]
        places = np.concatenate([[target], np.indices(blocks.shape[:2])[:, ::stride, ::stride].reshape(2, -1).T])
        overlaps = overlap(np.insert(places, [2, 2], self._shape[:2], axis=1), (*target, *self._shape[:2]))
        wanted = (overlaps <= 0.5) | (np.arange(len(places)) == 0)
        at, overlaps = tuple(places[wanted].T), overlaps[wanted]
        if scores is not None and scores[target] > 1 and (scores[at][1:] < 1).all():
            return
        labels, s = np.where(overlaps > 0.5, 1.0, -1.0), self._settings
        samples, importance = blocks[at].reshape(len(labels), -1), abs(1 - 2 * overlaps)
        self._live = self._live._replace(svm=self._live.svm.trained(samples, labels, importance, s.cost, s.prototypes))

    def _codes(self, picture: Picture, reach: int) -> Floats:
        return unary_codes(
            picture, self._box.centre, self._cell, (self._shape[0] + 2 * reach, self._shape[1] + 2 * reach)
        )


def _peaks(log_chances: Floats, radius: float) -> Places:
    """The rows and columns of the prominent local maxima, highest first."""
    chances = np.exp(log_chances - log_chances.max())
    summits = chances == cv2.dilate(chances, np.ones((int(radius) | 1,) * 2, np.uint8))
    summits &= chances >= chances.min() + _PROMINENCE * np.ptp(chances) - 1e-12
    return np.argwhere(summits)[np.argsort(-chances[summits])[:10]]


def _distinct(places: Places, radius: float) -> Places:
    near = np.linalg.norm(places[:, None] - places, axis=2) < radius
    return places[~np.tril(near, -1).any(axis=1)]


def _nearest_or_same(sites: Places, own: Places, radius: float) -> Places:
    distances = np.linalg.norm(sites[:, None] - own, axis=2)
    return np.where(distances.min(axis=1, keepdims=True) < radius, own[distances.argmin(axis=1)], sites)


def _merit(log_chances: Floats, sites: Places, entropy_weight: float) -> float:
    """The log-likelihood that exactly one site is the target, less the entropy of which one it is."""
    present = log_chances[tuple(sites.T)]
    absent = np.log1p(-np.exp(present))
    likelihoods = present + absent.sum() - absent
    shares = softmax(likelihoods)
    return float(likelihoods.max() + entropy_weight * np.sum(shares * np.log(shares + 1e-300)))


class Meem(Tracker):
    name = "meem"
    settings_class = MeemSettings

    def _start(self, picture: Picture, box: Box) -> TargetTracker:
        return MeemLoop(picture, box, settings=self.settings)
