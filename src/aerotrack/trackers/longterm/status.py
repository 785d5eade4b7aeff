"""How well the track stands: missing, provisional after a break, or proven."""

import math

SURE_IDENTITY = 0.7
_BREAK_SECONDS, _CALM_SECONDS = 0.15, 0.29
_PROOF_SECONDS, _PROOF_EXCESS = 0.3, 0.22  # It takes this long at this much above the least identity that proves.
_DEEP_PLUNGE = 0.4
_FALLING_SECONDS, _RISING_SECONDS = 2.0, 0.5
_SUDDEN_SECONDS, _FORGIVING_SECONDS, _PLUNGE_SECONDS = 0.15, 4.0, 10.0


class TrackStatus:
    def __init__(self, least_proof: float) -> None:
        self._least_proof = least_proof
        self.missing = 0.0
        """Seconds since a candidate was accepted."""
        self.usual_identity = SURE_IDENTITY
        self.worst_identity = 1.0
        """Of late. A tracker soon learns whatever it drifted to, so a bad moment counts for a while."""
        self.plunge = 0.0
        """What remains of a sudden fall in identity. A change of pose is gradual, and an occluder is not."""
        self._calm = self._proof = math.inf
        self._recent = self._before_plunge = 0.0

    @property
    def broken(self) -> bool:
        return self.missing > _BREAK_SECONDS

    @property
    def provisional(self) -> bool:
        """Regained after a break, and yet to prove itself. The search goes on, and nothing is learnt."""
        return self._proof < _PROOF_SECONDS

    @property
    def settled(self) -> bool:
        return self._calm > _CALM_SECONDS and not self.provisional and self.plunge < _DEEP_PLUNGE

    def note(self, identity: float, seconds: float) -> None:
        """Of the best candidate, accepted or not."""
        identity = min(identity, 1)
        self.worst_identity = min(identity, self.worst_identity + seconds / _FORGIVING_SECONDS)
        self.plunge = max(min(self.plunge - seconds / _PLUNGE_SECONDS, self._before_plunge - identity), 0)
        if self._recent - identity > self.plunge:
            self.plunge, self._before_plunge = self._recent - identity, self._recent
        self._recent -= math.expm1(-seconds / _SUDDEN_SECONDS) * (identity - self._recent)

    def miss(self, seconds: float) -> None:
        self.missing += seconds

    def accept(self, identity: float, seconds: float, jumped: bool) -> None:
        self._calm, self._proof = (0.0, 0.0) if self.broken or jumped else (self._calm + seconds, self._proof)
        self._proof += seconds * (max(identity - self._least_proof, 0) / _PROOF_EXCESS) ** 2
        self.missing = 0.0
        pace = -math.expm1(-seconds / (_FALLING_SECONDS if identity < self.usual_identity else _RISING_SECONDS))
        self.usual_identity += pace * (min(max(identity, 0.3), 1) - self.usual_identity)
