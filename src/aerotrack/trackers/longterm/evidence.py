"""Weighing a view's candidates, by their look, their place, and the look-alikes known to be about."""

from typing import NamedTuple

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.core.boxes import Box
from aerotrack.numerics.motion_model import MotionModel, centres
from aerotrack.trackers.longterm.local_tracker import View

_NEARNESS_WEIGHT, _RIVALRY_WEIGHT = 0.4, 0.3
_LEAD_IDENTITY, _LEAD_SCORE, _LEAD_MARGIN = 0.5, 0.5, 0.1
_PATIENCE_SECONDS = 1.2  # Sooner than this, the target cannot have gone far.
NEAR = 0.2


class Candidate(NamedTuple):
    view: View
    number: int
    box: Box
    score: float
    """The core's."""
    identity: float
    nearness: float
    """To the predicted place."""
    rivalry: float
    evidence: float


def best_candidate(view: View, score_weight: float, identity: Floats, nearness: Floats, claims: Floats) -> Candidate:
    rivalry = claims * (1 - nearness / 2)
    appearance = score_weight * view.scores + np.minimum(identity, 1)
    evidence = appearance + _NEARNESS_WEIGHT * nearness - _RIVALRY_WEIGHT * rivalry
    best = int(evidence.argmax())
    signals = (float(values[best]) for values in (view.scores, identity, nearness, rivalry, evidence))
    return Candidate(view, best, Box(*view.boxes[best].tolist()), *signals)


def is_promising(lead: Candidate, local: Candidate) -> bool:
    """Worth a second look, at its own place and size."""
    return lead.identity >= max(local.identity, _LEAD_IDENTITY) - _LEAD_MARGIN


def outdoes(far: Candidate, local: Candidate, anchor: MotionModel, span: float) -> bool:
    """Whether to leave the track. It is in doubt itself, so nearness to the anchor counts instead."""
    far_nearness, local_nearness = anchor.nearness(centres(np.array([far.box, local.box])), span).tolist()
    if far.identity <= _LEAD_IDENTITY or far.score <= _LEAD_SCORE:
        return False
    if anchor.unseen < _PATIENCE_SECONDS and far_nearness < NEAR:
        return False
    nearer = (far_nearness - local_nearness) / 2 - (far.nearness - local.nearness)
    return far.evidence + _NEARNESS_WEIGHT * nearer > local.evidence + _LEAD_MARGIN
