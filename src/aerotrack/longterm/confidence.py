"""The chance that the reported box is on the target: a logistic model of the layer's signals."""

import math

from aerotrack.longterm.evidence import Candidate
from aerotrack.results import State

SIGNALS = "score", "identity", "rivalry", "provisional", "missing", "worst_identity"
_LOST_BELOW, _UNCERTAIN_BELOW = 0.5, 0.8
_MISSING_SECONDS = 0.3
_FORGIVING_SECONDS = 4.0  # A tracker soon learns whatever it drifted to, so a bad moment counts for a while.


class Confidence:
    def __init__(self, odds: tuple[float, ...]) -> None:
        self._odds = odds
        self._worst_identity = 1.0

    def assess(
        self, found: Candidate, missing: float, provisional: bool, seconds: float
    ) -> tuple[float, State, dict[str, float]]:
        """`missing` is the seconds since a candidate was last accepted. Also returns the signals."""
        values = (
            found.score,
            found.identity,
            found.rivalry,
            float(provisional),
            -math.expm1(-missing / _MISSING_SECONDS),
        )
        signals = dict(zip(SIGNALS, (*values, self._worst_identity), strict=True))
        self._worst_identity = min(found.identity, self._worst_identity + seconds / _FORGIVING_SECONDS)
        logit = sum(weight * value for weight, value in zip(self._odds, (1, *signals.values()), strict=True))
        chance = 1 / (1 + math.exp(-logit))
        if missing or chance < _LOST_BELOW:
            return chance, State.LOST, signals
        return chance, State.UNCERTAIN if chance < _UNCERTAIN_BELOW else State.TRACKING, signals
