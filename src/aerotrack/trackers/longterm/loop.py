"""The long-term loop: predict, look, search if in doubt, then accept or coast, and learn only when sure.

Distances are in spans. A span is the side of the target's context square, about twice its size.
The *local* candidate is the best one round the predicted place, as against one that the search finds.
"""

import math
from typing import Any

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.core.boxes import Box, overlap
from aerotrack.core.results import Result
from aerotrack.imaging.camera import CameraMotion
from aerotrack.imaging.crops import context_side
from aerotrack.imaging.picture import SAME_OBJECT, Picture
from aerotrack.numerics.motion_model import MotionModel, centres
from aerotrack.trackers.longterm.background_check import BackgroundCheck
from aerotrack.trackers.longterm.confidence import confidence_from, signals_of, state_from
from aerotrack.trackers.longterm.distractors import Distractors
from aerotrack.trackers.longterm.evidence import (
    FAR_BELOW,
    Candidate,
    best_candidate,
    deserves_second_look,
    justifies_jump,
)
from aerotrack.trackers.longterm.identity import Identity
from aerotrack.trackers.longterm.local_tracker import LocalTracker, Refined, View
from aerotrack.trackers.longterm.motion import TargetMotion
from aerotrack.trackers.longterm.search import Search
from aerotrack.trackers.longterm.settings import LongTermSettings
from aerotrack.trackers.longterm.status import SURE_IDENTITY, TrackStatus

# Evidence this far above the least is ample: it needs no search, and it is what mends a broken track.
_AMPLE_MARGIN = 0.2
# Another look at the target replaces the first only if it gains this much evidence.
_RETRY_GAIN = 0.15
# Two boxes that overlap by this much show one object.
_ONE_OBJECT_OVERLAP = 0.2
# With the identity check off, this share of the score stands in for the identity.
_STAND_IN_IDENTITY = 0.8
# The identity of an object that another target's tracker holds: low enough to rule it out.
_CLAIMED_IDENTITY = -1.0
# In spans. Predictions with and without the camera's motion that are closer than this need only one view.
_LEAST_DISAGREEMENT = 0.15

# Views of the budget that are kept back: one for the background check, and one for the second look.
_RESERVED_VIEWS = 2
# A small budget gives those up, in that order, to keep this many: one at the predicted place, and one elsewhere.
_LEAST_SEARCHING_BUDGET = 2
# A track that has only just weakened is first tried with a box this many times larger.
_RETRY_ZOOM = 1.4
# A provisional track with less identity than this is searched round as if it were missing.
_POOR_IDENTITY = 0.5
# A target that the search found may have changed size, so the expected box goes this share of the way to it.
_SEARCH_TRUST = 0.5

# A track whose identity is always low is still beyond doubt above this share of its usual identity.
_SURE_SHARE_OF_USUAL = 0.9
# Above this identity, the view's other candidates are taken to be distractors.
_IDENTITY_TO_START_DISTRACTORS = 0.6
# Nothing is learnt from a candidate with more rivalry than this.
_MOST_RIVALRY_TO_LEARN = 0.5
# The identity check takes an example at most this often,
_EXAMPLE_SECONDS = 0.19
# and this many times less often above this identity, where there is little to learn.
_FAMILIAR_SLOWDOWN = 3
_FAMILIAR_IDENTITY = 0.9
# The track's age is at least this many probations, so that a young track, with few examples, gains them soon.
_PROBATIONS_IN_AGE = 3
# A given box is learnt from views that are off centre by this share of its size, as later views will be.
_GIVEN_BOX_SHIFT = 0.08


