"""NanoTrack v3 as a core of the long-term layer."""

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
from aerotrack.trackers.longterm.local_tracker import Calibration, LocalTracker, Refined
from aerotrack.trackers.longterm.settings import LongTermSettings

_SEARCH_PIXELS = 223  # Camera motion and velocity leave less to search than the published 255.
_SHAPE_PENALTY = 0.138
_SQUARING = 0.7  # How far crops are stretched to make the target square, so that side-by-side neighbours part.
_SIZE_RATE, _REPORTED_SIZE_RATE = 0.4, 0.4
_EDGE_STEP, _EDGE_PULL, _APPEARANCE_SECONDS = 0.15, 2.0, 10.0
_EDGES = _EDGE_STEP * np.array([[-1, 0, 1, 0], [0, 0, 1, 0], [0, -1, 0, 1], [0, 0, 0, 1]])


@dataclass(frozen=True)
class NanotrackView:
    picture: Picture
    crop: Crop
    features: Floats
    chances: Floats
    boxes: Floats
    scores: Floats

    def insight(self) -> Insight:
        return Insight(self.chances)

    def learnt_features(self, boxes: Floats) -> Floats:
        return unit_rows(pooled(self.features, self.crop.in_cells(boxes, STRIDE), 3, 3))

    def describe(self, boxes: Floats) -> Floats:
        return with_gradients_and_colours(self.learnt_features(boxes), self.picture, boxes)


class NanotrackLocalTracker:
    calibration = Calibration(
        score_weight=0.5,
        enough=1.0,
        least_identity=0.6,
        least_score=0.45,
        least_proof=0.54,
        probation=0.6,
        smallest_side=8,
        odds=(-0.5, 0.0, 3.5, -3.6, -2.2, -2.6, 1.7, -2.4),
        lost_below=0.58,
    )

    def __init__(self, picture: Picture, box: Box, network: NanotrackNetwork) -> None:
        self._network, self._fill = network, picture.mean_colour()
        self._stretch = (box.w / box.h) ** (_SQUARING / 2)
        self._template = self._embed(picture, box)
        self._head = network.head(self._template, _SEARCH_PIXELS)
        self._first = self._running = self._appearance(picture, box)

    def correct(self, picture: Picture, box: Box) -> None:
        self._head = self._network.head((self._template + self._embed(picture, box)) / 2, _SEARCH_PIXELS)
        self._running = self._appearance(picture, box)

    def propose(self, picture: Picture, box: Box) -> NanotrackView:
        crop = Crop.around(picture, box, _SEARCH_PIXELS, self._fill, self._stretch)
        features = self._network.embed(crop.planes())
        scores, distances = self._head.match(features)
        boxes = crop.boxes_from_distances(distances, STRIDE)
        candidates = merged_boxes(boxes, scores.ravel() * shape_penalty(boxes, box.size, _SHAPE_PENALTY))
        return NanotrackView(picture, crop, np.ascontiguousarray(features[0].transpose(1, 2, 0)), scores, *candidates)

    def refine(self, view: NanotrackView, index: int, expected: Box) -> Refined:
        found, score = self._anchored(view, Box(*view.boxes[index].tolist())), float(view.scores[index])
        steady = expected.towards(found, _SIZE_RATE * score)
        width, height = steady.towards(found, _REPORTED_SIZE_RATE * score).size
        reported = Box.around(found.centre, (width, height)).with_rim()
        return Refined(reported, Box.around(found.centre, steady.size))

    def learn(self, view: NanotrackView, index: int, box: Box) -> None:
        rate = min(view.picture.elapsed / _APPEARANCE_SECONDS, 0.1)
        self._running = self._running + rate * (view.learnt_features(np.array([box]))[0] - self._running)

    def _anchored(self, view: NanotrackView, box: Box) -> Box:
        """Each edge is pulled towards the stored appearance, for the network's box mostly echoes its crop."""
        moves = _EDGES * (box.size * 2)
        likeness = view.learnt_features(np.concatenate([box + moves, box - moves])) @ (self._first + self._running) / 2
        left, right, top, bottom = np.clip(likeness[:4] - likeness[4:], -0.1, 0.1).tolist()
        centre = box.x + box.w * (0.5 + (right - left) / 4), box.y + box.h * (0.5 + (bottom - top) / 4)
        return Box.around(
            centre, (box.w * (1 + _EDGE_PULL * (left + right)), box.h * (1 + _EDGE_PULL * (top + bottom)))
        )

    def _embed(self, picture: Picture, box: Box) -> Floats:
        return self._network.embed(Crop.around(picture, box, TEMPLATE_PIXELS, self._fill, self._stretch).planes())

    def _appearance(self, picture: Picture, box: Box) -> Floats:
        return self.propose(picture, box).learnt_features(np.array([box]))[0]


class NanotrackLt(LongTermTracker):
    name = "nanotrack-lt"
    settings_class = LongTermSettings

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self._network = NanotrackNetwork(verified_folder(NANOTRACK))

    def _local_tracker(self, picture: Picture, box: Box) -> LocalTracker[Any]:
        return NanotrackLocalTracker(picture, box, self._network)
