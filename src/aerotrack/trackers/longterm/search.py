"""Where to look for a lost target: round its last sure place, and wherever a coarse template of it matches.

Points are complex numbers, x + iy, in pixels. A span is about twice the target's size.
"""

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

# One place in this many is by the anchor even when there are leads, for a target whose appearance has changed.
_ANCHOR_PLACE_PERIOD = 3
# Of the places by the anchor, one in this many is the anchor itself. The others lie on rings round it.
_RING_CENTRE_PERIOD = 3
# One match of a template in this many covers the anchor's surroundings. The others step through the whole frame.
_ANCHOR_REGION_PERIOD = 3
# Sizes to try in turn, against the anchor's: the target may have come nearer or gone further.
_ZOOMS = (1, 1.4, 1, 0.7, 1)
# In spans. A view takes in whatever is this close to its centre.
_VIEW_REACH = 0.5

# In radians. Places this far apart on a ring never repeat, and spread evenly.
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
# The inner ring's radius.
_INNER_RING_SPANS = 1.2
# The outer ring starts there, and widens while the target is unseen,
_WIDENING_SPANS_A_SECOND = 0.5
# up to this radius.
_WIDEST_RING_SPANS = 2.5

# The most leads that one match of a template gives.
_LEADS_A_MATCH = 3
# The templates are matched only when fewer leads than this are waiting.
_ENOUGH_LEADS = 2
# The weight of a lead's nearness to the anchor, where that of its correlation is 1.
_NEARNESS_WEIGHT = 0.3
# A lead that has waited this long for a view is out of date.
_LEAD_SECONDS = 0.35
# A place that gave a lead is passed over for this long, so that others get their turn.
_REST_SECONDS = 1.0


class Search:
    """Hands out places to look at, a few in each frame. A *lead* is a place where a coarse template matched."""

    def __init__(self, use_templates: bool) -> None:
        self._templates = CoarseTemplates()
        self._use_templates = use_templates
        self._leads: list[MotionModel] = []
        self._resting: list[MotionModel] = []
        # The turns run on from frame to frame, so that a small budget still covers everything in time.
        self._place_turns = count(1)
        self._ring_turns = count(1)
        self._region_turns = count(1)
        self._zooms = cycle(_ZOOMS)

    def remember(self, picture: Picture, box: Box, now: float) -> None:
        """Offer a box that surely shows the target, as a template. `now` is in seconds."""
        self._templates.add(picture, box, now)

    def predict(self, camera: Similarity, seconds: float) -> None:
        """Move the remembered places with the camera, and forget the old ones."""
        for place in self._leads + self._resting:
            place.predict(camera, seconds)
        self._leads = [lead for lead in self._leads if lead.unseen < _LEAD_SECONDS]
        self._resting = [place for place in self._resting if place.unseen < _REST_SECONDS]

    def places(self, picture: Picture, anchor: MotionModel, predicted: complex, span: float, wanted: int) -> list[Box]:
        """Return the next `wanted` boxes to look at. The `predicted` point has a view of its own, so it needs none."""
        if self._use_templates and len(self._leads) < min(wanted, _ENOUGH_LEADS):
            self._find_leads(picture, anchor, predicted, span)
        places = []
        for _ in range(wanted):
            is_anchor_turn = next(self._place_turns) % _ANCHOR_PLACE_PERIOD == 0
            if is_anchor_turn or not self._leads:
                places.append(self._place_by_anchor(picture, anchor, predicted, span))
            else:
                places.append(self._leads.pop(0).box)
        return places

    def _place_by_anchor(self, picture: Picture, anchor: MotionModel, predicted: complex, span: float) -> Box:
        """Return the next place on the inner ring, on the outer ring, or at the anchor itself."""
        turn = next(self._ring_turns)
        point = complex(*anchor.box.confined(picture.size, smallest_side=0).centre)
        is_centre_turn = turn % _RING_CENTRE_PERIOD == 0
        centre_in_view = abs(point - predicted) < _VIEW_REACH * span
        if centre_in_view or not is_centre_turn:
            radius = _INNER_RING_SPANS
            if turn % 2 == 1:
                radius = min(radius + _WIDENING_SPANS_A_SECOND * anchor.unseen, _WIDEST_RING_SPANS)
            point += cmath.rect(radius * span, _GOLDEN_ANGLE * turn)
        return Box.around((point.real, point.imag), self._next_size(anchor))

    def _find_leads(self, picture: Picture, anchor: MotionModel, predicted: complex, span: float) -> None:
        """Match a template against the next region, and queue the best places that are new."""
        size = self._next_size(anchor)
        region = self._next_region(picture.size, anchor, size)
        points, correlations = self._templates.matches(picture, region, size)
        promise = correlations + _NEARNESS_WEIGHT * anchor.nearness(points, span)
        for covered in (predicted, *(place.position for place in self._resting)):
            promise[abs(points - covered) < _VIEW_REACH * span] = -1
        for index in np.argsort(-promise)[:_LEADS_A_MATCH]:
            if promise[index] > 0:
                point = complex(points[index])
                self._leads.append(MotionModel(point, size))
                self._resting.append(MotionModel(point, size))

    def _next_size(self, anchor: MotionModel) -> Pair:
        zoom = next(self._zooms)
        width, height = anchor.size
        return width * zoom, height * zoom

    def _next_region(self, frame_size: Pair, anchor: MotionModel, target_size: Pair) -> Box:
        """Return the part of the frame to match next: the anchor's surroundings, or a cell of a grid over the frame."""
        turn = next(self._region_turns)
        frame_width, frame_height = frame_size
        width, height = region_size(target_size, frame_size)
        if turn % _ANCHOR_REGION_PERIOD == 1:
            x, y = anchor.box.centre
        else:
            columns = math.ceil(frame_width / width)
            rows = math.ceil(frame_height / height)
            grid_turn = turn * (_ANCHOR_REGION_PERIOD - 1) // _ANCHOR_REGION_PERIOD
            row, column = divmod(grid_turn % (rows * columns), columns)
            x = (column + 0.5) * width
            y = (row + 0.5) * height
        x = min(max(x, width / 2), frame_width - width / 2)
        y = min(max(y, height / 2), frame_height - height / 2)
        return Box.around((x, y), (width, height))
