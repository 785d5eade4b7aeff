"""The long-term loop: predict, look, search if in doubt, then accept or coast, and learn only when sure.

Distances are in spans: the side of the target's context square, about twice its size.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from aerotrack.core.boxes import Box, overlap
from aerotrack.core.results import Result
from aerotrack.core.similarity import Similarity
from aerotrack.imaging.camera import CameraMotion
from aerotrack.imaging.crops import context_side
from aerotrack.imaging.picture import SAME_OBJECT, Picture
from aerotrack.numerics.motion_model import MotionModel, centres
from aerotrack.trackers.longterm.background_check import BackgroundCheck
from aerotrack.trackers.longterm.confidence import assess
from aerotrack.trackers.longterm.distractors import Distractors
from aerotrack.trackers.longterm.evidence import NEAR, Candidate, best_candidate, is_promising, outdoes
from aerotrack.trackers.longterm.identity import Identity
from aerotrack.trackers.longterm.local_tracker import LocalTracker, Refined
from aerotrack.trackers.longterm.search import Search
from aerotrack.trackers.longterm.settings import LongTermSettings
from aerotrack.trackers.longterm.status import SURE_IDENTITY, TrackStatus

_MARGIN = 0.2  # Evidence this far above enough needs no search, and is asked for after a break.
_SAME = 0.2  # The overlap of two boxes on one object.
_RETRY_ZOOM, _RETRY_GAIN = 1.4, 0.15
_WELL_KNOWN = 0.9  # Above this identity there is little to learn.
_FAIR = 0.5  # A score or an identity under this is poor, and a rivalry over it is strong.
_LESSON_SECONDS, _ROLLBACK_SECONDS = 0.19, 1.5
_KEPT_VIEWS = 2  # Of the budget, for the alibi and the second look.
_MISLED = 0.15


class LongTermLoop:
    def __init__(
        self,
        picture: Picture,
        box: Box,
        local_tracker: LocalTracker[Any],
        camera: CameraMotion,
        settings: LongTermSettings,
    ) -> None:
        self._local_tracker, self._calibration, self._settings = local_tracker, local_tracker.calibration, settings
        self._camera, self._search, self._distractors = camera, Search(settings.sketches), Distractors()
        self._identity = Identity(local_tracker.propose(picture, box).describe(np.array([box])).shape[1])
        self._clock = self._last_lesson = 0.0
        self._restart(picture, box, velocity=0j)

    def correct(self, picture: Picture, box: Box) -> None:
        self._camera.measure(picture)
        self._local_tracker.correct(picture, box)
        self._identity.drop_unproven()
        agrees = not self._status.missing and overlap(box, self._target.box) > _SAME
        self._distractors = self._distractors if agrees else Distractors()
        self._restart(picture, box, self._target.velocity if agrees else 0j)

    def update(self, picture: Picture) -> Result:
        status = self._status
        expected = self._predict(picture)
        self._views = 0
        local = self._look(picture, expected)
        if local.evidence < self._calibration.enough + _MARGIN and not status.missing:
            local = self._without_camera(picture, local)
        found, seen = self._decide(picture, local)
        status.note(found.identity, picture.elapsed)
        settled = self._accept(picture, found, expected, searched=found is not local) if seen else self._coast(picture)
        if self._settings.rivals:
            self._distractors.observe(
                local.view, settled.reported if seen else None, self._span, found.identity * seen > 0.6
            )
        chance, state, signals = assess(found, status, self._calibration)
        return Result(settled.reported, chance, state, signals, settled.mask, found.view.insight)

    def _restart(self, picture: Picture, box: Box, velocity: complex) -> None:
        self._target = replace(MotionModel.at(box), velocity=velocity)
        self._course = MotionModel.at(box)
        """The target again, as if the camera stood still."""
        self._anchor = replace(self._target)
        """Where the target was last beyond doubt, carried forward since."""
        self._status, self._background_check = TrackStatus(self._calibration.least_proof), BackgroundCheck(picture, box)
        self._search.remember(picture, box, self._clock)
        step = 0.08 * math.sqrt(box.w * box.h)
        for across, down in ((0, 0), (-step, step), (-step, -step), (step, -step)):
            view = self._local_tracker.propose(picture, Box(box.x + across, box.y + down, *box.size))
            self._identity.learn(view, box, self._clock, probation=0)

    def _predict(self, picture: Picture) -> Box:
        self._clock += picture.elapsed
        camera = self._camera.measure(picture)
        for moving in (self._target, self._anchor, self._distractors, self._background_check, self._search):
            moving.predict(camera, picture.elapsed)
        self._course.predict(Similarity(), picture.elapsed)
        expected = self._confined(self._target.box, picture)
        self._span = context_side(*expected.size)
        return expected

    def _look(self, picture: Picture, box: Box, target: MotionModel | None = None) -> Candidate:
        self._views += 1
        view = self._local_tracker.propose(picture, self._confined(box, picture))
        identity = self._identity.scores(view) if self._settings.identity_check else 0.8 * view.scores
        if picture.claimed:
            taken = overlap(view.boxes[:, None], picture.claimed).max(axis=1) > SAME_OBJECT
            identity = np.where(taken, -1.0, identity)
        points = centres(view.boxes)
        nearness = (target or self._target).nearness(points, self._span, widening=self._status.missing > 0)
        claims = self._distractors.claims(points, self._span)
        best = best_candidate(view, self._calibration.score_weight, identity, nearness, claims)
        return best._replace(score=0.0, identity=0.0, evidence=0.0) if picture.is_flat(box) else best

    def _without_camera(self, picture: Picture, local: Candidate) -> Candidate:
        """Waves or a crowd can pass for camera motion, so the target's plain course across the image gets a look."""
        error = self._course.position - self._target.position
        if abs(error) < _MISLED * self._span or self._settings.search_budget < 2:
            return local
        other = self._look(picture, self._course.box, self._course)
        if other.evidence < max(local.evidence + _RETRY_GAIN, self._calibration.enough):
            return local
        self._target = replace(self._course, velocity=self._target.velocity + error / self._target.unseen)
        return other

    def _decide(self, picture: Picture, local: Candidate) -> tuple[Candidate, bool]:
        """The best candidate, and whether it is good enough."""
        status = self._status
        needed = self._calibration.enough + _MARGIN * status.broken
        seen = local.evidence >= needed
        if not status.provisional and local.evidence >= self._calibration.enough + _MARGIN:
            return local, seen
        other = self._best_elsewhere(picture, local, not seen or (status.provisional and local.identity < _FAIR))
        if other is None:
            return local, seen
        if overlap(other.box, local.box) >= _SAME:
            better = other if other.evidence > local.evidence + _RETRY_GAIN * seen else local
            return better, better.evidence >= needed
        in_doubt = status.missing or status.provisional or not seen
        return (other, True) if in_doubt and outdoes(other, local, self._anchor, self._span) else (local, seen)

    def _best_elsewhere(self, picture: Picture, local: Candidate, thorough: bool) -> Candidate | None:
        spare, tiles = self._settings.search_budget - self._views - _KEPT_VIEWS, []
        if spare < 1:
            return None
        if not (self._status.broken or self._status.provisional):
            width, height = self._target.size
            tiles.append(Box.around(local.box.centre, (width * _RETRY_ZOOM, height * _RETRY_ZOOM)))
        if count := (spare if thorough else 1) - len(tiles):
            tiles += self._search.tiles(picture, self._anchor, self._target.position, self._span, count)
        best = max((self._look(picture, tile) for tile in tiles), key=lambda candidate: candidate.evidence)
        if not is_promising(best, local):
            return None
        far = overlap(best.box, local.box) < _SAME
        if far and self._settings.alibi and (place := self._background_check.unchecked_place(best.box)):
            self._identity.rule_out(
                self._local_tracker.propose(self._background_check.picture, place), self._background_check.target
            )
        return self._look(picture, best.box)

    def _accept(self, picture: Picture, found: Candidate, expected: Box, searched: bool) -> Refined:
        settled = self._local_tracker.refine(found.view, found.number, expected.towards(found.box, 0.5 * searched))
        self._target.see(self._confined(settled.steady, picture))
        self._course.see(self._target.box)
        far = found.nearness < NEAR
        if (far and (searched or self._status.missing)) or not self._settings.velocity:
            self._target.velocity = self._course.velocity = 0j
        self._status.accept(found.identity, picture.elapsed, jumped=far and searched)
        if not (self._status.settled and self._learn(picture, found, settled.reported)):
            self._identity.drop_unproven()
        return settled

    def _learn(self, picture: Picture, found: Candidate, box: Box) -> bool:
        if found.identity > min(SURE_IDENTITY, 0.9 * self._status.usual_identity):
            self._anchor = replace(self._target)
            self._background_check.renew(picture, box)
            self._search.remember(picture, box, self._clock)
        unlike = found.identity < self._calibration.least_identity * self._status.usual_identity
        if unlike or found.score < self._calibration.least_score or found.rivalry > _FAIR:
            return False
        self._local_tracker.learn(found.view, found.number, self._target.box)
        if self._clock - self._last_lesson >= _LESSON_SECONDS * (3 if found.identity > _WELL_KNOWN else 1):
            self._last_lesson = self._clock
            self._identity.learn(found.view, box, self._clock, min(self._calibration.probation, self._clock / 3))
        return True

    def _coast(self, picture: Picture) -> Refined:
        if not self._status.missing:  # The last frames before a loss are often spoilt by the occluder.
            close = abs(self._anchor.position - self._target.position) < self._span
            if self._status.provisional or (close and self._anchor.unseen < _ROLLBACK_SECONDS):
                self._target = replace(self._anchor, unseen=self._target.unseen)
            else:
                self._anchor = replace(self._target)
        self._status.miss(picture.elapsed)
        box = self._confined(self._target.box, picture)
        return Refined(box, box)

    def _confined(self, box: Box, picture: Picture) -> Box:
        return box.confined(picture.size, self._calibration.smallest_side)
