"""What a filter sees of a region: maps of features, channels last."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from aerotrack.core.arrays import Floats, Pair, Shape
from aerotrack.imaging.features.colour_names import COLOUR_CHANNELS, NAMES, colour_cells
from aerotrack.imaging.features.descriptors import pooled
from aerotrack.imaging.features.hog import CELL, HOG_CHANNELS, fhog, patch_shape
from aerotrack.imaging.picture import Picture
from aerotrack.numerics.simd import aligned_empty, aligned_zeros, padded

_MID_GREY = np.float32(118)  # An 18% grey in 8-bit sRGB. Subtracting it roughly centres a pixel's values on zero.
_POWER_EPSILON = 1e-12  # Keeps a map of zeros from dividing by zero.
_RANGE_EPSILON = 1e-7  # The same for a channel that is constant.
_FEWEST_CELLS = 3  # Along a side. A Hann window leaves nothing of a map's outermost cells.
_ROUNDING_SLACK = 1e-9  # Keeps a rounding error from deciding between two odd numbers.


class FeatureMap(NamedTuple):
    """The features of a region, at one resolution."""

    values: Floats
    """Float32, as (rows, columns, channels), centred on the region. Channels come in whole vectors."""
    used: int
    """How many channels hold a feature. The others are zero."""
    period: Pair
    """The region's height and width in this map's cells."""


class Features(Protocol):
    """Describes a region of a picture for a correlation filter."""

    def extract(self, picture: Picture, centre: Pair, region: Pair, grid: Shape) -> list[FeatureMap]:
        """Compute the features of a region.

        Parameters
        ----------
        picture : Picture
            The frame. The region may reach beyond it.
        centre : Pair
            The region's middle (x, y), in pixels.
        region : Pair
            Its width and height, in pixels.
        grid : Shape
            The rows and columns that the filter's finest cells make on the region. Both are odd.

        Returns
        -------
        list of FeatureMap
            One for each resolution. The same grid always gives the same shapes, and the caller may change the values.
        """


@dataclass(frozen=True)
class HandCrafted:
    """The first `gradients` channels of FHOG, then colour names, then grey."""

    gradients: int = 31
    names: bool = True
    grey: bool = True
    coarseness: float = 1.0
    """A cell's side, in the filter's finest cells."""
    smoothing: int = 1
    """See `Picture.patch`."""

    def extract(self, picture: Picture, centre: Pair, region: Pair, grid: Shape) -> list[FeatureMap]:
        """Return one map. Its cells are as near to `coarseness` times the grid's as odd sides allow."""
        rows = odd(grid[0] / self.coarseness)
        columns = odd(grid[1] / self.coarseness)
        shape = patch_shape((rows, columns))
        width_with_rim = region[0] * shape[1] / (CELL * columns)
        height_with_rim = region[1] * shape[0] / (CELL * rows)
        patch = picture.patch(centre, (width_with_rim, height_with_rim), shape, self.smoothing)

        # Of the channels that `colour_cells` gives, these are kept.
        colours_start = 0 if self.names else NAMES
        colours_stop = NAMES + 1 if self.grey else NAMES
        used = self.gradients + colours_stop - colours_start

        out = aligned_empty(rows, columns, padded(used))
        if self.gradients:
            fhog(patch[None], out[None])
        if self.gradients != HOG_CHANNELS - 1:  # Clear the part of FHOG that is not wanted.
            out[..., self.gradients : HOG_CHANNELS] = 0
        if used > HOG_CHANNELS:  # The colours have a vector to themselves, after FHOG's two.
            colour_cells(patch, out)
            if not self.grey:
                out[..., HOG_CHANNELS + NAMES] = 0
        elif used > self.gradients:  # They go straight after the gradients.
            cells = aligned_empty(rows, columns, COLOUR_CHANNELS)
            colour_cells(patch, cells)
            out[..., self.gradients : used] = cells[..., colours_start:colours_stop]
        return [FeatureMap(out, used, (rows, columns))]


@dataclass(frozen=True)
class Adjusted(ABC):
    """Other features, with one change to each map.

    Parameters
    ----------
    inner : Features
        The features to change.
    """

    inner: Features

    def extract(self, picture: Picture, centre: Pair, region: Pair, grid: Shape) -> list[FeatureMap]:
        """Return the inner features' maps, each adjusted."""
        maps = self.inner.extract(picture, centre, region, grid)
        return [self._adjusted(feature_map, grid) for feature_map in maps]

    @abstractmethod
    def _adjusted(self, feature_map: FeatureMap, grid: Shape) -> FeatureMap:
        """Change one map.

        Parameters
        ----------
        feature_map : FeatureMap
            Its values may be changed in place.
        grid : Shape
            The rows and columns of the filter's finest cells.

        Returns
        -------
        FeatureMap
            The same map, or a new one of the same region.
        """


class Normalised(Adjusted):
    """Each map scaled to a mean square of 1, as in C-COT and ECO."""

    def _adjusted(self, feature_map: FeatureMap, grid: Shape) -> FeatureMap:
        values = feature_map.values
        rows, columns, _ = values.shape
        mean_square = np.einsum("ijk,ijk->", values, values) / (rows * columns * feature_map.used)
        values *= (mean_square + _POWER_EPSILON) ** -0.5
        return feature_map


class Stretched(Adjusted):
    """Each channel scaled to span 0 to 1, as in DeepSTRCF."""

    def _adjusted(self, feature_map: FeatureMap, grid: Shape) -> FeatureMap:
        values = feature_map.values
        values -= values.min(axis=(0, 1))
        values /= values.max(axis=(0, 1)) + _RANGE_EPSILON
        return feature_map


class OnTheGrid(Adjusted):
    """Each map interpolated to the filter's finest cells."""

    def _adjusted(self, feature_map: FeatureMap, grid: Shape) -> FeatureMap:
        values = centred(feature_map.values, feature_map.period, grid)
        return FeatureMap(values, feature_map.used, grid)


class Pixels:
    """Each cell's mean colour."""

    def extract(self, picture: Picture, centre: Pair, region: Pair, grid: Shape) -> list[FeatureMap]:
        """Return one map on the grid, of blue, green and red."""
        out = aligned_zeros(*grid, padded(3))
        out[..., :3] = picture.patch(centre, region, grid, smoothing=CELL) - _MID_GREY
        return [FeatureMap(out, used=3, period=grid)]


def centred(values: Floats, span: Pair, shape: Shape) -> Floats:
    """Return the middle `span` rows and columns of a map, interpolated to this shape."""
    height, width = span
    top = (values.shape[0] - 1 - height) / 2
    left = (values.shape[1] - 1 - width) / 2
    box = np.array([[left, top, width, height]])
    return pooled(values, box, *shape).reshape(*shape, -1)


def odd(cells: float) -> int:
    """Return the nearest odd number, at least 3. An even number goes down."""
    nearest = 2 * math.ceil(cells / 2 - _ROUNDING_SLACK) - 1
    return max(nearest, _FEWEST_CELLS)
