"""DSST's scale filter: a one-dimensional correlation over a pyramid of patches."""

import math

import numpy as np

from aerotrack.arrays import Pair, Shape
from aerotrack.parts.fourier import Spectrum, Transform, empty_spectrum
from aerotrack.parts.hog import CELL, HOG_CHANNELS, fhog, patch_shape
from aerotrack.parts.peak import response_map, vertex
from aerotrack.parts.picture import Picture
from aerotrack.parts.pyramid import Pyramid
from aerotrack.parts.ridge import RidgeFilter
from aerotrack.parts.simd import aligned_zeros
from aerotrack.parts.spectra import gaussian_label

_PATCH_AREA = 512
_REGULARISATION = 1e-4


class ScaleFilter:
    """Finds by how many steps the target has grown. One step multiplies its width and height by `step`."""

    def __init__(self, picture: Picture, centre: Pair, size: Pair, count: int, step: Pair, rate: float) -> None:
        cells = _cells(size)
        self._step, self._rate = step, rate
        self._shape = patch_shape(cells)
        self._levels = np.arange(count)
        with_rim = np.divide(self._shape, np.multiply(cells, CELL))[::-1]
        self._pyramid = Pyramid(np.power(step, self._levels[:, None] - count // 2) * with_rim, self._shape)
        self._features = aligned_zeros(count, *cells, HOG_CHANNELS)
        self._signal = self._features.reshape(count, 1, -1)
        self._transform = Transform((count, 1), self._signal.shape[2], taper=True)
        self._spectrum = empty_spectrum((count, 1), self._signal.shape[2])
        self._steps = 0
        label = gaussian_label((count, 1), math.sqrt(count) / 2)
        self._filter = RidgeFilter(self._sample(picture, centre, size), label, _REGULARISATION)

    def measure(self, picture: Picture, centre: Pair, size: Pair, between_levels: bool = False) -> Pair:
        """The factors by which to multiply the width and the height.

        Whole levels, as in DSST, miss changes so slow that the filter learns them first.
        """
        scores = response_map(self._filter.respond(self._sample(picture, centre, size)))
        best = int(scores.argmax())
        self._steps = best - len(scores) * (2 * best > len(scores))
        steps = self._steps + between_levels * vertex(*scores.take([best - 1, best, best + 1], mode="wrap").tolist())
        return self._step[0] ** steps, self._step[1] ** steps

    def learn(self) -> None:
        """Learn the last measurement's pyramid, recentred. Its ends repeat, but the taper hides them."""
        if self._steps:
            recentred = self._signal.take(self._levels + self._steps, axis=0, mode="clip")
            self._transform.forward(recentred, self._spectrum)
        self._filter.learn(self._spectrum, self._rate)

    def _sample(self, picture: Picture, centre: Pair, size: Pair) -> Spectrum:
        fhog(self._pyramid.sample(picture, centre, size), self._features)
        return self._transform.forward(self._signal, self._spectrum)


def _cells(size: Pair) -> Shape:
    zoom = math.sqrt(_PATCH_AREA / (size[0] * size[1]))
    columns, rows = (min(max(int(side * zoom / CELL), 2), 16) for side in size)
    return rows, columns
