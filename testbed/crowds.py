"""Generated aerial scenes of many small targets, with a shaking, panning camera, misses and clutter."""

import cv2
import numpy as np

FPS = 15


class Crowd:
    """The view grows with the count, so that the targets keep their density. Rows are x, y, w, h and a score or id."""

    def __init__(self, seed, count=50, length=150):
        random, zoom = np.random.default_rng(seed), (count / 50) ** 0.5
        self.size = round(960 * zoom), round(540 * zoom)
        self._ground = cv2.resize(
            random.integers(0, 256, (90, 160), np.uint8), (1280, 720), interpolation=cv2.INTER_CUBIC
        )
        places = random.random((count, 2)) @ (self.size[0], 1j * self.size[1])
        sizes = random.uniform(7, 18, (count, 1)) * random.uniform(0.75, 1.33, (count, 2))
        speeds, headings, turns = random.uniform(0, 4, count), random.uniform(0, 2 * np.pi, count), np.zeros(count)
        hidden, middle, pan, turn = np.zeros(count, int), complex(*self.size) / 2, 0j, 1 + 0j
        self.cameras, self.truth, self.detections = [], [], []
        for frame in range(length):
            turns = 0.9 * turns + random.normal(0, 0.02, count)
            headings, speeds = headings + turns, np.clip(speeds + random.normal(0, 0.1, count), 0, 5)
            places = places + speeds * np.exp(1j * headings)
            pan = 60 * np.sin(frame / 20 + seed) + 40j * np.sin(frame / 13) + complex(*random.normal(0, 2, 2))
            turn *= np.exp(complex(*random.normal(0, (0.001, 0.003))))
            self.cameras.append((turn, middle * (1 - turn) + pan))
            seen = turn * (places - middle) + middle + pan
            centres, sides = np.column_stack([seen.real, seen.imag]), sizes * abs(turn)
            inside = ((centres >= 0) & (centres < self.size)).all(axis=1)
            self.truth.append(np.column_stack([centres - sides / 2, sides, np.arange(count)])[inside])
            hidden = np.where(random.random(count) < 0.01, random.integers(2, 10, count), np.maximum(hidden - 1, 0))
            centres, sides = (
                centres + sides * random.normal(0, 0.08, sides.shape),
                sides * np.exp(random.normal(0, 0.1, sides.shape)),
            )
            found = np.column_stack([centres - sides / 2, sides, random.beta(4, 2.5, count)])
            false = random.poisson(count / 3)
            clutter = np.column_stack(
                [random.random((false, 2)) * self.size, random.uniform(6, 20, (false, 2)), random.beta(2, 5, false)]
            )
            self.detections.append(np.vstack([found[inside & (hidden == 0) & (random.random(count) > 0.1)], clutter]))

    def images(self):
        """The ground alone: the detections stand for the targets."""
        for factor, shift in self.cameras:
            matrix = np.array([[factor.real, -factor.imag, shift.real], [factor.imag, factor.real, shift.imag]])
            yield cv2.warpAffine(self._ground, matrix, self.size, borderMode=cv2.BORDER_REFLECT)
