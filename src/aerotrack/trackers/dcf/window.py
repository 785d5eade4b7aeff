"""The search window of a correlation filter: its geometry, and the spectra of its features."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from aerotrack.core.arrays import Pair, Shape
from aerotrack.core.boxes import Box
from aerotrack.imaging.features.hog import CELL
from aerotrack.imaging.features.maps import FeatureMap, Features, odd
from aerotrack.imaging.picture import Picture
from aerotrack.numerics.fourier import Spectrum, Transform

# A region's least side, over the target's side in that direction. A square would not hold a very thin target.
_THIN_TARGET_ROOM = 1.5


def square_region(target: Pair, padding: float) -> Pair:
    """Return a region whose side is `padding` times the root of the target's area."""
    width, height = target
    side = padding * math.sqrt(width * height)
    return max(side, _THIN_TARGET_ROOM * width), max(side, _THIN_TARGET_ROOM * height)


def proportional_region(target: Pair, padding: float) -> Pair:
    """Return a region of the target's shape, `padding` times as wide and as high."""
    width, height = target
    return padding * width, padding * height


def even_margin_region(target: Pair, padding: float) -> Pair:
    """Return a region with the same margin on all sides of the target, as in Staple."""
    width, height = target
    both_margins = (padding - 1) * (width + height) / 2
    return width + both_margins, height + both_margins


class Sample(NamedTuple):
    """A window's content round one box."""

    window: "SearchWindow"
    picture: Picture
    box: Box
    maps: list[FeatureMap]
    """The features. The first map has the finest cells."""
    spectra: list[Spectrum]
    """The Fourier transform of each map, after a Hann window."""

    @property
    def spectrum(self) -> Spectrum:
        """The first spectrum, which for most filters is the only one."""
        return self.spectra[0]


class SearchWindow:
    """A fixed grid of cells, over a region that stretches with the target.

    `target` and `region` are the first widths and heights, in pixels. A cell has `cell` of the frame's pixels a side,
    unless the region, resampled to four pixels a cell, then has a side outside the two limits of `resolution`.
    """

    grid: Shape
    """The rows and columns of cells. Both are odd."""
    target_cells: Pair
    """The target's width and height, in cells."""
    support: Shape
    """The rows and columns of whole cells that the target fills."""
    target_share: Pair
    """The target's width and height over the window's."""

    def __init__(
        self, target: Pair, region: Pair, cell: float, resolution: tuple[int, int], features: Sequence[Features]
    ) -> None:
        least_side, greatest_side = resolution
        region_side = math.sqrt(region[0] * region[1])
        resampled_side = min(max(region_side * CELL / cell, least_side), greatest_side)
        pixels_per_cell = CELL * region_side / resampled_side

        rows = odd(region[1] / pixels_per_cell)
        columns = odd(region[0] / pixels_per_cell)
        target_columns = target[0] / pixels_per_cell
        target_rows = target[1] / pixels_per_cell
        self.grid = rows, columns
        self.target_cells = target_columns, target_rows
        self.support = max(int(target_rows), 1), max(int(target_columns), 1)
        self.target_share = target_columns / columns, target_rows / rows

        self._features = features
        self._transforms: dict[tuple[int, ...], Transform] = {}

    def cell_size(self, target: Pair) -> Pair:
        """Return a cell's width and height in pixels, while the target has this size."""
        return target[0] / self.target_cells[0], target[1] / self.target_cells[1]

    def region(self, target: Pair) -> Pair:
        """Return the window's width and height in pixels, while the target has this size."""
        cell_width, cell_height = self.cell_size(target)
        rows, columns = self.grid
        return cell_width * columns, cell_height * rows

    def feature_maps(self, picture: Picture, box: Box) -> list[FeatureMap]:
        """Extract the features of the window round this box."""
        region = self.region(box.size)
        maps = []
        for features in self._features:
            maps += features.extract(picture, box.centre, region, self.grid)
        return maps

    def sample(self, picture: Picture, box: Box) -> Sample:
        """Extract the features round this box, and transform them."""
        maps = self.feature_maps(picture, box)
        spectra = [self.spectrum(feature_map) for feature_map in maps]
        return Sample(self, picture, box, maps, spectra)

    def spectrum(self, feature_map: FeatureMap) -> Spectrum:
        """Taper a map and transform it. A coarse map gives only the low frequencies of the window's grid."""
        shape = feature_map.values.shape
        if shape not in self._transforms:
            self._transforms[shape] = self._transform_for(feature_map)
        return self._transforms[shape].forward(feature_map.values)

    def _transform_for(self, feature_map: FeatureMap) -> Transform:
        rows, columns, channels = feature_map.values.shape
        period = feature_map.period
        grid = min(odd(period[0]), self.grid[0]), min(odd(period[1]), self.grid[1])
        return Transform(grid, channels, (rows, columns), taper=True, period=period)
