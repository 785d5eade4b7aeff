"""SAM 2.1 on a crop that follows the target, as a core of the long-term layer."""

import math
from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import expit

from aerotrack.core.arrays import Floats
from aerotrack.core.boxes import Box, overlap
from aerotrack.core.results import Insight, Mask
from aerotrack.imaging.crops import shape_penalty
from aerotrack.imaging.features.descriptors import pooled, unit_rows, with_gradients_and_colours
from aerotrack.imaging.picture import Picture
from aerotrack.networks.architectures.sam2 import Encoding, Masks, Memory, Sam2Network
from aerotrack.trackers.longterm.local_tracker import Calibration, Refined

_SMALLEST_CROP = 64.0
_POINTERS, _MAPS = 8, 2  # Recent frames remembered by their object pointer, and by their whole feature map.
_GOOD_QUALITY = 0.8
_SMALL_PART = 0.2  # Of the largest part's area. Smaller parts of a mask are left out of its box.
_SIZE_RATE, _SHAPE_PENALTY = 0.3, 0.1


@dataclass(frozen=True)
class Sam2View:
    picture: Picture
    region: Box
    encoding: Encoding
    features: Floats
    masks: Masks
    logits: list[Floats]
    """At the crop's resolution."""
    boxes: Floats
    scores: Floats

    def insight(self) -> Insight:
        return Insight(self.masks.logits.max(axis=0))

    def describe(self, boxes: Floats) -> Floats:
        cells = (boxes - (self.region.x, self.region.y, 0, 0)) * (len(self.features) / self.region.w)
        learnt = unit_rows(pooled(self.features, cells - (0.5, 0.5, 0, 0), 2, 2))
        return with_gradients_and_colours(learnt, self.picture, boxes)


class Sam2LocalTracker:
    calibration = Calibration(
        score_weight=1,
        enough=1.2,
        least_identity=0.3,
        least_score=0.5,
        least_proof=0.54,
        probation=0.4,
        smallest_side=4,
        odds=(-0.4, 0.6, 2.5, 0.0, -2.1, -2.4, 2.3, 0.0),
        lost_below=0.62,
    )

    def __init__(self, picture: Picture, box: Box, network: Sam2Network, padding: float) -> None:
        self._network, self._padding, self._fill = network, padding, picture.mean_colour()
        self._recent: deque[Memory] = deque(maxlen=_POINTERS)
        self.correct(picture, box)

    def correct(self, picture: Picture, box: Box) -> None:
        region, encoding = self._encode(picture, box)
        corners = (np.array([box[:2], np.add(box[:2], box.size)]) - region[:2]) * (self._network.pixels / region.w)
        view = self._view(picture, region, encoding, self._network.segment_box(encoding, corners), box)
        index = int((overlap(view.boxes, box) + 0.3 * view.masks.quality).argmax())
        (left, top), (right, bottom) = np.round(corners + np.array([[-2], [2]])).astype(int).clip(0)
        mask = np.zeros_like(view.logits[index])
        mask[top:bottom, left:right] = view.logits[index][top:bottom, left:right] > 0
        self._given = self._network.memorise(encoding, view.masks, index, mask)

    def propose(self, picture: Picture, box: Box) -> Sam2View:
        region, encoding = self._encode(picture, box)
        masks = self._network.segment_remembered(encoding, self._given, list(self._recent), _MAPS)
        return self._view(picture, region, encoding, masks, box)

    def refine(self, view: Sam2View, index: int, expected: Box) -> Refined:
        box = Box(*view.boxes[index].tolist())
        return Refined(
            box.with_rim(), Box.around(box.centre, expected.towards(box, _SIZE_RATE).size), _mask(view, index, box)
        )

    def learn(self, view: Sam2View, index: int, box: Box) -> None:
        self._recent.appendleft(self._network.memorise(view.encoding, view.masks, index, expit(view.logits[index])))

    def _encode(self, picture: Picture, box: Box) -> tuple[Box, Encoding]:
        side = max(self._padding * math.sqrt(box.w * box.h), 1.6 * max(box.size), _SMALLEST_CROP)
        crop = picture.patch(box.centre, (side, side), (self._network.pixels,) * 2, 3, self._fill)
        return Box.around(box.centre, (side, side)), self._network.encode(crop)

    def _view(self, picture: Picture, region: Box, encoding: Encoding, masks: Masks, expected: Box) -> Sam2View:
        logits = [cv2.resize(coarse, (self._network.pixels,) * 2) for coarse in masks.logits]
        bounds = [_bounds(each, region) for each in logits]
        features = self._network.feature_map(encoding)
        boxes = np.array([box or expected for box in bounds])
        belief = np.minimum(masks.quality * masks.presence / _GOOD_QUALITY, 1) * [box is not None for box in bounds]
        scores = np.sqrt(belief) * shape_penalty(boxes, expected.size, _SHAPE_PENALTY)
        return Sam2View(picture, region, encoding, features - features.mean((0, 1)), masks, logits, boxes, scores)


def _bounds(logits: Floats, region: Box) -> Box | None:
    parts = cv2.connectedComponentsWithStats((logits > 0).view(np.uint8))[2][1:]
    if not len(parts):
        return None
    parts = parts[parts[:, cv2.CC_STAT_AREA] >= _SMALL_PART * parts[:, cv2.CC_STAT_AREA].max()]
    low, high, step = parts[:, :2].min(axis=0), (parts[:, :2] + parts[:, 2:4]).max(axis=0), region.w / len(logits)
    return Box(*(low * step + region[:2]).tolist(), *((high - low) * step).tolist())


def _mask(view: Sam2View, index: int, box: Box) -> Mask:
    left, top = (min(max(math.floor(at), 0), end - 1) for at, end in zip(box[:2], view.picture.size, strict=True))
    right, bottom = np.clip(np.ceil(np.add(box[:2], box.size)), (left + 1, top + 1), view.picture.size).astype(int)
    zoom = len(view.logits[index]) / view.region.w
    corner = (np.array([left, top]) + 0.5 - view.region[:2]) * zoom - 0.5
    placement = np.column_stack([zoom * np.eye(2), corner])
    size, flags = (int(right - left), int(bottom - top)), cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    return Mask(left, top, cv2.warpAffine(view.logits[index], placement, size, flags=flags) > 0)
