"""What Siamese trackers share: their crops, box decoding, and the penalty on changes of shape."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import cv2
import numpy as np

from aerotrack.core.arrays import Floats, Image, Pair
from aerotrack.core.boxes import Box, overlap
from aerotrack.imaging.picture import Picture

TEMPLATE_PIXELS = 127
_ANCHOR_SIZES = (104, 32), (88, 40), (64, 64), (40, 80), (32, 96)
_MOST_CANDIDATES, _MOST_MERGED, _LEAST_SCORE = 5, 40, 0.2
_AGREEMENT = 0.7  # The overlap of boxes that are merged.


def context_side(width: Any, height: Any) -> Any:
    """The side of the square that a template shows."""
    margin = (width + height) / 2
    return ((width + margin) * (height + margin)) ** 0.5


@dataclass(frozen=True)
class Crop:
    """A square image round `centre`, each pixel of which spans `step` of the frame's."""

    image: Image
    centre: Pair
    step: Floats

    @classmethod
    def around(
        cls,
        picture: Picture,
        box: Box,
        pixels: int,
        fill: tuple[float, ...],
        stretch: float = 1.0,
        context: float = TEMPLATE_PIXELS,
    ) -> Self:
        """At the scale that fits the box's context in `context` pixels."""
        step = context_side(box.w / stretch, box.h * stretch) / context * np.array([stretch, 1 / stretch])
        return cls(picture.patch(box.centre, tuple(step * pixels), (pixels, pixels), fill=fill), box.centre, step)

    def planes(self, rgb: bool = False) -> Floats:
        """As networks take it."""
        return np.array([cv2.split(self.image)[:: -1 if rgb else 1]], np.float32)

    def boxes_from_anchors(self, offsets: Floats, stride: int) -> Floats:
        """Rows of x, y, w, h in the frame, from maps of dx, dy, log dw and log dh, with a channel an anchor."""
        boxes = with_offsets(_anchors(offsets.shape[1], stride), offsets.reshape(4, -1).T)
        return boxes * np.tile(self.step, 2) + (*self.centre, 0, 0)

    def boxes_from_distances(self, distances: Floats, stride: int) -> Floats:
        """Rows of x, y, w, h in the frame, from each cell's distances to the left, top, right and bottom."""
        sides = distances.reshape(4, -1).T
        corner = (_cell_offsets(distances.shape[1], stride) - sides[:, :2]) * self.step + self.centre
        return np.concatenate([corner, np.maximum(sides[:, :2] + sides[:, 2:], 1e-3) * self.step], axis=1)

    def in_cells(self, boxes: Floats, stride: int) -> Floats:
        """Boxes in the frame, measured in the cells of this crop's feature map."""
        (across, down), half = self.step.tolist(), (len(self.image) - 1) / 2
        origin = self.centre[0] - half * across, self.centre[1] - half * down, 0, 0
        return (boxes - origin) / ((across * stride, down * stride) * 2)


def with_offsets(boxes: Floats, offsets: Floats) -> Floats:
    """Each moved by shares of its sides, which then grow by exponents."""
    sizes = boxes[:, 2:] * np.exp(np.clip(offsets[:, 2:], -5, 5))
    return np.hstack([boxes[:, :2] + boxes[:, 2:] * (offsets[:, :2] + 0.5) - sizes / 2, sizes])


def target_chances(logits: Floats) -> Floats:
    """A map for each anchor, from channels of background logits followed by as many of target logits."""
    background, target = logits.reshape(2, -1, *logits.shape[2:])
    return 1 / (1 + np.exp(np.minimum(background - target, 60)))


def merged_boxes(boxes: Floats, scores: Floats) -> tuple[Floats, Floats]:
    """A few distinct candidates, best first: each the weighted mean of the good boxes that agree with it."""
    best = np.argsort(-scores)[:_MOST_MERGED]
    best = best[: max((scores[best] > _LEAST_SCORE).sum(), 1)]
    boxes, scores = boxes[best], scores[best]
    agree = overlap(boxes[:, None], boxes) > _AGREEMENT
    kept, covered = list[int](), np.zeros(len(boxes), np.bool_)
    while len(kept) < _MOST_CANDIDATES and not covered.all():
        kept.append(int(covered.argmin()))
        covered |= agree[kept[-1]]
    weights = agree[kept] * (scores + 1e-9)
    return weights @ boxes / weights.sum(axis=1, keepdims=True), scores[kept]


def shape_penalty(boxes: Floats, size: Pair, strength: float) -> Floats:
    """1 for a box of this size and aspect, and less the more it differs."""
    scale = context_side(boxes[:, 2], boxes[:, 3]) / context_side(*size)
    aspect = boxes[:, 2] / boxes[:, 3] * (size[1] / size[0])
    return np.exp(-strength * (np.maximum(scale, 1 / scale) * np.maximum(aspect, 1 / aspect) - 1))


@cache
def cosine_window(cells: int) -> Floats:
    return np.outer(np.hanning(cells), np.hanning(cells))


@cache
def _anchors(cells: int, stride: int) -> Floats:
    return np.vstack(
        [np.insert(_cell_offsets(cells, stride) - np.divide(size, 2), [2, 2], size, axis=1) for size in _ANCHOR_SIZES]
    )


@cache
def _cell_offsets(cells: int, stride: int) -> Floats:
    steps = (np.arange(cells) - (cells - 1) / 2) * stride
    return np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
