"""A correlation filter's confidence, from the height and sharpness of its peak."""

import math
from typing import NamedTuple

from aerotrack.numerics.peak import Peak

# The share of a recovery in height that counts in each frame. It is small, because a filter soon learns whatever it
# drifted to.
_RECOVERY_RATE = 0.02

# A lower peak counts as this share of the reference, so that its logarithm is bounded.
_LEAST_HEIGHT_SHARE = 0.1

# Keeps the reference, which is a divisor, above zero.
_LEAST_REFERENCE = 1e-12


class PeakInputs(NamedTuple):
    """What the model of confidence knows of one peak."""

    sharpness: float
    """The natural logarithm of its APCE. It is −∞ for a flat response, whose confidence is 0."""
    fall: float
    """The natural logarithm of its height over the reference's, at most 0. It drops at once, and recovers slowly."""


class PeakWeights(NamedTuple):
    """A logistic model: the log odds of being on the target are the bias plus each of `PeakInputs` times its weight."""

    bias: float
    sharpness: float
    fall: float


class PeakConfidence:
    """Turns each frame's peak into a confidence. The `reference` is the peak on the target's given box.

    Each tracker's weights are a logistic fit to whether its box overlaps the target by 0.2, on real clips. Frames off
    the target weigh at most half as much, in all, as those on it. benchmarks/fit_peak_confidence.py makes such a fit.
    """

    def __init__(self, reference: Peak, weights: PeakWeights) -> None:
        self.weights = weights
        self._reference_height = max(reference.height, _LEAST_REFERENCE)
        self._apce = reference.apce
        self._fall = 0.0

    @property
    def inputs(self) -> PeakInputs:
        """The model's inputs for the last peak that was assessed or, before any, for the reference."""
        sharpness = math.log(self._apce) if self._apce > 0 else -math.inf
        return PeakInputs(sharpness, self._fall)

    def assess(self, peak: Peak) -> float:
        """Take in the next frame's peak, and return the confidence, from 0 to 1."""
        height_share = min(max(peak.height / self._reference_height, _LEAST_HEIGHT_SHARE), 1)
        fall = math.log(height_share)
        partly_recovered = self._fall + _RECOVERY_RATE * (fall - self._fall)
        self._fall = min(fall, partly_recovered)
        self._apce = peak.apce

        # A power of APCE stands for a weight on its logarithm, which a flat response does not have.
        weights = self.weights
        odds = peak.apce**weights.sharpness * math.exp(weights.fall * self._fall + weights.bias)
        return odds / (1 + odds)
