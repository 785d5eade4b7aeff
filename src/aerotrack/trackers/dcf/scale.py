"""Estimating a target's growth from a pyramid of patches, with a model apart from the filter for its position."""

import math
from typing import Protocol

import numpy as np

from aerotrack.core.arrays import Complexes, Floats, Pair, Shape
from aerotrack.core.boxes import Box
from aerotrack.imaging.features.hog import CELL, HOG_CHANNELS, fhog, patch_shape
from aerotrack.imaging.picture import Picture
from aerotrack.imaging.pyramid import Pyramid
from aerotrack.numerics.fourier import Transform
from aerotrack.numerics.peak import parabola_vertex, response_map
from aerotrack.numerics.simd import aligned_zeros
from aerotrack.numerics.solvers.ridge import RidgeSolver
from aerotrack.numerics.spectra import gaussian_label
from aerotrack.trackers.dcf.settings import FilterSettings

# Limits on the cells along a patch's side, which only a very thin target reaches.
_FEWEST_CELLS = 2
_MOST_CELLS = 16

# DSST's scale filter.
_FILTER_PATCH_AREA = 512  # In pixels, after resampling.
_FILTER_REGULARISATION = 1e-4  # λ.

# KCC's scale correlator.
_CORRELATOR_PATCH_AREA = 1024  # In pixels, after resampling.
_CORRELATOR_KERNEL_WIDTH = 0.1  # The Gaussian kernel's width, over the number of features.
_CORRELATOR_REGULARISATION = 0.1  # λ.


class ScaleEstimator(Protocol):
    """Follows a target's size, once its position in a frame is known."""

    def measure(self, picture: Picture, centre: Pair, size: Pair) -> Pair:
        """Estimate how much the target has grown.

        Parameters
        ----------
        picture : Picture
            The present frame.
        centre : (x, y)
            The target's centre in it, in pixels.
        size : (width, height)
            The target's size so far, in pixels.

        Returns
        -------
        (float, float)
            The factors by which to multiply the width and the height.
        """

    def learn(self) -> None:
        """Update the model with the target as `measure` last saw it, at its new size."""


def scale_estimator_for(picture: Picture, box: Box, settings: FilterSettings) -> ScaleEstimator | None:
    """Make the estimator that the setting `scaling` names, or return None if it names none."""
    if settings.scaling == "kernel":
        return ScaleCorrelator(picture, box, settings)
    if settings.scaling in ("filter", "fine"):
        step = settings.scale_step, settings.scale_step
        return ScaleFilter(picture, box, settings, settings.scales, step, between_levels=settings.scaling == "fine")
    return None


class ScalePyramid:
    """FHOG of concentric patches, from the smallest to the largest. The middle level is the target's box.

    From one level to the next, the width and the height are multiplied by the two numbers in `step`. Each patch is
    resampled to about `patch_area` pixels.
    """

    features: Floats
    """What `extract` last gave, of shape (levels, 1, features). The next call overwrites it."""

    def __init__(self, size: Pair, levels: int, step: Pair, patch_area: int) -> None:
        cells = _grid_for(size, patch_area)
        shape = patch_shape(cells)
        # FHOG needs a rim of pixels round its cells, so each patch is wider and higher than its level by this factor.
        with_rim = np.divide(shape, np.multiply(cells, CELL))[::-1]
        steps_from_middle = np.arange(levels)[:, None] - levels // 2
        self._pyramid = Pyramid(np.power(step, steps_from_middle) * with_rim, shape)
        self._hog = aligned_zeros(levels, *cells, HOG_CHANNELS)
        self.features = self._hog.reshape(levels, 1, -1)

    def extract(self, picture: Picture, centre: Pair, size: Pair) -> Floats:
        """Compute and return the `features` round a target of this centre and size."""
        fhog(self._pyramid.sample(picture, centre, size), self._hog)
        return self.features


