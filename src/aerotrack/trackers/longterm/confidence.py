"""The chance that the reported box is on the target: a logistic model of the layer's signals."""

import math

from aerotrack.core.results import State
from aerotrack.trackers.longterm.evidence import Candidate
from aerotrack.trackers.longterm.local_tracker import Calibration, ConfidenceWeights
from aerotrack.trackers.longterm.status import TrackStatus

# The time constant with which the signal "missing" rises from 0 towards 1.
_MISSING_SECONDS = 0.3


def signals_of(candidate: Candidate, status: TrackStatus, second_score: float | None) -> dict[str, float]:
    """Gather the model's inputs, by the names of their `ConfidenceWeights`."""
    signals = {
        "score": candidate.score,
        "identity": candidate.identity,
        "rivalry": candidate.rivalry,
        "provisional": float(status.provisional),
        "missing": -math.expm1(-status.missing_seconds / _MISSING_SECONDS),
        "worst_identity": status.worst_identity,
        "plunge": status.plunge,
    }
    if second_score is not None:
        signals["second_score"] = second_score
    return signals


def confidence_from(signals: dict[str, float], weights: ConfidenceWeights) -> float:
    """Return the chance, from 0 to 1, that the box is on the target."""
    terms = [getattr(weights, name) * value for name, value in signals.items()]
    log_odds = sum([weights.bias, *terms])
    return 1 / (1 + math.exp(-log_odds))


def state_from(confidence: float, status: TrackStatus, calibration: Calibration) -> State:
    """Return the state. A frame in which no candidate was accepted is lost, whatever its confidence."""
    if status.missing or confidence < calibration.lost_below:
        return State.LOST
    if confidence < calibration.uncertain_below:
        return State.UNCERTAIN
    return State.TRACKING
