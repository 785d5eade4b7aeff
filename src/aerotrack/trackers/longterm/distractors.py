"""Short tracks of the target's look-alikes, after Siam R-CNN: what continues one of these is not the target."""

import math

import numpy as np

from aerotrack.core.arrays import Complexes, Floats
from aerotrack.core.boxes import Box, overlap
from aerotrack.core.similarity import Similarity
from aerotrack.numerics.motion_model import MotionModel
from aerotrack.trackers.longterm.local_tracker import View

_MOST, _LIFE_SECONDS, _ESTABLISHED = 8, 1.0, 4
_LEAST_SCORE = 0.3
_CLAIM, _GATE = 0.25, 0.3  # In spans; both widen while a rival is unseen.


class Distractors:
    def __init__(self) -> None:
        self._movers: list[MotionModel] = []

    def predict(self, camera: Similarity, seconds: float) -> None:
        for mover in self._movers:
            mover.predict(camera, seconds)

    def claims(self, points: Complexes, span: float) -> Floats:
        """For each point, from 0 to 1: how well some rival explains a candidate there."""
        claims = np.zeros(len(points))
        for mover in self._movers:
            standing = min(mover.sightings / _ESTABLISHED, 1) * math.exp(-mover.unseen)
            distances = abs(points - mover.position) / (_CLAIM * span * (1 + 2 * mover.unseen))
            claims = np.maximum(claims, standing / (1 + distances**4))
        return claims

    def observe(self, view: View, target: Box | None, span: float, may_start: bool) -> None:
        """Follow the view's other candidates. New rivals start only while the target is known to be elsewhere."""
        boxes, free = view.boxes[view.scores >= _LEAST_SCORE], list(self._movers)
        if target is not None:
            boxes = boxes[overlap(boxes, target) <= 0.15] if len(view.boxes) > 1 else boxes[:0]
        while len(boxes):
            box, boxes = Box(*boxes[0].tolist()), boxes[1:]
            boxes = boxes[overlap(boxes, box) <= 0.3] if len(boxes) else boxes
            point = complex(*box.centre)
            nearest = min(free, key=lambda mover: abs(mover.position - point), default=None)
            if nearest and abs(nearest.position - point) < _GATE * span * (1 + 2 * nearest.unseen):
                nearest.see(box)
                free.remove(nearest)
            elif may_start:
                self._movers.append(MotionModel.at(box))
        self._movers = [mover for mover in self._movers if mover.unseen < _LIFE_SECONDS][-_MOST:]