class ScaleFilter:
    """DSST's scale filter: a one-dimensional correlation along the levels of a `ScalePyramid`.

    Whole levels, as in DSST, miss changes so slow that the filter learns them first. With `between_levels`, a
    parabola places the peak between them.
    """

    def __init__(
        self, picture: Picture, box: Box, settings: FilterSettings, levels: int, step: Pair, between_levels: bool
    ) -> None:
        self._step = step
        self._learning_rate = settings.scale_rate
        self._penalty = settings.scale_penalty
        self._between_levels = between_levels
        self._levels = np.arange(levels)
        self._whole_steps = 0  # From the middle level to the best, as last measured.

        self._pyramid = ScalePyramid(box.size, levels, step, _FILTER_PATCH_AREA)
        features = self._pyramid.extract(picture, box.centre, box.size)
        self._transform = Transform((levels, 1), features.shape[2], taper=True)
        self._spectrum = self._transform.forward(features)
        label = gaussian_label((levels, 1), settings.scale_width * math.sqrt(levels))
        self._solver = RidgeSolver(self._spectrum, label, _FILTER_REGULARISATION)

    def measure(self, picture: Picture, centre: Pair, size: Pair) -> Pair:
        """Return the factors by which the width and the height have grown."""
        self._transform.forward(self._pyramid.extract(picture, centre, size), self._spectrum)
        scores = response_map(self._solver.respond(self._spectrum))
        scores[1:] *= self._penalty  # The first is the present size's.
        best = int(scores.argmax())
        self._whole_steps = best
        if 2 * best > len(scores):  # Negative shifts wrap round to the end.
            self._whole_steps -= len(scores)

        steps: float = self._whole_steps
        if self._between_levels:
            before, middle, after = scores.take([best - 1, best, best + 1], mode="wrap").tolist()
            steps += parabola_vertex(before, middle, after)
        return self._step[0] ** steps, self._step[1] ** steps

    def learn(self) -> None:
        """Learn the last pyramid, recentred on its best level. An end then repeats, but the taper hides that."""
        if self._whole_steps:
            recentred = self._pyramid.features.take(self._levels + self._whole_steps, axis=0, mode="clip")
            self._transform.forward(recentred, self._spectrum)
        self._solver.learn(self._spectrum, self._learning_rate)


class ScaleCorrelator:
    """KCC's kernel cross-correlator: one patch's likeness to each level of a template, sharpened to an impulse."""

    def __init__(self, picture: Picture, box: Box, settings: FilterSettings) -> None:
        self._step = settings.scale_step
        self._penalty = settings.scale_penalty
        self._learning_rate = settings.scale_rate
        self._pyramid = ScalePyramid(box.size, settings.scales, (self._step, self._step), _CORRELATOR_PATCH_AREA)
        self._template = self._pyramid.extract(picture, box.centre, box.size).astype(np.float64)

    def measure(self, picture: Picture, centre: Pair, size: Pair) -> Pair:
        """Return the factors by which the width and the height have grown. They are equal."""
        features = self._pyramid.extract(picture, centre, size)
        if not features.any():
            return 1.0, 1.0

        middle = len(self._template) // 2
        cross_kernel = self._kernel_spectrum(features[middle])
        own_kernel = self._kernel_spectrum(self._template[middle])
        response = np.fft.ifft(cross_kernel / (own_kernel + _CORRELATOR_REGULARISATION))
        scores = abs(response)
        scores[np.arange(len(scores)) != middle] *= self._penalty
        best = int(scores.argmax())

        # A patch like a level that shows more round the target holds a smaller target.
        zoom = self._step ** (middle - best)
        if zoom != 1:  # `learn` needs the pyramid at the new size.
            self._pyramid.extract(picture, centre, (size[0] * zoom, size[1] * zoom))
        return zoom, zoom

    def learn(self) -> None:
        """Move the template towards the last pyramid."""
        self._template += self._learning_rate * (self._pyramid.features - self._template)

    def _kernel_spectrum(self, patch_features: Floats) -> Complexes:
        """Return the DFT, along the levels, of the Gaussian kernel between one patch and each level of the template."""
        squared_distances = np.square(self._template - patch_features).sum(axis=(1, 2))
        width = patch_features.size * _CORRELATOR_KERNEL_WIDTH
        return np.fft.fft(np.exp(-squared_distances / width**2))


def _grid_for(size: Pair, patch_area: int) -> Shape:
    """Return the cells of a patch that has the target's shape and about this area."""
    zoom = math.sqrt(patch_area / (size[0] * size[1]))
    columns, rows = (min(max(int(side * zoom / CELL), _FEWEST_CELLS), _MOST_CELLS) for side in size)
    return rows, columns
