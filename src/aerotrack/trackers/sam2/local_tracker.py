"""SAM 2.1 on a crop that follows the target, as a local tracker of the long-term layer."""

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
from aerotrack.trackers.longterm.local_tracker import Calibration, ConfidenceWeights, Refined

# A crop's side is at least this many of the frame's pixels,
_SMALLEST_CROP = 64.0
# and at least this many times the target's longer side, so that a thin target fits with room to move.
_THIN_TARGET_ROOM = 1.6
# Where a crop shrinks the frame, each of its pixels is the mean of up to this many samples a side.
_CROP_SMOOTHING = 3

# This many recent frames are remembered by their object pointer,
_RECENT_POINTERS = 8
# and this many by their whole feature map, which costs far more to attend to.
_RECENT_MAPS = 2

# Of the masks for a given box, the one that overlaps it best is remembered. Its predicted quality adds this weight.
_QUALITY_WEIGHT = 0.3
# That mask is cut off this many of the crop's pixels outside the given box.
_GIVEN_BOX_MARGIN = 2

# A mask whose predicted quality, times the chance that the target is present, reaches this gets the full score.
_GOOD_QUALITY = 0.8
# How much a change of size or aspect lowers the score. See `shape_penalty`.
_SHAPE_PENALTY = 0.1
# A share of the largest part's area. Smaller parts of a mask are left out of its box.
_SMALL_PART = 0.2
# In each frame, the size to look with goes this share of the way to the mask's.
_SIZE_RATE = 0.3
# A box is described by the encoder's features at this many points a side.
_DESCRIPTOR_GRID = 2


@dataclass(frozen=True)
class Sam2View:
    """The network's three alternative masks of one crop. Each is a candidate."""

    picture: Picture
    region: Box
    """The square of the frame that the crop shows."""
    encoding: Encoding
    features: Floats
    """(rows, columns, channels): the encoder's coarsest map, less its mean."""
    masks: Masks
    logits: list[Floats]
    """Of each mask, at the crop's resolution. They are positive on the object."""
    boxes: Floats
    scores: Floats

    def insight(self) -> Insight:
        return Insight(self.masks.logits.max(axis=0))

    def describe(self, boxes: Floats) -> Floats:
        cells_a_pixel = len(self.features) / self.region.w
        in_cells = (boxes - (self.region.x, self.region.y, 0, 0)) * cells_a_pixel
        from_first_centre = in_cells - (0.5, 0.5, 0, 0)
        learnt = unit_rows(pooled(self.features, from_first_centre, _DESCRIPTOR_GRID, _DESCRIPTOR_GRID))
        return with_gradients_and_colours(learnt, self.picture, boxes)


