"""DARTCF's judgment of a response, and its gate on learning."""

from aerotrack.numerics.peak import Peak

# A height or a sum of scores up to this counts as zero.
_TINY = 1e-12

# L for a response without a peak. It is above any threshold that can be set.
_FLAT_VARIATION = 1 / _TINY

# The frames in a row, each with a low L, after which a shut gate opens (Algorithm 1).
_CALM_FRAMES = 11


class ResponseJudge:
    """Says how unusual each response is. `reference_height` is R_ref, the height of a good peak."""

    def __init__(self, reference_height: float) -> None:
        self._reference_height = reference_height
        self._score_sum = 0.0
        self._score_count = 0

    def variation(self, peak: Peak) -> float:
        """Take in the next peak and return L, which is about 1 in steady tracking.

        A peak's score grows as its height strays from the reference, and as its APCE falls (eq. 14). L is that score
        over the mean of the earlier ones (eq. 15).
        """
        if peak.apce == 0 or peak.height <= _TINY:
            # A flat response has no score. Recording an infinite one would blind every later judgment.
            return _FLAT_VARIATION
        score = abs(1 - self._reference_height / peak.height) / peak.apce
        # Eq. 15 is undefined without a history, or with one of zeros: call that ordinary.
        variation = 1.0
        if self._score_sum > _TINY:
            variation = score * self._score_count / self._score_sum
        self._score_sum += score
        self._score_count += 1
        return variation


class UpdateGate:
    """Shuts when L exceeds `shut_above`, and opens after 11 frames under `open_below` (eq. 17 and Algorithm 1)."""

    def __init__(self, shut_above: float, open_below: float) -> None:
        self._shut_above = shut_above
        self._open_below = open_below
        self._calm_frames = 0
        self._open = True

    def allows(self, variation: float) -> bool:
        """Take in the next frame's L, and return whether that frame may be learnt."""
        if variation < self._open_below:
            self._calm_frames += 1
        else:
            self._calm_frames = 0

        if self._open:
            self._open = variation <= self._shut_above
        else:
            self._open = self._calm_frames >= _CALM_FRAMES
        return self._open
