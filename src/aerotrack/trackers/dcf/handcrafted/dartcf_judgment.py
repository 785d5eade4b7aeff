"""DARTCF's judgment of a response, and its gate on learning."""

from aerotrack.numerics.peak import Peak

_TINY = 1e-12


class ResponseJudge:
    """How unusual each response is: L of eqs. 14 and 15, about 1 in steady tracking."""

    def __init__(self, reference_height: float) -> None:
        self._reference = reference_height
        self._total = 0.0
        self._count = 0

    def variation(self, peak: Peak) -> float:
        if peak.apce == 0 or peak.height <= _TINY:
            # A flat response has no score. Recording an infinite one would blind every later judgment.
            return 1 / _TINY
        score = abs(1 - self._reference / peak.height) / peak.apce
        # Eq. 15 is undefined without a history, or with one of zeros: call that ordinary.
        variation = score * self._count / self._total if self._total > _TINY else 1.0
        self._total += score
        self._count += 1
        return variation


class UpdateGate:
    """Shuts when L exceeds `shut_above`, and opens after 11 frames under `open_below` (Algorithm 1)."""

    CALM_FRAMES = 11

    def __init__(self, shut_above: float, open_below: float) -> None:
        self._shut_above, self._open_below = shut_above, open_below
        self._calm = 0
        self._open = True

    def allows(self, variation: float) -> bool:
        self._calm = self._calm + 1 if variation < self._open_below else 0
        self._open = variation <= self._shut_above if self._open else self._calm >= self.CALM_FRAMES
        return self._open
