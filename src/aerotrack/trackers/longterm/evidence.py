"""Weighing candidates: by their appearance, their place, and the distractors known to be about."""

from typing import NamedTuple

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.core.boxes import Box, overlap
from aerotrack.numerics.motion_model import MotionModel, centres
from aerotrack.trackers.longterm.local_tracker import View

# Under this nearness, a place is too far off for the target's own motion to explain.
FAR_BELOW = 0.2

# Two boxes that overlap by this much show one object.
_ONE_OBJECT_OVERLAP = 0.2

# Weights in the evidence, where the identity's is 1.
_NEARNESS_WEIGHT = 0.4
_RIVALRY_WEIGHT = 0.3

# The track is left only for a candidate whose identity and score are both above these,
_JUMP_IDENTITY = 0.5
_JUMP_SCORE = 0.5
# and whose evidence is better by this much.
_JUMP_MARGIN = 0.1
# A candidate whose identity falls short by no more than this may yet do, once it is seen at its own place and size.
_SECOND_LOOK_ALLOWANCE = 0.1
# Sooner than this after it was last beyond doubt, the target cannot have gone far.
_PATIENCE_SECONDS = 1.2
# A candidate with more nearness than this to the anchor is on the target's course.
_ON_COURSE_NEARNESS = 0.5


class Candidate(NamedTuple):
    """A box that may be the target, with all that speaks for and against it."""

    view: View
    row: int
    """Its place in `view.boxes`."""
    box: Box
    score: float
    """The local tracker's own belief, from 0 to 1."""
    identity: float
    """About 1 for the target, and about 0 for anything else."""
    nearness: float
    """1 at the predicted place, falling towards 0 with distance."""
    rivalry: float
    """From 0 to 1: how well a distractor explains it."""
    evidence: float
    """The weighted sum of those four, in which rivalry counts against."""


def best_candidate(view: View, score_weight: float, identity: Floats, nearness: Floats, claims: Floats) -> Candidate:
    """Return the view's candidate with the most evidence. Each array has a value for each of its boxes."""
    # A distractor's claim counts only half at the very place where the target is expected.
    rivalry = claims * (1 - nearness / 2)
    appearance = score_weight * view.scores + np.minimum(identity, 1)
    evidence = appearance + _NEARNESS_WEIGHT * nearness - _RIVALRY_WEIGHT * rivalry
    best = int(evidence.argmax())
    return Candidate(
        view=view,
        row=best,
        box=Box(*view.boxes[best].tolist()),
        score=float(view.scores[best]),
        identity=float(identity[best]),
        nearness=float(nearness[best]),
        rivalry=float(rivalry[best]),
        evidence=float(evidence[best]),
    )


def on_one_object(first: Box, second: Box) -> bool:
    """Whether two boxes overlap too much to show different things."""
    return bool(overlap(first, second) >= _ONE_OBJECT_OVERLAP)


def kept_the_course(other: Candidate, local: Candidate) -> bool:
    """Whether another object, which looks about as good as the local candidate, is where the anchor is."""
    if other.nearness <= _ON_COURSE_NEARNESS or on_one_object(other.box, local.box):
        return False
    return _is_convincing(other) and deserves_second_look(other, local)


def deserves_second_look(found: Candidate, local: Candidate) -> bool:
    """Whether what the search found looks nearly good enough to replace the local candidate."""
    return found.identity >= max(local.identity, _JUMP_IDENTITY) - _SECOND_LOOK_ALLOWANCE


def justifies_jump(found: Candidate, local: Candidate, anchor: MotionModel, span: float) -> bool:
    """Whether to leave the local candidate for another object, which the search found."""
    if not _is_convincing(found):
        return False
    points = centres(np.array([found.box, local.box]))
    found_to_anchor, local_to_anchor = anchor.nearness(points, span).tolist()
    if anchor.unseen < _PATIENCE_SECONDS and found_to_anchor < FAR_BELOW:
        return False
    # The prediction is itself in doubt. So nearness to it is taken back out of the evidence,
    # and nearness to the anchor goes in at half the weight.
    lead_by_prediction = found.nearness - local.nearness
    lead_by_anchor = found_to_anchor - local_to_anchor
    adjustment = _NEARNESS_WEIGHT * (lead_by_anchor / 2 - lead_by_prediction)
    return found.evidence + adjustment > local.evidence + _JUMP_MARGIN


def _is_convincing(candidate: Candidate) -> bool:
    return candidate.identity > _JUMP_IDENTITY and candidate.score > _JUMP_SCORE
