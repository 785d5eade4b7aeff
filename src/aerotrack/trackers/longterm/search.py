"""Where to look for a lost target: round its last sure place, and wherever a sketch of it matches."""

import cmath
import math
from itertools import count, cycle

import numpy as np

from aerotrack.core.arrays import Pair
from aerotrack.core.boxes import Box
from aerotrack.core.similarity import Similarity
from aerotrack.imaging.picture import Picture
from aerotrack.numerics.motion_model import MotionModel
from aerotrack.trackers.longterm.coarse_templates import CoarseTemplates, region_size

_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_RING_SPANS, _RING_SPANS_A_SECOND, _WIDEST_RING_SPANS = 1.2, 0.5, 2.5
_ZOOMS = 1, 1.4, 1, 0.7, 1
_LEADS_A_MATCH, _LEAD_SECONDS = 3, 0.35
_NEARNESS_WEIGHT = 0.3
_REST_SECONDS = 1.0  # A place that was looked at is passed over for this long.


class Search:
    def __init__(self, use_sketches: bool) -> None:
        self._templates, self._use_sketches = CoarseTemplates(), use_sketches
        self._leads: list[MotionModel] = []
        self._visited: list[MotionModel] = []
        self._tiles, self._rings, self._regions, self._zooms = count(1), count(1), count(1), cycle(_ZOOMS)

    def remember(self, picture: Picture, box: Box, now: float) -> None:
        self._templates.add(picture, box, now)

    def predict(self, camera: Similarity, seconds: float) -> None:
        for mover in self._leads + self._visited:
            mover.predict(camera, seconds)
        self._leads = [mover for mover in self._leads if mover.unseen < _LEAD_SECONDS]
        self._visited = [mover for mover in self._visited if mover.unseen < _REST_SECONDS]

    def tiles(self, picture: Picture, anchor: MotionModel, watched: complex, span: float, wanted: int) -> list[Box]:
        """One in three goes round the anchor, for a target whose look has changed. `watched` is seen anyway."""
        if self._use_sketches and len(self._leads) < min(wanted, _LEADS_A_MATCH - 1):
            self._leads += self._new_leads(picture, anchor, watched, span)
        return [
            self._leads.pop(0).box
            if next(self._tiles) % 3 and self._leads
            else self._on_ring(picture, anchor, watched, span)
            for _ in range(wanted)
        ]

    def _on_ring(self, picture: Picture, anchor: MotionModel, watched: complex, span: float) -> Box:
        turn, point = next(self._rings), complex(*anchor.box.confined(picture.size, 0).centre)
        if turn % 3 or abs(point - watched) < span / 2:
            radius = min(_RING_SPANS + _RING_SPANS_A_SECOND * anchor.unseen * (turn % 2), _WIDEST_RING_SPANS)
            point += cmath.rect(radius * span, _GOLDEN_ANGLE * turn)
        return MotionModel(point, self._next_size(anchor)).box

    def _new_leads(self, picture: Picture, anchor: MotionModel, watched: complex, span: float) -> list[MotionModel]:
        size = self._next_size(anchor)
        points, likeness = self._templates.matches(picture, self._next_region(picture.size, anchor, size), size)
        promise = likeness + _NEARNESS_WEIGHT * anchor.nearness(points, span)
        for seen in (watched, *(mover.position for mover in self._visited)):
            promise[abs(points - seen) < span / 2] = -1
        best = [complex(points[index]) for index in np.argsort(-promise)[:_LEADS_A_MATCH] if promise[index] > 0]
        self._visited += [MotionModel(point, size) for point in best]
        return [MotionModel(point, size) for point in best]

    def _next_size(self, anchor: MotionModel) -> Pair:
        zoom = next(self._zooms)
        return anchor.size[0] * zoom, anchor.size[1] * zoom

    def _next_region(self, frame: Pair, anchor: MotionModel, target: Pair) -> Box:
        """One in three is the anchor's surroundings. The others step through a grid that covers the frame."""
        turn, size, wanted = next(self._regions), region_size(target, frame), anchor.box.centre
        if turn % 3 != 1:
            columns, rows = (math.ceil(end / side) for end, side in zip(frame, size, strict=True))
            row, column = divmod(2 * turn // 3 % (rows * columns), columns)
            wanted = (column + 0.5) * size[0], (row + 0.5) * size[1]
        x, y = (min(max(at, side / 2), end - side / 2) for at, side, end in zip(wanted, size, frame, strict=True))
        return Box.around((x, y), size)
