"""A correlation filter's confidence, from the height and sharpness of its peak."""

import math

from aerotrack.parts.peak import Peak

# A logistic fit to whether DARTCF's box overlaps the target by 0.2, on real aerial and thermal clips.
_SHARPNESS_WEIGHT, _FALL_WEIGHT, _BIAS = 1.5, 2.3, -2.45
_RECOVERY = 0.02  # A filter soon learns whatever it drifted to, so a fall in height is forgiven slowly.
_DEEPEST_FALL = 0.1


class PeakConfidence:
    def __init__(self, reference: Peak) -> None:
        self._reference = max(reference.height, 1e-12)
        self._fall = 0.0

    def assess(self, peak: Peak) -> float:
        fall = math.log(min(max(peak.height / self._reference, _DEEPEST_FALL), 1))
        self._fall = min(fall, self._fall + _RECOVERY * (fall - self._fall))
        odds = peak.apce**_SHARPNESS_WEIGHT * math.exp(_FALL_WEIGHT * self._fall + _BIAS)
        return odds / (1 + odds)
