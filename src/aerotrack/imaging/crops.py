"""What Siamese trackers share: their crops, box decoding, and the penalty on changes of shape."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import cv2
import numpy as np

from aerotrack.core.arrays import Floats, Image, Pair
from aerotrack.core.boxes import Box, overlap
from aerotrack.imaging.picture import Picture

TEMPLATE_PIXELS = 127  # The side of a template's crop, as in SiamFC and the networks after it.

# SiamRPN's five anchors, as widths and heights in a crop's pixels. Their aspects are about 3, 2, 1, 1/2 and 1/3.
_ANCHOR_SIZES = (104, 32), (88, 40), (64, 64), (40, 80), (32, 96)
_SMALLEST_SIDE = 1e-3  # In a crop's pixels. Every decoded box has an area.
_LARGEST_LOG_GROWTH = 5  # Bounds a decoded side, whatever a network gives.
_LARGEST_LOGIT = 60  # Keeps its exponential within float32.

_MOST_MERGED = 40  # Only this many of the best boxes are merged.
_LEAST_SCORE = 0.2  # Boxes that score no more are left out, unless none is better.
_AGREEMENT = 0.7  # The overlap of boxes that are merged.
_MOST_CANDIDATES = 5  # That come out of the merging.
_LEAST_WEIGHT = 1e-9  # Keeps the weights of a mean from all being zero.


def context_side(width: Any, height: Any) -> Any:
    """The side of the square that a template shows of a target of this size. Numbers or arrays will do."""
    margin = (width + height) / 2
    return ((width + margin) * (height + margin)) ** 0.5


@dataclass(frozen=True)
class Crop:
    """A square image round `centre`, each pixel of which spans `step` (across, down) of the frame's."""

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
        """Crop `pixels` a side, at the scale that fits the box's context in `context` of them.

        A `stretch` above 1 makes things that many times narrower in the crop, and as many times taller.
        """
        scale = context_side(box.w / stretch, box.h * stretch) / context
        step = scale * np.array([stretch, 1 / stretch])
        image = picture.patch(box.centre, tuple(step * pixels), (pixels, pixels), fill=fill)
        return cls(image, box.centre, step)

    def planes(self, rgb: bool = False) -> Floats:
        """As networks take it: (1, 3, rows, columns), from 0 to 255, in BGR order unless `rgb`."""
        planes = cv2.split(self.image)
        if rgb:
            planes = planes[::-1]
        return np.array([planes], np.float32)

    def boxes_from_anchors(self, offsets: Floats, stride: int) -> Floats:
        """Rows of x, y, w, h in the frame, from maps of dx, dy, log dw and log dh, with a channel an anchor.

        `offsets` is (4 · anchors, cells, cells), and `stride` is the crop's pixels from one cell to the next.
        """
        anchors = _anchors(offsets.shape[1], stride)
        boxes = with_offsets(anchors, offsets.reshape(4, -1).T)
        return boxes * np.tile(self.step, 2) + (*self.centre, 0, 0)

    def boxes_from_distances(self, distances: Floats, stride: int) -> Floats:
        """Rows of x, y, w, h in the frame, from each cell's distances to the left, top, right and bottom.

        `distances` is (4, cells, cells), in the crop's pixels.
        """
        by_cell = distances.reshape(4, -1).T
        to_left_and_top = by_cell[:, :2]
        to_right_and_bottom = by_cell[:, 2:]
        corners = (_cell_offsets(distances.shape[1], stride) - to_left_and_top) * self.step + self.centre
        sizes = np.maximum(to_left_and_top + to_right_and_bottom, _SMALLEST_SIDE) * self.step
        return np.concatenate([corners, sizes], axis=1)

    def in_cells(self, boxes: Floats, stride: int) -> Floats:
        """Boxes in the frame, measured in the cells of this crop's feature map."""
        step_x, step_y = self.step.tolist()
        half_side = (len(self.image) - 1) / 2
        left = self.centre[0] - half_side * step_x
        top = self.centre[1] - half_side * step_y
        cell_width = step_x * stride
        cell_height = step_y * stride
        return (boxes - (left, top, 0, 0)) / (cell_width, cell_height, cell_width, cell_height)


def with_offsets(boxes: Floats, offsets: Floats) -> Floats:
    """Apply rows of dx, dy, log dw and log dh to rows of x, y, w, h. The shifts are in shares of a box's sides."""
    log_growth = np.clip(offsets[:, 2:], -_LARGEST_LOG_GROWTH, _LARGEST_LOG_GROWTH)
    sizes = boxes[:, 2:] * np.exp(log_growth)
    centres = boxes[:, :2] + boxes[:, 2:] * (offsets[:, :2] + 0.5)
    return np.hstack([centres - sizes / 2, sizes])


def target_probabilities(logits: Floats) -> Floats:
    """A probability map for each anchor, from channels of background logits followed by as many of target logits."""
    background, target = logits.reshape(2, -1, *logits.shape[2:])
    return 1 / (1 + np.exp(np.minimum(background - target, _LARGEST_LOGIT)))


def merged_boxes(boxes: Floats, scores: Floats) -> tuple[Floats, Floats]:
    """A few distinct candidates and their scores, best first. Each is the weighted mean of good boxes that agree."""
    best = np.argsort(-scores)[:_MOST_MERGED]
    good_count = (scores[best] > _LEAST_SCORE).sum()
    best = best[: max(good_count, 1)]
    boxes = boxes[best]
    scores = scores[best]

    # Non-maximum suppression.
    agree = overlap(boxes[:, None], boxes) > _AGREEMENT
    kept: list[int] = []
    covered = np.zeros(len(boxes), np.bool_)
    while len(kept) < _MOST_CANDIDATES and not covered.all():
        best_uncovered = int(covered.argmin())
        kept.append(best_uncovered)
        covered |= agree[best_uncovered]

    weights = np.where(agree[kept], scores + _LEAST_WEIGHT, 0)
    means = weights @ boxes / weights.sum(axis=1, keepdims=True)
    return means, scores[kept]


def shape_penalty(boxes: Floats, size: Pair, strength: float) -> Floats:
    """1 for a box of this size and aspect, and less the more it differs."""
    scale = context_side(boxes[:, 2], boxes[:, 3]) / context_side(*size)
    aspect = boxes[:, 2] / boxes[:, 3] * (size[1] / size[0])
    change = np.maximum(scale, 1 / scale) * np.maximum(aspect, 1 / aspect)
    return np.exp(-strength * (change - 1))


@cache
def cosine_window(cells: int) -> Floats:
    """A square Hann window, which favours places near the middle. Callers share it, and must not change it."""
    return np.outer(np.hanning(cells), np.hanning(cells))


@cache
def _anchors(cells: int, stride: int) -> Floats:
    """Rows of x, y, w, h, in a crop's pixels from its middle: the first anchor at every cell, then the next."""
    centres = _cell_offsets(cells, stride)
    anchors = []
    for size in _ANCHOR_SIZES:
        sizes = np.broadcast_to(size, centres.shape)
        anchors.append(np.hstack([centres - sizes / 2, sizes]))
    return np.vstack(anchors)


@cache
def _cell_offsets(cells: int, stride: int) -> Floats:
    """The x and y of each cell of a square map, row by row, in a crop's pixels from its middle."""
    steps = (np.arange(cells) - (cells - 1) / 2) * stride
    return np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