class Sam2LocalTracker:
    """Segments each crop with the memory of the last given box, and of the recent frames that the layer trusted."""

    calibration = Calibration(
        score_weight=1,
        least_evidence=1.2,
        least_identity_to_learn=0.3,
        least_score_to_learn=0.5,
        least_identity_to_confirm=0.54,
        probation_seconds=0.4,
        smallest_side=4,
        confidence_weights=ConfidenceWeights(
            bias=-0.4,
            score=0.6,
            identity=2.5,
            rivalry=0.0,
            provisional=-2.1,
            missing=-2.4,
            worst_identity=2.3,
            plunge=0.0,
        ),
        lost_below=0.62,
    )

    def __init__(self, picture: Picture, box: Box, network: Sam2Network, padding: float) -> None:
        self._network = network
        self._padding = padding
        self._fill = picture.mean_colour()
        self._recent: deque[Memory] = deque(maxlen=_RECENT_POINTERS)
        """Newest first."""
        self.correct(picture, box)

    def correct(self, picture: Picture, box: Box) -> None:
        """Prompt the network with the box, and remember the mask that fits it best."""
        region, encoding = self._encode(picture, box)
        in_frame = np.array([[box.x, box.y], [box.x + box.w, box.y + box.h]])
        corners = (in_frame - (region.x, region.y)) * (self._network.pixels / region.w)
        masks = self._network.segment_box(encoding, corners)
        view = self._view(picture, region, encoding, masks, box)
        fits = overlap(view.boxes, box) + _QUALITY_WEIGHT * masks.quality
        index = int(fits.argmax())
        self._prompted = self._network.memorise(encoding, masks, index, _cut_to_box(view.logits[index], corners))

    def propose(self, picture: Picture, box: Box) -> Sam2View:
        region, encoding = self._encode(picture, box)
        masks = self._network.segment_remembered(encoding, self._prompted, list(self._recent), _RECENT_MAPS)
        return self._view(picture, region, encoding, masks, box)

    def refine(self, view: Sam2View, index: int, expected: Box) -> Refined:
        box = Box(*view.boxes[index].tolist())
        steady_size = expected.towards(box, _SIZE_RATE).size
        return Refined(
            reported=box.with_rim(),
            steady=Box.around(box.centre, steady_size),
            mask=_mask_in_frame(view, index, box),
        )

    def learn(self, view: Sam2View, index: int, box: Box) -> None:
        soft_mask = expit(view.logits[index])
        self._recent.appendleft(self._network.memorise(view.encoding, view.masks, index, soft_mask))

    def _encode(self, picture: Picture, box: Box) -> tuple[Box, Encoding]:
        """Return the square of the frame round this box, and the network's features of it."""
        side = max(self._padding * math.sqrt(box.w * box.h), _THIN_TARGET_ROOM * max(box.size), _SMALLEST_CROP)
        pixels = self._network.pixels
        crop = picture.patch(box.centre, (side, side), (pixels, pixels), _CROP_SMOOTHING, self._fill)
        return Box.around(box.centre, (side, side)), self._network.encode(crop)

    def _view(self, picture: Picture, region: Box, encoding: Encoding, masks: Masks, expected: Box) -> Sam2View:
        """Make a candidate of each mask. An empty mask gets the expected box, and a score of 0."""
        pixels = self._network.pixels
        logits = [cv2.resize(coarse, (pixels, pixels)) for coarse in masks.logits]
        bounds = [_bounding_box(each, region) for each in logits]
        boxes = np.array([expected if box is None else box for box in bounds])

        belief = np.minimum(masks.quality * masks.presence / _GOOD_QUALITY, 1)
        for index, box in enumerate(bounds):
            if box is None:
                belief[index] = 0
        scores = np.sqrt(belief) * shape_penalty(boxes, expected.size, _SHAPE_PENALTY)

        features = self._network.feature_map(encoding)
        centred_features = features - features.mean(axis=(0, 1))
        return Sam2View(picture, region, encoding, centred_features, masks, logits, boxes, scores)


def _cut_to_box(logits: Floats, corners: Floats) -> Floats:
    """Return the mask as zeros and ones, with nothing far outside a box. Its two corners are rows of x, y."""
    widened = corners + np.array([[-_GIVEN_BOX_MARGIN], [_GIVEN_BOX_MARGIN]])
    (left, top), (right, bottom) = np.round(widened).astype(int).clip(0)
    mask = np.zeros_like(logits)
    mask[top:bottom, left:right] = logits[top:bottom, left:right] > 0
    return mask


def _bounding_box(logits: Floats, region: Box) -> Box | None:
    """Return the box, in the frame, round a mask's larger connected parts. It is None if the mask is empty."""
    _, _, statistics, _ = cv2.connectedComponentsWithStats((logits > 0).view(np.uint8))
    parts = statistics[1:]  # Rows of x, y, w, h and area. The first was the background.
    if not len(parts):
        return None
    areas = parts[:, cv2.CC_STAT_AREA]
    parts = parts[areas >= _SMALL_PART * areas.max()]
    near_corner = parts[:, :2].min(axis=0)
    far_corner = (parts[:, :2] + parts[:, 2:4]).max(axis=0)
    to_frame = region.w / len(logits)
    x, y = (near_corner * to_frame + (region.x, region.y)).tolist()
    width, height = ((far_corner - near_corner) * to_frame).tolist()
    return Box(x, y, width, height)


def _mask_in_frame(view: Sam2View, index: int, box: Box) -> Mask:
    """Resample a candidate's mask to the frame's pixels, in a window round its box that has at least one pixel."""
    frame_width, frame_height = view.picture.size
    left = min(max(math.floor(box.x), 0), frame_width - 1)
    top = min(max(math.floor(box.y), 0), frame_height - 1)
    right = min(max(math.ceil(box.x + box.w), left + 1), frame_width)
    bottom = min(max(math.ceil(box.y + box.h), top + 1), frame_height)

    logits = view.logits[index]
    to_crop = len(logits) / view.region.w
    # OpenCV measures from the centres of pixels, and boxes from their corners.
    first_x = (left + 0.5 - view.region.x) * to_crop - 0.5
    first_y = (top + 0.5 - view.region.y) * to_crop - 0.5
    window_to_crop = np.array([[to_crop, 0, first_x], [0, to_crop, first_y]])
    flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    resampled = cv2.warpAffine(logits, window_to_crop, (right - left, bottom - top), flags=flags)
    return Mask(left, top, resampled > 0)
