"""MUSTer's long-term memory: it finds a target from the key points of it and of its background."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from aerotrack.core.arrays import Flags, Floats, Indices, Pair
from aerotrack.core.boxes import Box
from aerotrack.imaging.picture import Picture
from aerotrack.numerics.projection import dot_products
from aerotrack.trackers.muster.key_points import KeyPointStore, SearchRegion

# The root of the target's area, in a search region's pixels. So a region is nearly three targets wide.
_TARGET_SIDE = 56

# Two descriptors match above this cosine.
_LEAST_COSINE = 0.8
# Lowe's ratio test: a match with the target must be nearer than this share of the distance to the next best.
_DISTANCE_RATIO = 0.85
_NO_MATCH = -1

# In a search region's pixels. Points of the target that lie in one square of this side count as one.
_DUPLICATE_SIDE = 2

# RANSAC fits a similarity transform from the first box to the present one.
_RANSAC_ITERATIONS = 300
_INLIER_ERROR = 3.0  # In a search region's pixels.
_TOO_FEW_INLIERS = 8  # The target is found only with more than this.
_GREATEST_ZOOM = 2  # A fit is refused if the target is this many times larger or smaller than was expected.

# The target is occluded when its box holds more matches with the background than this share of those with the target.
_OCCLUSION_RATIO = 0.5

# At most this many inliers are followed into the next frame by optical flow.
_MOST_ACTIVE = 150


class Matches(NamedTuple):
    """A region's key points, and what each matches. Every array has a row for each point."""

    positions: Floats
    descriptors: Floats
    target: Indices
    """The index of its match in the target's store, or −1."""
    background: Indices
    """The same for the background's store."""


class Recall(NamedTuple):
    """What the memory found in one region."""

    box: Box | None
    """None if the target was not found."""
    occluded: bool


_NOT_FOUND = Recall(box=None, occluded=False)


