"""What the long-term layer asks of a local tracker: a short-term one, which looks round one place at a time."""

from typing import NamedTuple, Protocol, TypeVar

from aerotrack.core.arrays import Floats
from aerotrack.core.boxes import Box
from aerotrack.core.results import Insight, Mask
from aerotrack.imaging.picture import Picture


class ConfidenceWeights(NamedTuple):
    """The logistic model of confidence: what one unit of each signal adds to the log-odds of being on the target.

    The signals have the same names in a result's `diagnostics`. benchmarks/fit_long_term_confidence.py fits the model.

    Attributes
    ----------
    bias : float
        The log-odds when every signal is 0.
    score : float
        For the local tracker's score of the best candidate.
    identity : float
        For that candidate's likeness to the stored examples of the target.
    rivalry : float
        For how well a distractor explains that candidate.
    provisional : float
        For a signal that is 1 while a regained track is unconfirmed, and otherwise 0.
    missing : float
        For a signal that rises from 0 towards 1 while no candidate is accepted.
    worst_identity : float
        For the lowest identity of the last few seconds.
    plunge : float
        For what remains of a sudden fall in identity.
    second_score : float
        For the score that a second model gives the accepted candidate, where the local tracker has one.
    """

    bias: float
    score: float
    identity: float
    rivalry: float
    provisional: float
    missing: float
    worst_identity: float
    plunge: float
    second_score: float = 0.0


class Calibration(NamedTuple):
    """How far a local tracker's scores and descriptors can be trusted.

    Attributes
    ----------
    score_weight : float
        The weight of the score in a candidate's evidence, where the identity's is 1.
    least_evidence : float
        The evidence that keeps a track going.
    least_identity_to_learn : float
        Nothing is learnt below this share of the track's usual identity.
    least_score_to_learn : float
        Nothing is learnt below this score.
    least_identity_to_confirm : float
        Only identity and score above this count towards confirming a regained track.
    probation_seconds : float
        How long an example of the target waits, so that a slow swap to a look-alike shows before it is learnt.
    smallest_side : float
        In pixels. No smaller box is looked for.
    confidence_weights : ConfidenceWeights
        What turns the layer's signals into a confidence.
    lost_below : float
        The state is ``"lost"`` under this confidence. It aims to flag about one well-tracked frame in a hundred.
    uncertain_below : float
        The state is ``"uncertain"`` under this confidence. Above it, about one frame in a hundred is off the target.
    """

    score_weight: float
    least_evidence: float
    least_identity_to_learn: float
    least_score_to_learn: float
    least_identity_to_confirm: float
    probation_seconds: float
    smallest_side: float
    confidence_weights: ConfidenceWeights
    lost_below: float
    uncertain_below: float = 0.8


class View(Protocol):
    """What a local tracker sees round one place in one frame."""

    @property
    def boxes(self) -> Floats:
        """(candidates, 4) ndarray: a few boxes that may be the target, at least one, as x, y, w, h in pixels."""

    @property
    def scores(self) -> Floats:
        """(candidates,) ndarray: the local tracker's own belief in each box, from 0 to 1."""

    def describe(self, boxes: Floats) -> Floats:
        """Describe what is in some boxes, for the identity check.

        Parameters
        ----------
        boxes : (count, 4) ndarray of float
            As x, y, w, h in the frame's pixels. They lie in or near the view, and need not be its candidates.

        Returns
        -------
        (count, features) ndarray of float32
            Every view gives the same number of features. Rows are compared by their cosine.
        """

    def insight(self) -> Insight:
        """Show how well each place in the view matched.

        Returns
        -------
        Insight
            It is asked for only when a user wants it, which may be after later frames.
        """


class Refined(NamedTuple):
    """The target in one frame, as exactly as the local tracker can place it.

    Attributes
    ----------
    reported : Box
        The box for the user.
    steady : Box
        The box from which the next frame's is predicted. Its size may change more slowly.
    mask : Mask or None
        The target's pixels, from a local tracker that segments it.
    second_score : float or None
        From 0 to 1: a second model's belief that this is the target, from a local tracker that has one.
    """

    reported: Box
    steady: Box
    mask: Mask | None = None
    second_score: float | None = None


V = TypeVar("V", bound=View)


class LocalTracker(Protocol[V]):
    """A short-term tracker, split into steps so that the layer can decide where it looks and when it learns.

    In a frame, the layer calls `propose` one or more times, then perhaps `refine`, and after that perhaps `learn`.

    Attributes
    ----------
    calibration : Calibration
        The layer's thresholds and confidence model for this tracker.
    """

    calibration: Calibration

    def propose(self, picture: Picture, box: Box) -> V:
        """Look for the target round one place, and change nothing.

        Parameters
        ----------
        picture : Picture
            The current frame, or an earlier one that the layer has kept.
        box : Box
            About where the target might be, and about its size, in pixels.

        Returns
        -------
        View
            The candidates there, with whatever `refine` and `learn` will need.
        """

    def refine(self, view: V, index: int, expected: Box) -> Refined:
        """Find the exact place and size of the candidate that the layer has accepted.

        Parameters
        ----------
        view : View
            One that `propose` gave for the current frame.
        index : int
            The candidate's row in ``view.boxes``.
        expected : Box
            The layer's prediction, in pixels. The new size starts from this one's.

        Returns
        -------
        Refined
            The boxes to report and to go on from.
        """

    def learn(self, view: V, index: int, box: Box) -> None:
        """Learn from the candidate that was last refined. The layer calls this only when it is sure of it.

        Parameters
        ----------
        view : View
            As it was given to `refine`.
        index : int
            As it was given to `refine`.
        box : Box
            The steady box that `refine` gave, confined to the frame.
        """

    def correct(self, picture: Picture, box: Box) -> None:
        """Learn from a box that is known to be right, and keep what was learnt before.

        Parameters
        ----------
        picture : Picture
            The current frame, or the next.
        box : Box
            The target, in pixels.
        """
