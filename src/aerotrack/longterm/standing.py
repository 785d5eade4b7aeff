"""How well the track stands: missing, provisional after a break, or proven."""

import math

SURE_IDENTITY = 0.7
_BREAK_SECONDS, _CALM_SECONDS = 0.15, 0.29
_PROOF_SECONDS = 0.3  # At a sure identity. It takes longer below that, and for ever at `_NO_PROOF`.
_NO_PROOF = 0.45
_FALLING_SECONDS, _RISING_SECONDS = 2.0, 0.5


class Standing:
    def __init__(self) -> None:
        self.missing = 0.0
        """Seconds since a candidate was accepted."""
        self.usual_identity = SURE_IDENTITY
        self._calm = self._proof = math.inf

    @property
    def broken(self) -> bool:
        return self.missing > _BREAK_SECONDS

    @property
    def provisional(self) -> bool:
        """Regained after a break, and yet to prove itself. The search goes on, and nothing is learnt."""
        return self._proof < _PROOF_SECONDS

    @property
    def settled(self) -> bool:
        return self._calm > _CALM_SECONDS and not self.provisional

    def miss(self, seconds: float) -> None:
        self.missing += seconds

    def accept(self, identity: float, seconds: float, jumped: bool) -> None:
        self._calm, self._proof = (0.0, 0.0) if self.broken or jumped else (self._calm + seconds, self._proof)
        self._proof += seconds * (max(identity - _NO_PROOF, 0) / (SURE_IDENTITY - _NO_PROOF)) ** 2
        self.missing = 0.0
        pace = -math.expm1(-seconds / (_FALLING_SECONDS if identity < self.usual_identity else _RISING_SECONDS))
        self.usual_identity += pace * (min(max(identity, 0.3), 1) - self.usual_identity)
