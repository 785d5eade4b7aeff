"""What the long-term layer asks of a short-term tracker."""

from typing import NamedTuple, Protocol, TypeVar

from aerotrack.core.arrays import Floats
from aerotrack.core.boxes import Box
from aerotrack.core.results import Insight, Mask
from aerotrack.imaging.picture import Picture


class Calibration(NamedTuple):
    """How far a core's scores and descriptors can be trusted."""

    score_weight: float
    """Of the core's score against the identity's, in a candidate's evidence."""
    enough: float
    """The evidence that keeps a track going."""
    least_identity: float
    """Nothing is learnt below this share of the usual identity."""
    least_score: float
    """Nor below this score."""
    least_proof: float
    """The identity above which a regained track begins to prove itself."""
    probation: float
    """Seconds for which an example waits, so that a slow swap to a look-alike shows before it is learnt."""
    smallest_side: float
    odds: tuple[float, ...]
    """The logistic model of confidence: a bias, then a weight for each of `confidence.SIGNALS`."""
    lost_below: float
    """The confidence under which about one well-tracked frame in a hundred falls, or fewer."""


class View(Protocol):
    """What a core sees round one place in one frame."""

    @property
    def boxes(self) -> Floats:
        """A few candidates for the target, at least one, as rows of x, y, w, h."""

    @property
    def scores(self) -> Floats:
        """The core's own belief in each, from 0 to 1."""

    def describe(self, boxes: Floats) -> Floats:
        """A float32 row of features for each of any boxes in the view."""

    def insight(self) -> Insight: ...


class Refined(NamedTuple):
    reported: Box
    steady: Box
    """To look with next."""
    mask: Mask | None = None


V = TypeVar("V", bound=View)


class LocalTracker(Protocol[V]):
    calibration: Calibration

    def propose(self, picture: Picture, box: Box) -> V:
        """Look for a target of about this place and size. Changes nothing."""

    def refine(self, view: V, index: int, expected: Box) -> Refined:
        """Refine the candidate that the layer has accepted."""

    def learn(self, view: V, index: int, box: Box) -> None:
        """Take in the candidate last settled. Called only when the layer is sure of it."""

    def correct(self, picture: Picture, box: Box) -> None:
        """Take in a box known to be right."""
