"""Estimating a target's growth from a pyramid of patches."""

import math
from typing import Protocol

import numpy as np

from aerotrack.core.arrays import Complexes, Floats, Pair, Shape
from aerotrack.imaging.features.hog import CELL, HOG_CHANNELS, fhog, patch_shape
from aerotrack.imaging.picture import Picture
from aerotrack.imaging.pyramid import Pyramid
from aerotrack.numerics.fourier import Transform
from aerotrack.numerics.peak import response_map, vertex
from aerotrack.numerics.simd import aligned_zeros
from aerotrack.numerics.solvers.ridge import RidgeSolver
from aerotrack.numerics.spectra import gaussian_label

_PATCH_AREA = 512
_REGULARISATION = 1e-4
_CORRELATOR_AREA, _CORRELATOR_WIDTH, _CORRELATOR_RIDGE = 1024, 0.1, 0.1


class Sizer(Protocol):
    def measure(self, picture: Picture, centre: Pair, size: Pair) -> Pair:
        """The factors by which to multiply the width and the height."""

    def learn(self) -> None:
        """Take in the target as last measured."""


class Ladder:
    """FHOG of `count` concentric patches, a row each. One step multiplies the width and height by `step`."""

    def __init__(self, size: Pair, count: int, step: Pair, area: int = _PATCH_AREA) -> None:
        cells = _cells(size, area)
        shape = patch_shape(cells)
        with_rim = np.divide(shape, np.multiply(cells, CELL))[::-1]
        self._pyramid = Pyramid(np.power(step, np.arange(count)[:, None] - count // 2) * with_rim, shape)
        self._features = aligned_zeros(count, *cells, HOG_CHANNELS)
        self.rows = self._features.reshape(count, 1, -1)

    def read(self, picture: Picture, centre: Pair, size: Pair) -> Floats:
        fhog(self._pyramid.sample(picture, centre, size), self._features)
        return self.rows


class ScaleFilter:
    """DSST's one-dimensional correlation along a ladder. Its label's σ is `width` times the root of the count.

    Whole levels, as in DSST, miss changes so slow that the filter learns them first: `between_levels` does not.
    """

    def __init__(
        self,
        picture: Picture,
        centre: Pair,
        size: Pair,
        count: int,
        step: Pair,
        rate: float,
        width: float = 0.5,
        between_levels: bool = False,
    ) -> None:
        self._step, self._rate, self._between_levels = step, rate, between_levels
        self._ladder, self._levels, self._steps = Ladder(size, count, step), np.arange(count), 0
        self._transform = Transform((count, 1), self._ladder.rows.shape[2], taper=True)
        self._spectrum = self._transform.forward(self._ladder.read(picture, centre, size))
        label = gaussian_label((count, 1), width * math.sqrt(count))
        self._filter = RidgeSolver(self._spectrum, label, _REGULARISATION)

    def measure(self, picture: Picture, centre: Pair, size: Pair) -> Pair:
        self._transform.forward(self._ladder.read(picture, centre, size), self._spectrum)
        scores = response_map(self._filter.respond(self._spectrum))
        best = int(scores.argmax())
        steps: float
        steps = self._steps = best - len(scores) * (2 * best > len(scores))
        if self._between_levels:
            steps += vertex(*scores.take([best - 1, best, best + 1], mode="wrap").tolist())
        return self._step[0] ** steps, self._step[1] ** steps

    def learn(self) -> None:
        """The last ladder, recentred. Its ends repeat, but the taper hides them."""
        if self._steps:
            recentred = self._ladder.rows.take(self._levels + self._steps, axis=0, mode="clip")
            self._transform.forward(recentred, self._spectrum)
        self._filter.learn(self._spectrum, self._rate)


class ScaleCorrelator:
    """KCC's kernel cross-correlator: one patch's likeness to each stored level, sharpened to an impulse."""

    def __init__(self, picture: Picture, centre: Pair, size: Pair, count: int, step: float, rate: float) -> None:
        self._step, self._rate = step, rate
        self._ladder = Ladder(size, count, (step, step), _CORRELATOR_AREA)
        self._stored = self._ladder.read(picture, centre, size).astype(np.float64)

    def measure(self, picture: Picture, centre: Pair, size: Pair) -> Pair:
        middle = len(self._stored) // 2
        seen = self._likeness(self._ladder.read(picture, centre, size)[middle])
        response = np.fft.ifft(seen / (self._likeness(self._stored[middle]) + _CORRELATOR_RIDGE))
        # A patch like a level that shows more round the target holds a smaller target.
        zoom = self._step ** (middle - int(abs(response).argmax())) if self._ladder.rows.any() else 1.0
        if zoom != 1:
            self._ladder.read(picture, centre, (size[0] * zoom, size[1] * zoom))
        return zoom, zoom

    def learn(self) -> None:
        self._stored += self._rate * (self._ladder.rows - self._stored)

    def _likeness(self, row: Floats) -> Complexes:
        distances = np.square(self._stored - row).sum(axis=(1, 2))
        return np.fft.fft(np.exp(-distances / (row.size * _CORRELATOR_WIDTH) ** 2))


def _cells(size: Pair, area: int) -> Shape:
    zoom = math.sqrt(area / (size[0] * size[1]))
    columns, rows = (min(max(int(side * zoom / CELL), 2), 16) for side in size)
    return rows, columns