class LongTermLoop:
    """Steers a local tracker: decides where it looks, which candidate to believe, and when it learns."""

    def __init__(
        self,
        picture: Picture,
        box: Box,
        local_tracker: LocalTracker[Any],
        camera: CameraMotion,
        settings: LongTermSettings,
    ) -> None:
        self._local_tracker = local_tracker
        self._calibration = local_tracker.calibration
        self._ample_evidence = self._calibration.least_evidence + _AMPLE_MARGIN
        self._camera = camera
        self._settings = settings
        self._search = Search(use_templates=settings.sketches)
        self._distractors = Distractors()
        descriptors = local_tracker.propose(picture, box).describe(np.array([box]))
        self._identity = Identity(feature_count=descriptors.shape[1])
        self._now = 0.0
        """Seconds since the first frame."""
        self._last_example_time = 0.0
        self._restart(picture, box, velocity=0j)

    def update(self, picture: Picture) -> Result:
        """Find the target in the next frame, and learn from it if it is beyond doubt."""
        self._views_used = 0
        expected = self._predict(picture)
        local = self._local_candidate(picture, expected)
        best, accepted = self._decide(picture, local)
        self._status.note_identity(best.identity, picture.elapsed)

        if accepted:
            refined = self._accept(picture, best, expected, from_search=best is not local)
            self._learn_if_safe(picture, best, refined.reported)
        else:
            refined = self._coast(picture)

        if self._settings.rivals:
            target = refined.reported if accepted else None
            may_start = accepted and best.identity > _IDENTITY_TO_START_DISTRACTORS
            self._distractors.observe(local.view, target, self._span, may_start)
        return self._report(best, refined)

    def correct(self, picture: Picture, box: Box) -> None:
        """Go on from a box that is known to be right, and keep what was learnt."""
        self._camera.measure(picture)  # The next motion is measured from this picture.
        self._local_tracker.correct(picture, box)
        self._identity.drop_waiting_examples()
        track = self._motion.track
        was_on_target = not self._status.missing and overlap(box, track.box) > _ONE_OBJECT_OVERLAP
        if was_on_target:
            self._restart(picture, box, track.velocity)
        else:
            self._distractors = Distractors()  # The target may have been among them.
            self._restart(picture, box, velocity=0j)

    def _restart(self, picture: Picture, box: Box, velocity: complex) -> None:
        """Begin a track that is beyond doubt at a given box, and learn that box at once."""
        self._motion = TargetMotion(box, velocity)
        self._status = TrackStatus(self._calibration.least_identity_to_confirm)
        self._background_check = BackgroundCheck(picture, box)
        self._search.remember(picture, box, self._now)
        shift = _GIVEN_BOX_SHIFT * math.sqrt(box.w * box.h)
        for across, down in ((0, 0), (-shift, shift), (-shift, -shift), (shift, -shift)):
            view = self._local_tracker.propose(picture, Box(box.x + across, box.y + down, *box.size))
            self._identity.learn(view, box, self._now, probation_seconds=0)

    # Predicting and looking

    def _predict(self, picture: Picture) -> Box:
        """Move all that has a place on to this frame, and return the box in which the target is expected."""
        self._now += picture.elapsed
        camera = self._camera.measure(picture)
        for part in (self._motion, self._distractors, self._background_check, self._search):
            part.predict(camera, picture.elapsed)
        expected = self._confined(self._motion.track.box, picture)
        self._span = context_side(*expected.size)
        return expected

    def _local_candidate(self, picture: Picture, expected: Box) -> Candidate:
        """Return the best candidate round the predicted place."""
        motion = self._motion
        local = self._look(picture, expected, motion.track)
        if local.evidence >= self._ample_evidence or self._status.missing:
            return local

        # Waves or a crowd can pass for camera motion, so the prediction without it gets a look too.
        predictions_agree = abs(motion.disagreement) < _LEAST_DISAGREEMENT * self._span
        if predictions_agree or self._views_used >= self._settings.search_budget:
            return local
        retried = self._look(picture, motion.without_camera.box, motion.without_camera)
        if retried.evidence < max(local.evidence + _RETRY_GAIN, self._calibration.least_evidence):
            return local
        motion.overrule_camera()
        return retried

    def _look(self, picture: Picture, box: Box, prediction: MotionModel) -> Candidate:
        """Spend a view on this box, and return its best candidate. Nearness is measured from the `prediction`."""
        self._views_used += 1
        view = self._local_tracker.propose(picture, self._confined(box, picture))
        points = centres(view.boxes)
        best = best_candidate(
            view,
            self._calibration.score_weight,
            identity=self._identities(picture, view),
            nearness=prediction.nearness(points, self._span, widening=self._status.missing),
            claims=self._distractors.claims(points, self._span),
        )
        if picture.is_flat(box):  # Scores mean nothing where there is nothing to see.
            return best._replace(score=0.0, identity=0.0, evidence=0.0)
        return best

    def _identities(self, picture: Picture, view: View) -> Floats:
        """Return the identity of each of the view's candidates."""
        identities = self._identity.scores(view) if self._settings.identity_check else _STAND_IN_IDENTITY * view.scores
        if not picture.claimed:
            return identities
        claimed = overlap(view.boxes[:, None], picture.claimed).max(axis=1) > SAME_OBJECT
        return np.where(claimed, _CLAIMED_IDENTITY, identities)

    # Searching and deciding

    def _decide(self, picture: Picture, local: Candidate) -> tuple[Candidate, bool]:
        """Search if the local candidate leaves doubt. Return the best candidate, and whether to accept it."""
        status = self._status
        if local.evidence >= self._ample_evidence and not status.provisional:
            return local, True

        needed = self._ample_evidence if status.broken else self._calibration.least_evidence
        local_suffices = local.evidence >= needed
        thorough = not local_suffices or (status.provisional and local.identity < _POOR_IDENTITY)
        found = self._search_elsewhere(picture, local, thorough)
        if found is None:
            return local, local_suffices

        if overlap(found.box, local.box) >= _ONE_OBJECT_OVERLAP:
            to_beat = local.evidence + _RETRY_GAIN if local_suffices else local.evidence
            better = found if found.evidence > to_beat else local
            return better, better.evidence >= needed

        track_in_doubt = status.missing or status.provisional or not local_suffices
        if track_in_doubt and justifies_jump(found, local, self._motion.anchor, self._span):
            return found, True
        return local, local_suffices

    def _search_elsewhere(self, picture: Picture, local: Candidate, thorough: bool) -> Candidate | None:
        """Return the best candidate of further views, if it is promising. A `thorough` search uses the whole budget."""
        budget = self._settings.search_budget
        reserved_views = min(max(budget - _LEAST_SEARCHING_BUDGET, 0), _RESERVED_VIEWS)
        spare_views = budget - self._views_used - reserved_views
        if spare_views < 1:
            return None
        places = self._places_to_search(picture, local, count=spare_views if thorough else 1)
        candidates = (self._look(picture, place, self._motion.track) for place in places)
        best = max(candidates, key=lambda candidate: candidate.evidence)
        if not deserves_second_look(best, local):
            return None
        if not reserved_views:
            return best
        may_check = self._settings.alibi and reserved_views == _RESERVED_VIEWS
        if may_check and overlap(best.box, local.box) < _ONE_OBJECT_OVERLAP:
            self._rule_out_background(best.box)
        # The second look is centred on the candidate, and knows what the background check has just learnt.
        return self._look(picture, best.box, self._motion.track)

    def _places_to_search(self, picture: Picture, local: Candidate, count: int) -> list[Box]:
        track = self._motion.track
        places = []
        if not (self._status.broken or self._status.provisional):
            width, height = track.size
            places.append(Box.around(local.box.centre, (width * _RETRY_ZOOM, height * _RETRY_ZOOM)))
        if len(places) < count:
            places += self._search.places(picture, self._motion.anchor, track.position, self._span, count - len(places))
        return places

    def _rule_out_background(self, box: Box) -> None:
        """Teach the identity check that whatever stood at this box in the kept frame is not the target."""
        check = self._background_check
        place = check.unchecked_place(box)
        if place is not None:
            view = self._local_tracker.propose(check.picture, place)
            self._identity.rule_out(view, check.target)

    # Accepting or coasting

    def _accept(self, picture: Picture, candidate: Candidate, expected: Box, from_search: bool) -> Refined:
        """Move the track to this candidate."""
        expected = expected.towards(candidate.box, _SEARCH_TRUST if from_search else 0.0)
        refined = self._local_tracker.refine(candidate.view, candidate.row, expected)
        self._motion.update(self._confined(refined.steady, picture))

        far = candidate.nearness < FAR_BELOW
        jumped = far and from_search
        reappeared_far_off = far and self._status.missing
        if jumped or reappeared_far_off or not self._settings.velocity:
            self._motion.forget_velocity()  # Such a step says nothing of the target's speed.
        self._status.accept(candidate.identity, picture.elapsed, jumped)
        return refined

    def _coast(self, picture: Picture) -> Refined:
        """Give the prediction, for a frame in which no candidate was accepted."""
        if not self._status.missing:
            self._motion.start_coasting(self._status.provisional, self._span)
        self._status.miss(picture.elapsed)
        box = self._confined(self._motion.track.box, picture)
        return Refined(reported=box, steady=box)

    # Learning and reporting

    def _learn_if_safe(self, picture: Picture, candidate: Candidate, box: Box) -> None:
        """Learn from the accepted candidate, whose refined box this is, as far as it can be trusted."""
        status = self._status
        sure_identity = min(SURE_IDENTITY, _SURE_SHARE_OF_USUAL * status.usual_identity)
        if status.stable and candidate.identity > sure_identity:
            self._motion.renew_anchor()
            self._background_check.renew(picture, box)
            self._search.remember(picture, box, self._now)

        if status.stable and not self._is_suspect(candidate):
            self._local_tracker.learn(candidate.view, candidate.row, self._motion.track.box)
            self._take_example_if_due(candidate, box)
        else:
            self._identity.drop_waiting_examples()

    def _is_suspect(self, candidate: Candidate) -> bool:
        """Whether it might be an occluder or a look-alike, though it was good enough to accept."""
        return (
            candidate.identity < self._calibration.least_identity_to_learn * self._status.usual_identity
            or candidate.score < self._calibration.least_score_to_learn
            or candidate.rivalry > _MOST_RIVALRY_TO_LEARN
        )

    def _take_example_if_due(self, candidate: Candidate, box: Box) -> None:
        interval = _EXAMPLE_SECONDS
        if candidate.identity > _FAMILIAR_IDENTITY:
            interval *= _FAMILIAR_SLOWDOWN
        if self._now - self._last_example_time >= interval:
            self._last_example_time = self._now
            probation_seconds = min(self._calibration.probation_seconds, self._now / _PROBATIONS_IN_AGE)
            self._identity.learn(candidate.view, box, self._now, probation_seconds)

    def _report(self, best: Candidate, refined: Refined) -> Result:
        signals = signals_of(best, self._status)
        confidence = confidence_from(signals, self._calibration.confidence_weights)
        state = state_from(confidence, self._status, self._calibration.lost_below)
        return Result(refined.reported, confidence, state, signals, refined.mask, best.view.insight)

    def _confined(self, box: Box, picture: Picture) -> Box:
        return box.confined(picture.size, self._calibration.smallest_side)
