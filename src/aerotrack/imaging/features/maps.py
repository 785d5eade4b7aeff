"""What a filter sees of a region: maps of features, channels last."""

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


class FeatureMap(NamedTuple):
    values: Floats
    """Rows, columns and channels, centred on the region."""
    used: int
    """How many channels hold a feature. The others are zero."""
    period: Pair
    """The region's height and width in this map's cells."""


class Features(Protocol):
    def extract(self, picture: Picture, centre: Pair, region: Pair, grid: Shape) -> list[FeatureMap]:
        """Maps of a region on which the filter's finest cells make this grid."""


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
        rows, columns = grid = odd(grid[0] / self.coarseness), odd(grid[1] / self.coarseness)
        shape = patch_shape(grid)
        with_rim = region[0] * shape[1] / (CELL * columns), region[1] * shape[0] / (CELL * rows)
        patch = picture.patch(centre, with_rim, shape, self.smoothing)
        colours = slice(0 if self.names else NAMES, NAMES + self.grey)
        used = self.gradients + colours.stop - colours.start
        out = aligned_empty(rows, columns, padded(used))
        if self.gradients:
            fhog(patch[None], out[None])
        if self.gradients != HOG_CHANNELS - 1:
            out[..., self.gradients : HOG_CHANNELS] = 0
        if used > HOG_CHANNELS:
            colour_cells(patch, out)
        elif used > self.gradients:
            cells = aligned_empty(rows, columns, COLOUR_CHANNELS)
            colour_cells(patch, cells)
            out[..., self.gradients : used] = cells[..., colours]
        return [FeatureMap(out, used, grid)]


@dataclass(frozen=True)
class Adjusted(ABC):
    """Other features, with one change to each map."""

    inner: Features

    def extract(self, picture: Picture, centre: Pair, region: Pair, grid: Shape) -> list[FeatureMap]:
        return [self._adjusted(each, grid) for each in self.inner.extract(picture, centre, region, grid)]

    @abstractmethod
    def _adjusted(self, found: FeatureMap, grid: Shape) -> FeatureMap: ...


class Normalised(Adjusted):
    """Each map scaled to a mean square of 1, as in C-COT and ECO."""

    def _adjusted(self, found: FeatureMap, grid: Shape) -> FeatureMap:
        values, used, _ = found
        values *= (np.einsum("ijk,ijk->", values, values) / (values[..., 0].size * used) + 1e-12) ** -0.5
        return found


class Stretched(Adjusted):
    """Each channel scaled to span 0 to 1, as in DeepSTRCF."""

    def _adjusted(self, found: FeatureMap, grid: Shape) -> FeatureMap:
        values = found.values
        values -= values.min(axis=(0, 1))
        values /= values.max(axis=(0, 1)) + 1e-7
        return found


class OnTheGrid(Adjusted):
    """Each map interpolated to the filter's finest cells."""

    def _adjusted(self, found: FeatureMap, grid: Shape) -> FeatureMap:
        return FeatureMap(centred(found.values, found.period, grid), found.used, grid)


class Pixels:
    """Each cell's mean colour."""

    def extract(self, picture: Picture, centre: Pair, region: Pair, grid: Shape) -> list[FeatureMap]:
        out = aligned_zeros(*grid, padded(3))
        out[..., :3] = picture.patch(centre, region, grid, CELL) - np.float32(118)
        return [FeatureMap(out, 3, grid)]


def centred(values: Floats, span: Pair, shape: Shape) -> Floats:
    """The middle `span` rows and columns of a map, interpolated to this shape."""
    top, left = ((side - 1 - length) / 2 for side, length in zip(values.shape, span, strict=False))
    return pooled(values, np.array([[left, top, span[1], span[0]]]), *shape).reshape(*shape, -1)


def odd(cells: float) -> int:
    """The nearest odd number, at least 3."""
    return max(2 * -int((1e-9 - cells / 2) // 1) - 1, 3)
