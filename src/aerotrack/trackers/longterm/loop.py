"""The long-term loop: predict, find the target, then accept it or coast, and learn only when sure."""

import math
from typing import Any

import numpy as np

from aerotrack.core.boxes import Box
from aerotrack.core.results import Result
from aerotrack.imaging.camera import CameraMotion
from aerotrack.imaging.picture import Picture
from aerotrack.trackers.longterm.confidence import confidence_from, signals_of, state_from
from aerotrack.trackers.longterm.evidence import FAR_BELOW, Candidate, on_one_object
from aerotrack.trackers.longterm.finder import Finder
from aerotrack.trackers.longterm.identity import Identity
from aerotrack.trackers.longterm.local_tracker import LocalTracker, Refined
from aerotrack.trackers.longterm.lookalikes.background_check import BackgroundCheck
from aerotrack.trackers.longterm.lookalikes.distractors import Distractors
from aerotrack.trackers.longterm.lookalikes.twins import Twins
from aerotrack.trackers.longterm.memory import Memory
from aerotrack.trackers.longterm.motion import TargetMotion
from aerotrack.trackers.longterm.search import Search
from aerotrack.trackers.longterm.settings import LongTermSettings
from aerotrack.trackers.longterm.status import SURE_IDENTITY, TrackStatus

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

    _memory: Memory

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
        self._camera = camera
        self._settings = settings
        self._now = 0.0
        """Seconds since the first frame."""
        self._last_example_time = 0.0
        descriptors = local_tracker.propose(picture, box).describe(np.array([box]))
        identity = Identity(feature_count=descriptors.shape[1])
        self._restart(picture, box, identity, Search(use_templates=settings.sketches), Distractors(), velocity=0j)

    def update(self, picture: Picture) -> Result:
        """Find the target in the next frame, and learn from it if it is beyond doubt."""
        memory = self._memory
        self._now += picture.elapsed
        memory.predict(self._camera.measure(picture), picture.elapsed)
        finder = Finder(picture, self._local_tracker, memory, self._settings)
        best, local, accepted = finder.find()
        memory.status.note_identity(best.identity, picture.elapsed)

        if accepted:
            refined = self._accept(picture, best, finder.expected, from_search=best is not local)
            self._learn_if_safe(picture, best, refined.reported)
        else:
            refined = self._coast(picture, finder.span)

        if self._settings.rivals:
            target = refined.reported if accepted else None
            may_start = accepted and best.identity > _IDENTITY_TO_START_DISTRACTORS
            memory.distractors.observe(local.view, target, finder.span, may_start)
        return self._report(best, refined)

    def correct(self, picture: Picture, box: Box) -> None:
        """Go on from a box that is known to be right, and keep what was learnt."""
        memory = self._memory
        self._camera.measure(picture)  # The next motion is measured from this picture.
        self._local_tracker.correct(picture, box)
        memory.identity.drop_waiting_examples()
        track = memory.motion.track
        was_on_target = not memory.status.missing and on_one_object(box, track.box)
        if was_on_target:
            self._restart(picture, box, memory.identity, memory.search, memory.distractors, track.velocity)
        else:  # The target may have been among the distractors.
            self._restart(picture, box, memory.identity, memory.search, Distractors(), velocity=0j)

    def _restart(
        self,
        picture: Picture,
        box: Box,
        identity: Identity,
        search: Search,
        distractors: Distractors,
        velocity: complex,
    ) -> None:
        """Begin a track that is beyond doubt at a given box, and learn that box at once."""
        status = TrackStatus(self._calibration.least_identity_to_confirm)
        motion = TargetMotion(box, velocity)
        self._memory = Memory(identity, search, distractors, motion, status, BackgroundCheck(picture, box))
        search.remember(picture, box, self._now)
        shift = _GIVEN_BOX_SHIFT * math.sqrt(box.w * box.h)
        for across, down in ((0, 0), (-shift, shift), (-shift, -shift), (shift, -shift)):
            view = self._local_tracker.propose(picture, Box(box.x + across, box.y + down, *box.size))
            identity.learn(view, box, self._now, probation_seconds=0)

    # Accepting or coasting

    def _accept(self, picture: Picture, candidate: Candidate, expected: Box, from_search: bool) -> Refined:
        """Move the track to this candidate."""
        expected = expected.towards(candidate.box, _SEARCH_TRUST if from_search else 0.0)
        refined = self._local_tracker.refine(candidate.view, candidate.row, expected)
        self._memory.motion.update(self._confined(refined.steady, picture))

        far = candidate.nearness < FAR_BELOW
        jumped = far and from_search
        reappeared_far_off = far and self._memory.status.missing
        if jumped or reappeared_far_off or not self._settings.velocity:
            self._memory.motion.forget_velocity()  # Such a step says nothing of the target's speed.
        self._memory.status.accept(candidate.identity, candidate.score, picture.elapsed, jumped)
        return refined

    def _coast(self, picture: Picture, span: float) -> Refined:
        """Give the prediction, for a frame in which no candidate was accepted."""
        if not self._memory.status.missing:
            self._memory.motion.start_coasting(self._memory.status.provisional, span)
        self._memory.status.miss(picture.elapsed)
        box = self._confined(self._memory.motion.track.box, picture)
        return Refined(reported=box, steady=box)

    # Learning and reporting

    def _learn_if_safe(self, picture: Picture, candidate: Candidate, box: Box) -> None:
        """Learn from the accepted candidate, whose refined box this is, as far as it can be trusted."""
        status = self._memory.status
        sure_identity = min(SURE_IDENTITY, _SURE_SHARE_OF_USUAL * status.usual_identity)
        if status.stable and candidate.identity > sure_identity:
            self._memory.twins = Twins()
            if status.in_clear_view:
                self._memory.motion.renew_anchor()
            self._memory.background_check.renew(picture, box)
            self._memory.search.remember(picture, box, self._now)

        if status.stable and not self._is_suspect(candidate):
            self._local_tracker.learn(candidate.view, candidate.row, self._memory.motion.track.box)
            self._take_example_if_due(candidate, box)
        else:
            self._memory.identity.drop_waiting_examples()

    def _is_suspect(self, candidate: Candidate) -> bool:
        """Whether it might be an occluder or a look-alike, though it was good enough to accept."""
        return (
            candidate.identity < self._calibration.least_identity_to_learn * self._memory.status.usual_identity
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
            self._memory.identity.learn(candidate.view, box, self._now, probation_seconds)

    def _report(self, best: Candidate, refined: Refined) -> Result:
        signals = signals_of(best, self._memory.status, refined.second_score)
        confidence = confidence_from(signals, self._calibration.confidence_weights)
        state = state_from(confidence, self._memory.status, self._calibration)
        return Result(refined.reported, confidence, state, signals, refined.mask, best.view.insight)

    def _confined(self, box: Box, picture: Picture) -> Box:
        return box.confined(picture.size, self._calibration.smallest_side)
