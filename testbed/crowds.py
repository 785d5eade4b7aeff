"""Generated aerial scenes of many small targets, with a shaking, panning camera, misses and clutter."""

import cv2
import numpy as np

FPS = 15

_USUAL_COUNT = 50
"""Targets in a view of 960 × 540 pixels."""
_TOP_SPEED = 5
"""Pixels a frame."""
_HIDING_CHANCE = 0.01
"""In each frame, that a target goes out of sight for 2 to 9 frames."""
_MISS_CHANCE = 0.1
"""In each frame, that a target in sight is not detected."""


class Crowd:
    """A scene whose view grows with the count, so that the targets keep their density. Places are x + iy, in pixels.

    Attributes
    ----------
    size : (width, height)
        Of the view.
    cameras : list of (factor, shift)
        For each frame. A place on the ground is seen at ``factor * place + shift``.
    truth, detections : list of (n, 5) ndarray
        For each frame, rows of x, y, w, h, and then an id in `truth` and a score in `detections`.
    """

    def __init__(self, seed, count=_USUAL_COUNT, length=150):
        random = np.random.default_rng(seed)
        zoom = (count / _USUAL_COUNT) ** 0.5
        self.size = round(960 * zoom), round(540 * zoom)
        coarse_ground = random.integers(0, 256, (90, 160), np.uint8)
        self._ground = cv2.resize(coarse_ground, (1280, 720), interpolation=cv2.INTER_CUBIC)
        self.cameras = []
        self.truth = []
        self.detections = []

        targets = _Targets(random, count, self.size)
        middle = complex(*self.size) / 2
        factor = 1 + 0j
        hidden_for = np.zeros(count, int)
        for frame in range(length):
            targets.move()
            sway = 60 * np.sin(frame / 20 + seed) + 40j * np.sin(frame / 13)
            pan = sway + complex(*random.normal(0, 2, 2))
            log_zoom, roll = random.normal(0, (0.001, 0.003))
            factor *= np.exp(complex(log_zoom, roll))
            self.cameras.append((factor, middle * (1 - factor) + pan))

            seen = factor * (targets.places - middle) + middle + pan
            centres = np.column_stack([seen.real, seen.imag])
            sizes = targets.sizes * abs(factor)
            inside = ((centres >= 0) & (centres < self.size)).all(axis=1)
            self.truth.append(np.column_stack([centres - sizes / 2, sizes, np.arange(count)])[inside])

            hides = random.random(count) < _HIDING_CHANCE
            hidden_for = np.where(hides, random.integers(2, 10, count), np.maximum(hidden_for - 1, 0))
            found = _noisy_detections(random, centres, sizes)
            clutter = _clutter(random, random.poisson(count / 3), self.size)
            detected = inside & (hidden_for == 0) & (random.random(count) > _MISS_CHANCE)
            self.detections.append(np.vstack([found[detected], clutter]))

    def images(self):
        """The ground alone: the detections stand for the targets."""
        for factor, shift in self.cameras:
            matrix = np.array([[factor.real, -factor.imag, shift.real], [factor.imag, factor.real, shift.imag]])
            yield cv2.warpAffine(self._ground, matrix, self.size, borderMode=cv2.BORDER_REFLECT)


class _Targets:
    """Boxes that wander over the ground. Speeds are in pixels a frame, and turn rates in radians a frame."""

    def __init__(self, random, count, view_size):
        width, height = view_size
        self.places = random.random((count, 2)) @ (width, 1j * height)
        self.sizes = random.uniform(7, 18, (count, 1)) * random.uniform(0.75, 1.33, (count, 2))
        self._speeds = random.uniform(0, 4, count)
        self._headings = random.uniform(0, 2 * np.pi, count)
        self._turn_rates = np.zeros(count)
        self._random = random

    def move(self):
        count = len(self.places)
        self._turn_rates = 0.9 * self._turn_rates + self._random.normal(0, 0.02, count)
        self._headings = self._headings + self._turn_rates
        self._speeds = np.clip(self._speeds + self._random.normal(0, 0.1, count), 0, _TOP_SPEED)
        self.places = self.places + self._speeds * np.exp(1j * self._headings)


def _noisy_detections(random, centres, sizes):
    """A row for each target, off by about a tenth of its size, with a score that is mostly high."""
    centres = centres + sizes * random.normal(0, 0.08, sizes.shape)
    sizes = sizes * np.exp(random.normal(0, 0.1, sizes.shape))
    scores = random.beta(4, 2.5, len(centres))
    return np.column_stack([centres - sizes / 2, sizes, scores])


def _clutter(random, count, view_size):
    """False detections anywhere in the view, with scores that are mostly low."""
    corners = random.random((count, 2)) * view_size
    sizes = random.uniform(6, 20, (count, 2))
    scores = random.beta(2, 5, count)
    return np.column_stack([corners, sizes, scores])
