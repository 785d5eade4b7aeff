"""Measures of how well a tracker knows when it has the target."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aerotrack.core.arrays import Floats
from aerotrack.core.boxes import overlap
from aerotrack.core.results import STATES, State
from aerotrack.core.tracks import Tracks

_THRESHOLDS = 101
ON_TARGET = 0.2
"""Confidence is the chance of an overlap above this."""


class Judged(NamedTuple):
    """One run's frames after the first."""

    overlap: Floats
    present: NDArray[np.bool_]
    confidence: Floats
    lost: NDArray[np.bool_] | None


class LongTerm(NamedTuple):
    precision: float
    recall: float
    f_score: float
    threshold: float
    absent_flagged: float | None
    """The share of absent frames that were called lost."""
    tracked_flagged: float | None
    """The share of frames with an overlap above 0.5 that were called lost."""


def judge(tracks: Tracks, truth: Floats) -> Judged:
    present = (truth[1:, 2:] > 0).all(axis=1)
    overlaps = np.where(present, np.nan_to_num(overlap(tracks["box"][1:], truth[1:])), 0)
    lost = tracks["state"][1:] == STATES.index(State.LOST) if "state" in tracks else None
    return Judged(overlaps, np.asarray(present), np.nan_to_num(tracks["confidence"][1:]), lost)


def long_term(runs: list[Judged]) -> LongTerm:
    """VOT's measures, at the confidence threshold with the best F-score. Runs weigh equally.

    Precision is the mean overlap of the frames at or above the threshold. Recall is their summed overlap
    over the number of frames in which the target is present.
    """
    thresholds = np.unique(
        np.quantile(np.concatenate([run.confidence for run in runs]), np.linspace(0, 1, _THRESHOLDS))
    )
    precision, recall = np.mean([_precision_and_recall(run, thresholds) for run in runs], axis=0)
    f_score = 2 * precision * recall / np.maximum(precision + recall, 1e-12)
    best = f_score.argmax()
    flagged = [(run.lost[~run.present], run.lost[run.overlap > 0.5]) for run in runs if run.lost is not None]
    absent, tracked = (_share([pair[kind] for pair in flagged]) for kind in range(2))
    return LongTerm(
        float(precision[best]), float(recall[best]), float(f_score[best]), float(thresholds[best]), absent, tracked
    )


def calibration(runs: list[Judged]) -> tuple[Floats, Floats, NDArray[np.intp]]:
    """For each tenth of confidence that occurs: its mean, the share of frames on the target, and their number."""
    confidence = np.concatenate([run.confidence for run in runs])
    on_target = np.concatenate([run.overlap for run in runs]) > ON_TARGET
    tenths = np.clip(confidence * 10, 0, 9).astype(int)
    frames, stated, true = (np.bincount(tenths, weights) for weights in (None, confidence, on_target))
    return stated[frames > 0] / frames[frames > 0], true[frames > 0] / frames[frames > 0], frames[frames > 0]


def _precision_and_recall(run: Judged, thresholds: Floats) -> tuple[Floats, Floats]:
    order = np.argsort(-run.confidence)
    reported = np.searchsorted(-run.confidence[order], -thresholds, side="right")
    summed = np.concatenate([[0], np.cumsum(run.overlap[order])])[reported]
    return np.where(reported, summed / np.maximum(reported, 1), 1), summed / max(run.present.sum(), 1)


def _share(flags: list[NDArray[np.bool_]]) -> float | None:
    frames = sum(map(len, flags))
    return float(sum(map(np.sum, flags)) / frames) if frames else None
