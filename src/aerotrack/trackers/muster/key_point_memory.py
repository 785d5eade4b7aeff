"""MUSTer's long-term memory: it finds a target from the key points of it and of its background."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from aerotrack.core.arrays import Floats, Pair
from aerotrack.core.boxes import Box
from aerotrack.imaging.picture import Picture
from aerotrack.numerics.projection import dot_products
from aerotrack.trackers.muster.key_points import KeyPointStore, Outlook

_TARGET_PIXELS = 56  # The root of the target's area in an outlook.
_LEAST_COSINE, _RATIO, _LEAST_INLIERS, _INLIER_PIXELS = 0.8, 0.85, 8, 3.0
_OCCLUDING_RATIO, _MOST_ACTIVE = 0.5, 150


class Matches(NamedTuple):
    """An outlook's key points. For each: its match among the target's or the background's, or −1."""

    places: Floats
    descriptors: Floats
    target: NDArray[np.intp]
    background: NDArray[np.intp]


class Recall(NamedTuple):
    box: Box | None
    occluded: bool


class KeyPointMemory:
    """The target's points are stored where they would be in its first box."""

    def __init__(self, picture: Picture, box: Box, capacity: int) -> None:
        self._first = box
        self.target, self.background = KeyPointStore(capacity), KeyPointStore(capacity)
        self.take(picture, box)

    def take(self, picture: Picture, box: Box) -> None:
        """Learn from a box known to be right."""
        self._outlook = Outlook.around(picture, box.centre, self.step(box))
        zoom = self.step(box) / self.step(self._first)
        shift = np.subtract(box.centre, np.multiply(zoom, self._first.centre))
        self._store(self._match(self._outlook), box, np.column_stack([zoom * np.eye(2), shift]))
        self._active: Floats = np.zeros((0, 4))

    def step(self, box: Box) -> float:
        return math.sqrt(box.w * box.h) / _TARGET_PIXELS

    def recall(self, picture: Picture, centre: Pair, step: float, following: bool = True) -> Recall:
        """Look round this place. While `following`, the last frame's inliers take part too."""
        outlook = Outlook.around(picture, centre, step)
        matches = self._match(outlook)
        mine = matches.target >= 0
        pairs = np.column_stack([self.target.places[matches.target[mine]], matches.places[mine]])
        if following:
            moved, reliable = self._outlook.flow(self._active[:, 2:], outlook)
            pairs = np.concatenate([pairs, np.column_stack([self._active[:, :2], moved])[reliable]])
        # One pair for each place on the target, so that duplicates cast no extra votes.
        cells = np.round(pairs[:, :2] / (2 * self.step(self._first)))
        pairs = pairs[np.sort(np.unique(cells, axis=0, return_index=True)[1])]
        self._outlook, self._active = outlook, pairs[:0]
        if len(pairs) <= _LEAST_INLIERS:
            return Recall(None, False)
        sides = np.ascontiguousarray(pairs[:, :2]), np.ascontiguousarray(pairs[:, 2:])
        motion, inliers = cv2.estimateAffinePartial2D(*sides, ransacReprojThreshold=_INLIER_PIXELS * step, maxIters=300)
        zoom = 0 if motion is None else math.hypot(*motion[:, 0])
        if not 0.5 < zoom * self.step(self._first) / step < 2 or inliers.sum() <= _LEAST_INLIERS:
            return Recall(None, False)
        x, y = (motion @ (*self._first.centre, 1)).tolist()
        box = Box.around((x, y), (self._first.w * zoom, self._first.h * zoom))
        inside = _within(matches.places, box)
        occluded = bool(np.sum(inside & (matches.background >= 0)) > _OCCLUDING_RATIO * np.sum(inside & mine))
        if not occluded:
            self._active = pairs[inliers.ravel() > 0][:_MOST_ACTIVE]
            self._store(matches, box, motion)
        return Recall(box, occluded)

    def _match(self, outlook: Outlook) -> Matches:
        places, descriptors = outlook.key_points()
        known = np.concatenate([self.target.descriptors, self.background.descriptors])
        if len(known) < 2 or not len(places):
            return Matches(places, descriptors, *np.full((2, len(places)), -1))
        cosines = np.ascontiguousarray(dot_products(known, descriptors).T)
        rows, nearest = np.arange(len(places)), cosines.argmax(axis=1)
        best, cosines[rows, nearest] = cosines[rows, nearest], -1
        clear, count = 1 - best < _RATIO**2 * (1 - cosines.max(axis=1)), len(self.target.places)
        target = np.where((best > _LEAST_COSINE) & (nearest < count) & clear, nearest, -1)
        return Matches(
            places, descriptors, target, np.where((best > _LEAST_COSINE) & (nearest >= count), nearest - count, -1)
        )

    def _store(self, matches: Matches, box: Box, motion: Floats) -> None:
        inside, new = _within(matches.places, box), (matches.target < 0) & (matches.background < 0)
        back = cv2.invertAffineTransform(motion)
        places = matches.places @ back[:, :2].T + back[:, 2]
        for store, recalled, side in (
            (self.target, matches.target, inside),
            (self.background, matches.background, ~inside),
        ):
            store.update(recalled[recalled >= 0], matches.descriptors[new & side], places[new & side])


def _within(places: Floats, box: Box) -> NDArray[np.bool_]:
    return np.all(abs(places - box.centre) <= np.divide(box.size, 2), axis=1)
