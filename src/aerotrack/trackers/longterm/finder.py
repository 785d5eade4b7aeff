"""One frame's looking: round the prediction first and, while that leaves doubt, elsewhere.

Distances are in spans. A span is the side of the target's context square, about twice its size.
The *local* candidate is the best one round the predicted place, as against one that the search finds.
"""

from typing import Any, NamedTuple

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.core.boxes import Box, overlap
from aerotrack.imaging.crops import context_side
from aerotrack.imaging.picture import SAME_OBJECT, Picture
from aerotrack.numerics.motion_model import MotionModel, centres
from aerotrack.trackers.longterm.evidence import (
    Candidate,
    best_candidate,
    deserves_second_look,
    justifies_jump,
    kept_the_course,
    on_one_object,
)
from aerotrack.trackers.longterm.local_tracker import LocalTracker, View
from aerotrack.trackers.longterm.memory import Memory
from aerotrack.trackers.longterm.settings import LongTermSettings

# Evidence this far above the least is ample: it needs no search, and it is what mends a broken track.
_AMPLE_MARGIN = 0.2
# Another look at the target replaces the first only if it gains this much evidence.
_RETRY_GAIN = 0.15
# With the identity check off, this share of the score stands in for the identity.
_STAND_IN_IDENTITY = 0.8
# The identity of a twin, or of an object that another target's tracker holds: low enough to rule it out.
_RULED_OUT = -1.0
# In spans. Predictions with and without the camera's motion that are closer than this need only one view.
_LEAST_DISAGREEMENT = 0.15

# Views of the budget that are kept back: one for the background check, and one for the second look.
_RESERVED_VIEWS = 2
# A small budget gives those up, in that order, to keep this many: one at the predicted place, and one elsewhere.
_LEAST_SEARCHING_BUDGET = 2
# A track that has only just weakened is first tried with a box this many times larger.
_RETRY_ZOOM = 1.4
# A provisional track with a lower identity or score than this is searched round as if it were missing.
_POOR_LIKENESS = 0.6


class Finding(NamedTuple):
    """What came of one frame's looking."""

    best: Candidate
    local: Candidate
    accepted: bool
    """Whether the best candidate is good enough to be taken for the target."""


