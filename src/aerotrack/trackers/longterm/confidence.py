"""The chance that the reported box is on the target: a logistic model of the layer's signals."""

import math

from aerotrack.core.results import State
from aerotrack.trackers.longterm.evidence import Candidate
from aerotrack.trackers.longterm.local_tracker import Calibration
from aerotrack.trackers.longterm.status import TrackStatus

SIGNALS = "score", "identity", "rivalry", "provisional", "missing", "worst_identity", "plunge"
_UNCERTAIN_BELOW = 0.8
_MISSING_SECONDS = 0.3


def assess(found: Candidate, status: TrackStatus, calibration: Calibration) -> tuple[float, State, dict[str, float]]:
    """The confidence, the state, and the signals behind them."""
    missing = -math.expm1(-status.missing / _MISSING_SECONDS)
    history = float(status.provisional), missing, status.worst_identity, status.plunge
    values = found.score, found.identity, found.rivalry, *history
    chance = 1 / (
        1 + math.exp(-sum(weight * value for weight, value in zip(calibration.odds, (1, *values), strict=True)))
    )
    lost = status.missing or chance < calibration.lost_below
    state = State.LOST if lost else State.UNCERTAIN if chance < _UNCERTAIN_BELOW else State.TRACKING
    return chance, state, dict(zip(SIGNALS, values, strict=True))