class KeyPointMemory:
    """A store of the target's key points and one of the background's, each of at most `capacity`.

    The target's points are stored where they would be in its first box. A *pair* is a row of four numbers: a point's
    x and y there, and its x and y in the present frame.
    """

    _region: SearchRegion
    """The one that was last searched."""
    _active: Floats
    """The pairs that were inliers there, which optical flow follows."""

    def __init__(self, picture: Picture, box: Box, capacity: int) -> None:
        self._first_box = box
        self._first_pixel_size = pixel_size_for(box)
        self._target = KeyPointStore(capacity)
        self._background = KeyPointStore(capacity)
        self.learn(picture, box)

    def learn(self, picture: Picture, box: Box) -> None:
        """Learn from a box that is known to be right."""
        pixel_size = pixel_size_for(box)
        self._region = SearchRegion.around(picture, box.centre, pixel_size)
        zoom = pixel_size / self._first_pixel_size
        shift = np.subtract(box.centre, np.multiply(zoom, self._first_box.centre))
        transform = np.column_stack([zoom * np.eye(2), shift])
        self._store(self._match(self._region), box, transform)
        self._active = np.zeros((0, 4))

    def recall(self, picture: Picture, centre: Pair, pixel_size: float, with_flow: bool = True) -> Recall:
        """Seek the target round this centre, and learn from it if it is found and not occluded.

        `pixel_size` is that of `pixel_size_for` the expected box. `with_flow` lets the last inliers take part too.
        """
        region = SearchRegion.around(picture, centre, pixel_size)
        matches = self._match(region)
        pairs = self._pairs(matches, region, with_flow)
        self._region = region
        self._active = pairs[:0]

        fit = self._fit(pairs, pixel_size)
        if fit is None:
            return _NOT_FOUND
        transform, inliers = fit
        box = self._first_box_under(transform)
        occluded = _is_occluded(matches, box)
        if not occluded:
            self._active = inliers[:_MOST_ACTIVE]
            self._store(matches, box, transform)
        return Recall(box, occluded)

    def _match(self, region: SearchRegion) -> Matches:
        """Find the region's key points, and each one's nearest neighbour in the two stores together."""
        positions, descriptors = region.key_points()
        known = np.concatenate([self._target.descriptors, self._background.descriptors])
        if len(known) < 2 or not len(positions):  # The ratio test needs two neighbours.
            unmatched = np.full(len(positions), _NO_MATCH)
            return Matches(positions, descriptors, target=unmatched, background=unmatched)

        cosines = np.ascontiguousarray(dot_products(known, descriptors).T)
        points = np.arange(len(positions))
        nearest = cosines.argmax(axis=1)
        best = cosines[points, nearest]
        cosines[points, nearest] = -1
        second_best = cosines.max(axis=1)

        similar = best > _LEAST_COSINE
        # Between unit vectors, 1 − cosine is half the squared distance.
        distinct = 1 - best < _DISTANCE_RATIO**2 * (1 - second_best)
        target_count = len(self._target.positions)
        target = np.where(similar & distinct & (nearest < target_count), nearest, _NO_MATCH)
        background = np.where(similar & (nearest >= target_count), nearest - target_count, _NO_MATCH)
        return Matches(positions, descriptors, target, background)

    def _pairs(self, matches: Matches, region: SearchRegion, with_flow: bool) -> Floats:
        """Return the pairs from matches with the target and, `with_flow`, from following the active ones."""
        matched = matches.target != _NO_MATCH
        stored_positions = self._target.positions[matches.target[matched]]
        pairs = np.column_stack([stored_positions, matches.positions[matched]])
        if with_flow:
            moved, reliable = self._region.flow(self._active[:, 2:], region)
            followed = np.column_stack([self._active[:, :2], moved])
            pairs = np.concatenate([pairs, followed[reliable]])

        # One pair for each place on the target, so that duplicates cast no extra votes.
        squares = np.round(pairs[:, :2] / (_DUPLICATE_SIDE * self._first_pixel_size))
        _, first_in_each = np.unique(squares, axis=0, return_index=True)
        return pairs[np.sort(first_in_each)]

    def _fit(self, pairs: Floats, pixel_size: float) -> tuple[Floats, Floats] | None:
        """Return the (2, 3) transform from the first frame and the pairs that agree with it, or None if it is poor."""
        if len(pairs) <= _TOO_FEW_INLIERS:
            return None
        transform, is_inlier = cv2.estimateAffinePartial2D(
            np.ascontiguousarray(pairs[:, :2]),
            np.ascontiguousarray(pairs[:, 2:]),
            ransacReprojThreshold=_INLIER_ERROR * pixel_size,
            maxIters=_RANSAC_ITERATIONS,
        )
        if transform is None or is_inlier.sum() <= _TOO_FEW_INLIERS:
            return None
        size_over_expected = _zoom_of(transform) * self._first_pixel_size / pixel_size
        if not 1 / _GREATEST_ZOOM < size_over_expected < _GREATEST_ZOOM:
            return None
        return transform, pairs[is_inlier.ravel() > 0]

    def _first_box_under(self, transform: Floats) -> Box:
        """Return the first box, moved and scaled. It stays upright."""
        first = self._first_box
        x, y = (transform @ (*first.centre, 1)).tolist()
        zoom = _zoom_of(transform)
        return Box.around((x, y), (first.w * zoom, first.h * zoom))

    def _store(self, matches: Matches, box: Box, transform: Floats) -> None:
        """Refresh the points that were matched. Add the others to the target if in its box, else to the background."""
        inverse = cv2.invertAffineTransform(transform)
        first_positions = matches.positions @ inverse[:, :2].T + inverse[:, 2]
        on_target = matches.target != _NO_MATCH
        on_background = matches.background != _NO_MATCH
        new = ~(on_target | on_background)
        inside = _within(matches.positions, box)

        new_inside = new & inside
        self._target.update(matches.target[on_target], matches.descriptors[new_inside], first_positions[new_inside])
        new_outside = new & ~inside
        self._background.update(
            matches.background[on_background], matches.descriptors[new_outside], first_positions[new_outside]
        )


def pixel_size_for(box: Box) -> float:
    """Return how many of the frame's pixels each pixel of a search region spans, for a target of this size."""
    return math.sqrt(box.w * box.h) / _TARGET_SIDE


def _zoom_of(transform: Floats) -> float:
    return math.hypot(*transform[:, 0])


def _is_occluded(matches: Matches, box: Box) -> bool:
    """Say whether so much known background lies in the target's box that it must be in front of the target."""
    inside = _within(matches.positions, box)
    background_points = np.sum(inside & (matches.background != _NO_MATCH))
    target_points = np.sum(inside & (matches.target != _NO_MATCH))
    return bool(background_points > _OCCLUSION_RATIO * target_points)


def _within(positions: Floats, box: Box) -> Flags:
    return np.all(abs(positions - box.centre) <= np.divide(box.size, 2), axis=1)
