"""Short tracks of the target's look-alikes, after Siam R-CNN: what continues one of these is not the target.

Points are complex numbers, x + iy, in pixels. A span is about twice the target's size.
"""

import math

import numpy as np

from aerotrack.core.arrays import Complexes, Floats
from aerotrack.core.boxes import Box, overlap
from aerotrack.core.similarity import Similarity
from aerotrack.numerics.motion_model import MotionModel
from aerotrack.trackers.longterm.local_tracker import View

# Only the newest this many tracks are kept, which bounds the work in a crowd.
_MOST_TRACKS = 8
# A track that is unseen for this long ends.
_LIFE_SECONDS = 1.0
# A track's claim grows to its full strength over this many sightings after the first.
_ESTABLISHED_SIGHTINGS = 4

# A candidate with a lower score is too unlike the target to be mistaken for it.
_LEAST_SCORE = 0.3
# A candidate that overlaps the target by more than this may be the target, or part of it.
_MOST_TARGET_OVERLAP = 0.15
# A candidate that overlaps an earlier one by more than this is the same object.
_DUPLICATE_OVERLAP = 0.3

# The distance from a track at which its claim has fallen to a half.
_CLAIM_SPANS = 0.25
# A candidate within this distance of a track continues it.
_GATE_SPANS = 0.3
# Both distances grow by this many times their size for each second that the track is unseen.
_WIDENING_A_SECOND = 2


class Distractors:
    """The tracks of the objects near the target that the local tracker also scores well."""

    def __init__(self) -> None:
        self._tracks: list[MotionModel] = []

    def predict(self, camera: Similarity, seconds: float) -> None:
        """Move each track on to the next frame, with the camera and at its own speed."""
        for track in self._tracks:
            track.predict(camera, seconds)

    def claims(self, points: Complexes, span: float) -> Floats:
        """Return for each point, from 0 to 1, how well some distractor explains a candidate there."""
        claims = np.zeros(len(points))
        for track in self._tracks:
            established = min(track.sightings / _ESTABLISHED_SIGHTINGS, 1)
            strength = established * math.exp(-track.unseen)
            distances = abs(points - track.position) / (_CLAIM_SPANS * span * _widening(track))
            # The fourth power keeps the claim nearly whole inside its distance, and nearly nothing outside.
            claims = np.maximum(claims, strength / (1 + distances**4))
        return claims

    def observe(self, view: View, target: Box | None, span: float, may_start: bool) -> None:
        """Continue the tracks with the view's candidates other than the `target`, which is None if it is missing.

        Give `may_start` only while the target is known to be elsewhere, or it would become its own distractor.
        """
        unmatched = list(self._tracks)
        for box in _other_objects(view, target):
            track = _continued_track(unmatched, complex(*box.centre), span)
            if track is not None:
                track.update(box)
                unmatched.remove(track)
            elif may_start:
                self._tracks.append(MotionModel.at(box))
        alive = [track for track in self._tracks if track.unseen < _LIFE_SECONDS]
        self._tracks = alive[-_MOST_TRACKS:]


def _other_objects(view: View, target: Box | None) -> list[Box]:
    """Return one box for each object in the view, besides the target, that scores well."""
    if target is not None and len(view.boxes) == 1:  # A lone candidate is taken to be the target.
        return []
    boxes = view.boxes[view.scores >= _LEAST_SCORE]
    if target is not None:
        boxes = boxes[overlap(boxes, target) <= _MOST_TARGET_OVERLAP]
    objects = []
    while len(boxes):
        first = Box(*boxes[0].tolist())
        objects.append(first)
        boxes = boxes[1:]
        if len(boxes):
            boxes = boxes[overlap(boxes, first) <= _DUPLICATE_OVERLAP]
    return objects


def _continued_track(tracks: list[MotionModel], point: complex, span: float) -> MotionModel | None:
    """Return the track nearest to the point, if the point is within its gate."""
    if not tracks:
        return None
    nearest = min(tracks, key=lambda track: abs(track.position - point))
    gate = _GATE_SPANS * span * _widening(nearest)
    return nearest if abs(nearest.position - point) < gate else None


def _widening(track: MotionModel) -> float:
    return 1 + _WIDENING_A_SECOND * track.unseen
