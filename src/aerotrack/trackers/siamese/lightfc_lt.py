"""The recommended tracker: NanoTrack finds the target for the long-term layer, and LightFC draws its box."""

import math
from typing import Any

import numpy as np

from aerotrack.core.arrays import Floats, Image
from aerotrack.core.boxes import Box, overlap
from aerotrack.imaging.picture import Picture
from aerotrack.networks.architectures.lightfc import STRIDE, TARGET_PIXELS, TEMPLATE_PIXELS, LightfcNetwork
from aerotrack.networks.architectures.nanotrack import NanotrackNetwork
from aerotrack.networks.weights.catalogue import LIGHTFC
from aerotrack.networks.weights.store import verified_folder
from aerotrack.trackers.longterm.local_tracker import ConfidenceWeights, LocalTracker, Refined
from aerotrack.trackers.siamese.nanotrack_lt import NanotrackLocalTracker, NanotrackLt, NanotrackView

# The side of the search crop. The published 256 draws no better, and under this the score says little.
_SEARCH_PIXELS = 192
# How far crops are stretched to make the target square, from 0 to 1.
_SQUARING = 0.5
# In the crop's pixels. The cells whose centres lie this near the best one's are averaged with it.
_SAME_CENTRE = 12

# Under this overlap with NanoTrack's box, LightFC's shows something else, and is not used.
_LEAST_AGREEMENT = 0.3
# LightFC's share of the reported box,
_REPORTED_SHARE = 0.6
# and of the size with which the next frame is searched.
_STEADY_SHARE = 0.2
# Both shares rise from nothing between these roots of the area, in pixels. It draws a mere speck too small.
_TRUSTED_SIZES = 12, 20
# With less of the first box in the frame, it would take the padding for part of the target, so it only scores.
_WHOLE_SHARE = 0.8

_BLACK = 0.0, 0.0, 0.0, 0.0  # What the network saw beyond the frame in training.


class BoxDrawer:
    """Draws the target's box with LightFC, given roughly where it is."""

    def __init__(self, picture: Picture, box: Box, network: LightfcNetwork) -> None:
        self._network = network
        stretch = (box.w / box.h) ** (_SQUARING / 2)
        self._stretch = np.array([stretch, 1 / stretch])
        self._first_template = self._embedded(picture, box)
        self._template = self._first_template

    def correct(self, picture: Picture, box: Box) -> None:
        """From now on, match the mean of the first template and this box's."""
        self._template = (self._first_template + self._embedded(picture, box)) / 2

    def draw(self, picture: Picture, rough: Box) -> tuple[Box, float]:
        """Return the box of the object at this one's centre, and its score."""
        step = self._step(rough)
        scores, centres, sizes = self._network.match(self._template, _crop(picture, rough, step, _SEARCH_PIXELS))
        centrality = np.exp(-np.square(centres / STRIDE).sum(axis=1) / 2)
        weights = scores * centrality
        best = weights.argmax()
        weights[np.linalg.norm(centres - centres[best], axis=1) > _SAME_CENTRE] = 0
        weights /= weights.sum()
        x, y = (weights @ centres * step + rough.centre).tolist()
        width, height = (weights @ sizes * step).tolist()
        return Box.around((x, y), (width, height)), float(scores[best])

    def _embedded(self, picture: Picture, box: Box) -> Floats:
        return self._network.embed(_crop(picture, box, self._step(box), TEMPLATE_PIXELS))

    def _step(self, box: Box) -> Floats:
        """Return the frame's pixels in one of a crop's, across and down."""
        return self._stretch * math.sqrt(box.w * box.h) / TARGET_PIXELS


def _crop(picture: Picture, box: Box, step: Floats, pixels: int) -> Image:
    return picture.patch(box.centre, tuple(step * pixels), (pixels, pixels), fill=_BLACK)


def _share_in_frame(box: Box, picture: Picture) -> float:
    frame_width, frame_height = picture.size
    width = min(box.x + box.w, frame_width) - max(box.x, 0)
    height = min(box.y + box.h, frame_height) - max(box.y, 0)
    return width * height / (box.w * box.h)


class LightfcLocalTracker(NanotrackLocalTracker):
    """NanoTrack's candidates, with LightFC's second opinion on the one that is accepted."""

    calibration = NanotrackLocalTracker.calibration._replace(
        confidence_weights=ConfidenceWeights(
            bias=-4.4,
            score=1.2,
            identity=4.3,
            rivalry=-4.6,
            provisional=-2.2,
            missing=0.0,
            worst_identity=1.8,
            plunge=0.0,
            second_score=4.9,
        ),
        lost_below=0.58,
        uncertain_below=0.9,
    )

    def __init__(self, picture: Picture, box: Box, finder: NanotrackNetwork, drawer: LightfcNetwork) -> None:
        super().__init__(picture, box, finder)
        self._drawer = BoxDrawer(picture, box, drawer)
        self._template_is_whole = _share_in_frame(box, picture) > _WHOLE_SHARE
        if max(box.size) < self.calibration.smallest_side:  # The layer would blow it up to that size.
            self.calibration = self.calibration._replace(smallest_side=min(box.size))

    def correct(self, picture: Picture, box: Box) -> None:
        super().correct(picture, box)
        self._drawer.correct(picture, box)

    def refine(self, view: NanotrackView, index: int, expected: Box) -> Refined:
        rough = super().refine(view, index, expected)
        drawn, score = self._drawer.draw(view.picture, rough.steady)
        if overlap(drawn, rough.reported) < _LEAST_AGREEMENT:
            return rough._replace(second_score=0.0)
        if not self._template_is_whole:
            return rough._replace(second_score=score)
        trust = float(np.interp(math.sqrt(rough.steady.w * rough.steady.h), _TRUSTED_SIZES, (0, 1)))
        reported = rough.reported.towards(drawn.with_rim(), trust * _REPORTED_SHARE)
        steady = Box.around(rough.steady.centre, rough.steady.towards(drawn, trust * _STEADY_SHARE).size)
        return Refined(reported, steady, second_score=score)


class LightfcLt(NanotrackLt):
    """NanoTrack and LightFC under the long-term layer."""

    name = "lightfc-lt"

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self._drawing_network = LightfcNetwork(verified_folder(LIGHTFC))

    def _local_tracker(self, picture: Picture, box: Box) -> LocalTracker[Any]:
        return LightfcLocalTracker(picture, box, self._network, self._drawing_network)