class Finder:
    """Spends one frame's views, and decides which candidate to believe."""

    def __init__(
        self, picture: Picture, local_tracker: LocalTracker[Any], memory: Memory, settings: LongTermSettings
    ) -> None:
        self._picture = picture
        self._local_tracker = local_tracker
        self._calibration = local_tracker.calibration
        self._ample_evidence = self._calibration.least_evidence + _AMPLE_MARGIN
        self._memory = memory
        self._motion = memory.motion
        self._status = memory.status
        self._settings = settings
        self._views_left = settings.search_budget
        self.expected = self._confined(self._motion.track.box)
        """The box in which the target is predicted."""
        self.span = context_side(*self.expected.size)
        """In pixels."""

    def find(self) -> Finding:
        """Look for the target. Call it once."""
        local = self._back_on_course(self._local_candidate())
        would_mend_track = self._status.broken and local.evidence >= self._ample_evidence
        if would_mend_track and self._views_left > _RESERVED_VIEWS and self._check_background(local):
            local = local._replace(identity=_RULED_OUT, evidence=0.0)
        best, accepted = self._decide(local)
        return Finding(best, local, accepted)

    # Round the prediction

    def _local_candidate(self) -> Candidate:
        """Return the best candidate round the predicted place."""
        motion = self._motion
        local = self._look(self.expected, motion.track)
        if local.evidence >= self._ample_evidence or self._status.missing:
            return local

        # Waves or a crowd can pass for camera motion, so the prediction without it gets a look too.
        predictions_agree = abs(motion.disagreement) < _LEAST_DISAGREEMENT * self.span
        if predictions_agree or not self._views_left:
            return local
        retried = self._look(motion.without_camera.box, motion.without_camera)
        if retried.evidence < max(local.evidence + _RETRY_GAIN, self._calibration.least_evidence):
            return local
        motion.overrule_camera()
        return retried

    def _back_on_course(self, local: Candidate) -> Candidate:
        """Undo a swap to a look-alike that crossed the target: the one that has kept the target's course is it."""
        may_look = self._settings.rivals and self._views_left and not self._status.missing
        if not (may_look and self._motion.has_veered(local.box, self.span, self._picture.elapsed)):
            return local
        other = self._look(self._motion.anchor.box, self._motion.anchor)
        if not kept_the_course(other, local):
            return local
        self._motion.roll_back()
        return other

    # Elsewhere

    def _decide(self, local: Candidate) -> tuple[Candidate, bool]:
        """Search if the local candidate leaves doubt. Return the best candidate, and whether to accept it."""
        status = self._status
        if local.evidence >= self._ample_evidence and not status.provisional:
            return local, True

        needed = self._ample_evidence if status.broken else self._calibration.least_evidence
        local_suffices = local.evidence >= needed
        thorough = not local_suffices or (status.provisional and min(local.identity, local.score) < _POOR_LIKENESS)
        found = self._search_elsewhere(local, thorough)
        if found is None:
            return local, local_suffices

        if on_one_object(found.box, local.box):
            to_beat = local.evidence + _RETRY_GAIN if local_suffices else local.evidence
            better = found if found.evidence > to_beat else local
            return better, better.evidence >= needed

        track_in_doubt = status.missing or status.provisional or not local_suffices
        if track_in_doubt and justifies_jump(found, local, self._motion.anchor, self.span):
            return found, True
        return local, local_suffices

    def _search_elsewhere(self, local: Candidate, thorough: bool) -> Candidate | None:
        """Return the best candidate of further views, if it is promising. A `thorough` search uses the whole budget."""
        reserved_views = min(max(self._settings.search_budget - _LEAST_SEARCHING_BUDGET, 0), _RESERVED_VIEWS)
        spare_views = self._views_left - reserved_views
        if spare_views < 1:
            return None
        places = self._places_to_search(local, count=spare_views if thorough else 1)
        candidates = (self._look(place, self._motion.track) for place in places)
        best = max(candidates, key=lambda candidate: candidate.evidence)
        if not deserves_second_look(best, local):
            return None
        if not reserved_views:
            return best
        if reserved_views == _RESERVED_VIEWS and not on_one_object(best.box, local.box):
            self._check_background(best)
        # The second look is centred on the candidate, and knows what the background check has just learnt.
        return self._look(best.box, self._motion.track)

    def _places_to_search(self, local: Candidate, count: int) -> list[Box]:
        track = self._motion.track
        places = []
        if not (self._status.broken or self._status.provisional):
            width, height = track.size
            places.append(Box.around(local.box.centre, (width * _RETRY_ZOOM, height * _RETRY_ZOOM)))
        if len(places) < count and (twin := self._memory.twins.most_overdue()):
            places.append(twin)
        if wanted := count - len(places):
            places += self._memory.search.places(self._picture, self._motion.anchor, track.position, self.span, wanted)
        return places

    def _check_background(self, found: Candidate) -> bool:
        """Look up a candidate's place in the kept frame, where the target was elsewhere. Say if it is a twin.

        A twin is followed from now on. Whatever else stood there, the identity check learns to reject.
        """
        check = self._memory.background_check
        place = check.unchecked_place(found.box) if self._settings.alibi else None
        if place is None:
            return False
        self._views_left -= 1
        view = self._local_tracker.propose(check.picture, place)
        twin = self._memory.identity.twin_in(view, check.target, found.identity)
        if twin and self._memory.twins.adopt(found.box, check.carried_forward(twin), self._motion.anchor):
            return True
        self._memory.identity.rule_out(view, check.target)
        check.note_checked(place)
        return False

    # One view

    def _look(self, box: Box, prediction: MotionModel) -> Candidate:
        """Spend a view on this box, and return its best candidate. Nearness is measured from the `prediction`."""
        self._views_left -= 1
        view = self._local_tracker.propose(self._picture, self._confined(box))
        points = centres(view.boxes)
        best = best_candidate(
            view,
            self._calibration.score_weight,
            identity=self._identities(view),
            nearness=prediction.nearness(points, self.span, widening=self._status.missing),
            claims=self._memory.distractors.claims(points, self.span),
        )
        if self._picture.is_flat(box):  # Scores mean nothing where there is nothing to see.
            return best._replace(score=0.0, identity=0.0, evidence=0.0)
        return best

    def _identities(self, view: View) -> Floats:
        """Return the identity of each of the view's candidates."""
        if self._settings.identity_check:
            identities = self._memory.identity.scores(view)
        else:
            identities = _STAND_IN_IDENTITY * view.scores
        ruled_out = self._memory.twins.recognise(view.boxes, identities, self.span)
        if self._picture.claimed:
            ruled_out |= overlap(view.boxes[:, None], self._picture.claimed).max(axis=1) > SAME_OBJECT
        return np.where(ruled_out, _RULED_OUT, identities)

    def _confined(self, box: Box) -> Box:
        return box.confined(self._picture.size, self._calibration.smallest_side)
