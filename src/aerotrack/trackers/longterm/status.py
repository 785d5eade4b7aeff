"""The track's recent history: whether it is missing, provisional or stable, and how its identity has fared."""

import math

# An identity above this leaves no doubt that a candidate is the target.
SURE_IDENTITY = 0.7

# A track that is missing for longer than this is broken. A shorter gap is passed over.
_BREAK_SECONDS = 0.15
# After a break or a jump, nothing is learnt for at least this long.
_SETTLING_SECONDS = 0.29
# A regained track is confirmed after this long,
_CONFIRMATION_SECONDS = 0.3
# if its identity and score are this far above the least that counts. Twice as far takes a quarter of the time.
_CONFIRMATION_EXCESS = 0.22

# Time constants of the usual identity. It falls slowly, so that a bad spell does not soon become the standard.
_USUAL_FALLING_SECONDS = 2.0
_USUAL_RISING_SECONDS = 0.5
# The usual identity never sinks below this, and so neither do the thresholds that are shares of it.
_LEAST_USUAL_IDENTITY = 0.3

# The worst identity climbs back by 1 in this long.
_WORST_RECOVERY_SECONDS = 4.0

# The target is in clear view while its identity is within this of the best of late. Cover lowers it from the first.
_CLEAR_MARGIN = 0.06
# The best identity sinks by 1 in this long.
_BEST_FADING_SECONDS = 10.0

# The time constant of the recent identity, from which a fall is measured. A slower fall is not a plunge.
_RECENT_SECONDS = 0.15
# A plunge fades by 1 in this long, even if the identity stays low.
_PLUNGE_FADING_SECONDS = 10.0
# Nothing is learnt while the plunge is this deep, in units of identity.
_DEEP_PLUNGE = 0.4


class TrackStatus:
    """How far the track can be trusted. In each frame, call `note_identity`, and then `accept` or `miss`."""

    def __init__(self, least_identity_to_confirm: float) -> None:
        self.missing_seconds = 0.0
        """Since a candidate was last accepted."""
        self.usual_identity = SURE_IDENTITY
        """A running mean over the accepted candidates."""
        self.worst_identity = 1.0
        """The lowest of late. A tracker soon learns whatever it drifted to, so a bad moment counts for a while."""
        self.plunge = 0.0
        """What remains of a sudden fall in identity. A change of pose is gradual, and an occluder is not."""
        self.in_clear_view = True
        """Nothing has begun to cover the target, or to merge with it."""
        self._best_identity = 0.0
        self._least_identity_to_confirm = least_identity_to_confirm
        # A track that starts from a given box needs neither to settle nor to be confirmed.
        self._unbroken_seconds = math.inf
        self._confirming_seconds = math.inf
        self._recent_identity = 0.0
        self._identity_before_plunge = 0.0

    @property
    def missing(self) -> bool:
        """No candidate was accepted in the last frame."""
        return self.missing_seconds > 0

    @property
    def broken(self) -> bool:
        """Missing for so long that whatever is accepted next may be another object."""
        return self.missing_seconds > _BREAK_SECONDS

    @property
    def provisional(self) -> bool:
        """Regained after a break or a jump, and not yet confirmed. The search goes on, and nothing is learnt."""
        return self._confirming_seconds < _CONFIRMATION_SECONDS

    @property
    def stable(self) -> bool:
        """Safe to learn from."""
        return self._unbroken_seconds > _SETTLING_SECONDS and not self.provisional and self.plunge < _DEEP_PLUNGE

    def note_identity(self, identity: float, seconds: float) -> None:
        """Record the identity of the frame's best candidate, accepted or not, `seconds` after the last frame."""
        identity = min(identity, 1)
        self.worst_identity = min(identity, self.worst_identity + seconds / _WORST_RECOVERY_SECONDS)
        self._best_identity = max(identity, self._best_identity - seconds / _BEST_FADING_SECONDS)
        self.in_clear_view = identity > self._best_identity - _CLEAR_MARGIN
        self._update_plunge(identity, seconds)

    def miss(self, seconds: float) -> None:
        """Record a frame in which no candidate was accepted."""
        self.missing_seconds += seconds

    def accept(self, identity: float, score: float, seconds: float, jumped: bool) -> None:
        """Record an accepted candidate. The track has `jumped` if the search found it far from the prediction."""
        if self.broken or jumped:
            self._unbroken_seconds = 0.0
            self._confirming_seconds = 0.0
        else:
            self._unbroken_seconds += seconds
        excess = max(min(identity, score) - self._least_identity_to_confirm, 0)
        self._confirming_seconds += seconds * (excess / _CONFIRMATION_EXCESS) ** 2
        self.missing_seconds = 0.0
        self._update_usual_identity(identity, seconds)

    def _update_plunge(self, identity: float, seconds: float) -> None:
        # The last plunge shrinks with time, and as the identity comes back.
        faded = self.plunge - seconds / _PLUNGE_FADING_SECONDS
        unrecovered = self._identity_before_plunge - identity
        self.plunge = max(min(faded, unrecovered), 0)

        fall = self._recent_identity - identity
        if fall > self.plunge:
            self.plunge = fall
            self._identity_before_plunge = self._recent_identity
        self._recent_identity = _smoothed(self._recent_identity, identity, seconds, _RECENT_SECONDS)

    def _update_usual_identity(self, identity: float, seconds: float) -> None:
        time_constant = _USUAL_FALLING_SECONDS if identity < self.usual_identity else _USUAL_RISING_SECONDS
        bounded = min(max(identity, _LEAST_USUAL_IDENTITY), 1)
        self.usual_identity = _smoothed(self.usual_identity, bounded, seconds, time_constant)


def _smoothed(mean: float, value: float, seconds: float, time_constant: float) -> float:
    """Move an exponential running mean towards a value that has held for so many seconds."""
    rate = -math.expm1(-seconds / time_constant)
    return mean + rate * (value - mean)
