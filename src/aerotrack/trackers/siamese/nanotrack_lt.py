"""NanoTrack v3 as a local tracker of the long-term layer."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.core.boxes import Box
from aerotrack.core.results import Insight
from aerotrack.imaging.crops import TEMPLATE_PIXELS, Crop, merged_boxes, shape_penalty
from aerotrack.imaging.features.descriptors import pooled, unit_rows, with_gradients_and_colours
from aerotrack.imaging.picture import Picture
from aerotrack.networks.architectures.nanotrack import STRIDE, NanotrackNetwork
from aerotrack.networks.weights.catalogue import NANOTRACK
from aerotrack.networks.weights.store import verified_folder
from aerotrack.trackers.longterm.base import LongTermTracker
from aerotrack.trackers.longterm.local_tracker import Calibration, ConfidenceWeights, LocalTracker, Refined
from aerotrack.trackers.longterm.settings import LongTermSettings

# The side of the search crop in the network. Camera motion and velocity leave less to search than the published 255.
_SEARCH_PIXELS = 223
# How much a change of size or aspect lowers the score, as published.
_SHAPE_PENALTY = 0.138
# How far crops are stretched to make the target square, from 0 to 1, so that side-by-side neighbours part.
_SQUARING = 0.7
# A box is described by the backbone's features at this many points a side.
_DESCRIPTOR_GRID = 3

# In each frame, the size to look with goes this share of the way to the one found, times the score.
_SIZE_RATE = 0.4
# The reported size goes this share of the rest of the way. It feeds nothing back, so it can afford to be quicker.
_REPORTED_SIZE_RATE = 0.4

# The time constant of the running appearance,
_APPEARANCE_SECONDS = 10.0
# and the largest share of it that one frame may replace, however long the gap before it.
_MOST_APPEARANCE_RATE = 0.1

# Each edge is tried this share of the box's side further out, and as far in.
_EDGE_STEP = 0.15
# What that does to x, y, w and h, in shares of the sides.
_OUTWARD_MOVES = _EDGE_STEP * np.array(
    [
        [-1, 0, 1, 0],  # Left
        [0, 0, 1, 0],  # Right
        [0, -1, 0, 1],  # Top
        [0, 0, 0, 1],  # Bottom
    ]
)
# An edge's pull is how much higher the cosine with the stored appearance is further out than further in, up to this.
_MOST_PULL = 0.1
# For each unit of pull, a side grows by this share of itself,
_SIZE_GAIN = 2.0
# and the centre moves by this share of the side.
_CENTRE_GAIN = 0.25


@dataclass(frozen=True)
class NanotrackView:
    """The network's answer to one search crop."""

    picture: Picture
    crop: Crop
    features: Floats
    """(rows, columns, channels): the backbone's map of the crop."""
    chances: Floats
    """(rows, columns): for each cell, the chance that it is on the target."""
    boxes: Floats
    scores: Floats

    def insight(self) -> Insight:
        return Insight(self.chances)

    def learnt_features(self, boxes: Floats) -> Floats:
        """Return the backbone's features in each box, as a row of unit length."""
        in_cells = self.crop.in_cells(boxes, STRIDE)
        return unit_rows(pooled(self.features, in_cells, _DESCRIPTOR_GRID, _DESCRIPTOR_GRID))

    def describe(self, boxes: Floats) -> Floats:
        return with_gradients_and_colours(self.learnt_features(boxes), self.picture, boxes)


