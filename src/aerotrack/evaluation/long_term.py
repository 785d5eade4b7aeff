"""Measures of how well a tracker knows when it has the target."""

from typing import NamedTuple

import numpy as np

from aerotrack.core.arrays import Flags, Floats, Indices
from aerotrack.core.boxes import overlap
from aerotrack.core.results import STATES, State
from aerotrack.core.tracks import Tracks

ON_TARGET = 0.2
"""Confidence is the chance of an overlap above this."""

_WELL_TRACKED = 0.5  # Above this overlap, to call the target lost is a false alarm.
_THRESHOLD_COUNT = 101  # The confidence thresholds that are tried: one at each percentile.
_CONFIDENCE_BINS = 10  # Of equal width, from 0 to 1.
_SMALLEST_DIVISOR = 1e-12  # It makes the F-score 0 where precision and recall both are.


class FrameOutcomes(NamedTuple):
    """One run's frames after the first. Each array has a value for each frame."""

    overlap: Floats
    """With the true box, or 0 where the target is absent."""
    present: Flags
    confidence: Floats
    lost: Flags | None
    """Where the tracker said that it had lost the target, if its results tell."""


class LongTermMeasures(NamedTuple):
    """VOT's long-term measures at the best confidence threshold, and how often the tracker said that it was lost."""

    precision: float
    recall: float
    f_score: float
    threshold: float
    absent_flagged: float | None
    """The share of absent frames that were called lost."""
    tracked_flagged: float | None
    """The share of frames with an overlap above 0.5 that were called lost."""


def judge(tracks: Tracks, truth: Floats) -> FrameOutcomes:
    """Compare a run with the truth. Each has a row for every frame."""
    present = np.asarray((truth[1:, 2:] > 0).all(axis=1))
    overlaps = np.nan_to_num(overlap(tracks["box"][1:], truth[1:]))
    lost = None
    if "state" in tracks:
        lost = tracks["state"][1:] == STATES.index(State.LOST)
    return FrameOutcomes(
        overlap=np.where(present, overlaps, 0),
        present=present,
        confidence=np.nan_to_num(tracks["confidence"][1:]),
        lost=lost,
    )


def long_term(runs: list[FrameOutcomes]) -> LongTermMeasures:
    """VOT's measures, at the confidence threshold with the best F-score. Runs weigh equally.

    Precision is the mean overlap of the frames at or above the threshold. Recall is their summed overlap
    over the number of frames in which the target is present.
    """
    confidence = np.concatenate([run.confidence for run in runs])
    thresholds = np.unique(np.quantile(confidence, np.linspace(0, 1, _THRESHOLD_COUNT)))
    precision, recall = np.mean([_precision_and_recall(run, thresholds) for run in runs], axis=0)
    f_score = 2 * precision * recall / np.maximum(precision + recall, _SMALLEST_DIVISOR)
    best = f_score.argmax()

    lost_while_absent = [run.lost[~run.present] for run in runs if run.lost is not None]
    lost_while_tracked = [run.lost[run.overlap > _WELL_TRACKED] for run in runs if run.lost is not None]
    return LongTermMeasures(
        precision=float(precision[best]),
        recall=float(recall[best]),
        f_score=float(f_score[best]),
        threshold=float(thresholds[best]),
        absent_flagged=_share_flagged(lost_while_absent),
        tracked_flagged=_share_flagged(lost_while_tracked),
    )


def calibration(runs: list[FrameOutcomes]) -> tuple[Floats, Floats, Indices]:
    """For each tenth of confidence that occurs: its mean, the share of frames on the target, and their number."""
    confidence = np.concatenate([run.confidence for run in runs])
    on_target = np.concatenate([run.overlap for run in runs]) > ON_TARGET
    bins = np.clip(confidence * _CONFIDENCE_BINS, 0, _CONFIDENCE_BINS - 1).astype(int)
    counts = np.bincount(bins)
    occurring = counts > 0
    frames = counts[occurring]
    mean_confidence = np.bincount(bins, weights=confidence)[occurring] / frames
    share_on_target = np.bincount(bins, weights=on_target)[occurring] / frames
    return mean_confidence, share_on_target, frames


def _precision_and_recall(run: FrameOutcomes, thresholds: Floats) -> tuple[Floats, Floats]:
    """At each threshold. Precision is 1 where no frame reaches it."""
    most_confident_first = np.argsort(-run.confidence)
    frames_reported = np.searchsorted(-run.confidence[most_confident_first], -thresholds, side="right")
    running_overlap = np.concatenate([[0], np.cumsum(run.overlap[most_confident_first])])
    summed_overlap = running_overlap[frames_reported]
    precision = np.where(frames_reported > 0, summed_overlap / np.maximum(frames_reported, 1), 1)
    recall = summed_overlap / max(run.present.sum(), 1)
    return precision, recall


def _share_flagged(flags_by_run: list[Flags]) -> float | None:
    """Over the frames of all runs together. None if there are no frames."""
    frames = sum(len(flags) for flags in flags_by_run)
    if frames == 0:
        return None
    flagged = sum(np.count_nonzero(flags) for flags in flags_by_run)
    return float(flagged / frames)
