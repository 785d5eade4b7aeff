"""A correlation filter's confidence, from the height and sharpness of its peak."""

import math

from aerotrack.numerics.peak import Peak

_RECOVERY = 0.02  # A filter soon learns whatever it drifted to, so a fall in height is forgiven slowly.
_DEEPEST_FALL = 0.1


class PeakConfidence:
    """`odds` are a bias and the weights of the logarithms of APCE and of the fall in height.

    Each tracker's are a logistic fit to whether its box overlaps the target by 0.2, on real clips. Frames off the
    target weigh at most half as much, in all, as those on it.
    """

    def __init__(self, reference: Peak, odds: tuple[float, float, float]) -> None:
        self._reference, self._odds = max(reference.height, 1e-12), odds
        self._fall = 0.0

    def assess(self, peak: Peak) -> float:
        bias, sharpness_weight, fall_weight = self._odds
        fall = math.log(min(max(peak.height / self._reference, _DEEPEST_FALL), 1))
        self._fall = min(fall, self._fall + _RECOVERY * (fall - self._fall))
        odds = peak.apce**sharpness_weight * math.exp(fall_weight * self._fall + bias)
        return odds / (1 + odds)
