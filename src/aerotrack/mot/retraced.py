"""Tracking targets a second time, led by an earlier run over the same frames."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.core.boxes import Box, overlap
from aerotrack.core.frames import Frame
from aerotrack.core.results import Result, State
from aerotrack.core.steps import Target
from aerotrack.imaging.picture import Picture
from aerotrack.trackers.base import Tracker

# Where the guide is sure, a tracker that has been elsewhere and unsure for this long starts again from the guide.
_PATIENCE_SECONDS = 0.25
# Boxes that overlap by less than this are on different objects.
_APART = 0.3

Guide = Callable[[int], list[Target]]
"""Gives the earlier run's targets in the frame of this number."""


class RetracedTargets:
    """A `MultiTracker` that takes each target up where the guide is sure of it, and carries it on by itself.

    Each id has one of the `trackers`, which already knows the user's first box. It starts again at the `marks`, which
    are frames and ids. It keeps off the other targets unless `independent`, and off the boxes that `avoid` gives.

    There is a result for each of the guide's. It is lost where the tracker has only just started, or has not, so
    whatever is not lost follows on from the frame before.
    """

    def __init__(
        self,
        trackers: Mapping[int, Tracker],
        guide: Guide,
        marks: set[tuple[int, int]],
        independent: bool,
        avoid: Guide = lambda number: [],
    ) -> None:
        self._trackers = trackers
        self._guide = guide
        self._marks = marks
        self._independent = independent
        self._avoid = avoid
        self._astray_seconds: dict[int, float] = {}
        """By id, for the targets that have been taken up."""

    def update(self, frame: Frame, picture: Picture) -> list[Target]:
        guides = self._guide(frame.number)
        held = [] if self._independent else [guide for guide in guides if guide.result.state != State.LOST]
        held_boxes = np.array([guide.result.box for guide in held]).reshape(-1, 4)
        avoided = self._avoid(frame.number)
        targets = []
        for guide in guides:
            picture.claimed = _boxes_of_others(held_boxes, guide.result)
            picture.claimed += [other.result.box for other in avoided if other.id == guide.id]
            is_marked = (frame.number, guide.id) in self._marks
            targets.append(guide._replace(result=self._follow(guide, picture, is_marked)))
        return targets

    def _follow(self, guide: Target, picture: Picture, is_marked: bool) -> Result:
        result = Result(guide.result.box, 0.0, State.LOST)
        if guide.result.absent:
            self._astray_seconds.pop(guide.id, None)
            return result
        tracker = self._trackers[guide.id]
        if guide.id in self._astray_seconds:
            result = tracker.update(picture)
        if guide.result.state != State.TRACKING:
            return result

        apart = overlap(result.box, guide.result.box) < _APART
        astray = result.state == State.LOST or (apart and result.state == State.UNCERTAIN)
        seconds = self._astray_seconds.get(guide.id, math.inf) + picture.elapsed if astray else 0.0
        self._astray_seconds[guide.id] = seconds
        if seconds < _PATIENCE_SECONDS and not is_marked:
            return result
        tracker.correct(picture, guide.result.box)
        self._astray_seconds[guide.id] = 0.0
        return result if is_marked else replace(result, confidence=0.0, state=State.LOST)


def _boxes_of_others(held_boxes: Floats, own: Result) -> list[Box]:
    """Leave out the target's own box, and any that it was already allowed to overlap."""
    if own.state != State.LOST:
        held_boxes = held_boxes[overlap(held_boxes, own.box) < _APART]
    return [Box(*box) for box in held_boxes.tolist()]