class NanotrackLocalTracker:
    """Proposes the network's boxes. Its template stays fixed, so it learns only an appearance to refine them by."""

    calibration = Calibration(
        score_weight=0.5,
        least_evidence=1.0,
        least_identity_to_learn=0.6,
        least_score_to_learn=0.45,
        least_identity_to_confirm=0.54,
        probation_seconds=0.6,
        smallest_side=8,
        confidence_weights=ConfidenceWeights(
            bias=-3.8,
            score=3.8,
            identity=3.4,
            rivalry=-5.3,
            provisional=-3.5,
            missing=-2.5,
            worst_identity=1.2,
            plunge=0.0,
        ),
        lost_below=0.4,
        uncertain_below=0.9,
    )

    def __init__(self, picture: Picture, box: Box, network: NanotrackNetwork) -> None:
        self._network = network
        self._fill = picture.mean_colour()
        self._stretch = (box.w / box.h) ** (_SQUARING / 2)  # The two axes share it.
        self._first_template = self._template(picture, box)
        self._head = network.head(self._first_template, _SEARCH_PIXELS)
        self._first_appearance = self._appearance(picture, box)
        self._running_appearance = self._first_appearance

    def correct(self, picture: Picture, box: Box) -> None:
        """From now on, match the mean of the first template and this box's."""
        template = (self._first_template + self._template(picture, box)) / 2
        self._head = self._network.head(template, _SEARCH_PIXELS)
        self._running_appearance = self._appearance(picture, box)

    def propose(self, picture: Picture, box: Box) -> NanotrackView:
        crop = Crop.around(picture, box, _SEARCH_PIXELS, self._fill, self._stretch)
        features = self._network.embed(crop.planes())
        chances, distances = self._head.match(features)
        cell_boxes = crop.boxes_from_distances(distances, STRIDE)
        cell_scores = chances.ravel() * shape_penalty(cell_boxes, box.size, _SHAPE_PENALTY)
        boxes, scores = merged_boxes(cell_boxes, cell_scores)
        channels_last = np.ascontiguousarray(features[0].transpose(1, 2, 0))
        return NanotrackView(picture, crop, channels_last, chances, boxes, scores)

    def refine(self, view: NanotrackView, index: int, expected: Box) -> Refined:
        found = self._with_edges_pulled(view, Box(*view.boxes[index].tolist()))
        score = float(view.scores[index])
        steady = expected.towards(found, _SIZE_RATE * score)
        reported = steady.towards(found, _REPORTED_SIZE_RATE * score)
        # Only the sizes are smoothed.
        return Refined(
            reported=Box.around(found.centre, reported.size).with_rim(),
            steady=Box.around(found.centre, steady.size),
        )

    def learn(self, view: NanotrackView, index: int, box: Box) -> None:
        rate = min(view.picture.elapsed / _APPEARANCE_SECONDS, _MOST_APPEARANCE_RATE)
        appearance = view.learnt_features(np.array([box]))[0]
        # Not in place: at first this is the same array as the first appearance.
        self._running_appearance = self._running_appearance + rate * (appearance - self._running_appearance)

    def _with_edges_pulled(self, view: NanotrackView, box: Box) -> Box:
        """Move each edge towards the stored appearance, for the network's box mostly echoes the size of its crop."""
        moves = _OUTWARD_MOVES * (box.w, box.h, box.w, box.h)
        trials = view.learnt_features(np.concatenate([box + moves, box - moves]))
        likeness = trials @ (self._first_appearance + self._running_appearance) / 2
        outward = likeness[: len(moves)]
        inward = likeness[len(moves) :]
        left, right, top, bottom = np.clip(outward - inward, -_MOST_PULL, _MOST_PULL).tolist()

        x = box.x + box.w * (0.5 + _CENTRE_GAIN * (right - left))
        y = box.y + box.h * (0.5 + _CENTRE_GAIN * (bottom - top))
        width = box.w * (1 + _SIZE_GAIN * (left + right))
        height = box.h * (1 + _SIZE_GAIN * (top + bottom))
        return Box.around((x, y), (width, height))

    def _template(self, picture: Picture, box: Box) -> Floats:
        crop = Crop.around(picture, box, TEMPLATE_PIXELS, self._fill, self._stretch)
        return self._network.embed(crop.planes())

    def _appearance(self, picture: Picture, box: Box) -> Floats:
        """Return the backbone's features in the box, as a search crop shows them."""
        return self.propose(picture, box).learnt_features(np.array([box]))[0]


class NanotrackLt(LongTermTracker):
    """NanoTrack under the long-term layer."""

    name = "nanotrack-lt"
    settings_class = LongTermSettings

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self._network = NanotrackNetwork(verified_folder(NANOTRACK))

    def _local_tracker(self, picture: Picture, box: Box) -> LocalTracker[Any]:
        return NanotrackLocalTracker(picture, box, self._network)
