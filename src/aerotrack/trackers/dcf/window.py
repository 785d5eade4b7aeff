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

_THIN_TARGET_ROOM = 1.5  # A square window would not hold a very thin target.


def square(target: Pair, padding: float) -> Pair:
    """Its side is `padding` times the root of the target's area."""
    side = padding * math.sqrt(target[0] * target[1])
    return max(side, _THIN_TARGET_ROOM * target[0]), max(side, _THIN_TARGET_ROOM * target[1])


def proportional(target: Pair, padding: float) -> Pair:
    return padding * target[0], padding * target[1]


def margined(target: Pair, padding: float) -> Pair:
    """The same margin on all sides, as in Staple."""
    margin = (padding - 1) * (target[0] + target[1]) / 2
    return target[0] + margin, target[1] + margin


class Sample(NamedTuple):
    """A window's content round one box. The first map has the finest cells."""

    window: "SearchWindow"
    picture: Picture
    box: Box
    maps: list[FeatureMap]
    spectra: list[Spectrum]
    """Of the maps, tapered."""

    @property
    def spectrum(self) -> Spectrum:
        return self.spectra[0]


class SearchWindow:
    """A grid of cells over a region that stretches with the target.

    A cell has `cell` of the frame's pixels a side, unless the region, at four pixels a cell, then falls outside
    `resolution`.
    """

    def __init__(
        self, target: Pair, region: Pair, cell: float, resolution: tuple[int, int], features: Sequence[Features]
    ) -> None:
        mean_side = math.sqrt(region[0] * region[1])
        cell = CELL * mean_side / min(max(mean_side * CELL / cell, resolution[0]), resolution[1])
        self.grid: Shape = odd(region[1] / cell), odd(region[0] / cell)
        self.target_cells: Pair = target[0] / cell, target[1] / cell
        self.support: Shape = max(int(self.target_cells[1]), 1), max(int(self.target_cells[0]), 1)
        self.target_share: Pair = self.target_cells[0] / self.grid[1], self.target_cells[1] / self.grid[0]
        self._features = features
        self._transforms: dict[tuple[int, ...], Transform] = {}

    def cell_size(self, target: Pair) -> Pair:
        """The pixels in one cell, while the target has this size."""
        return target[0] / self.target_cells[0], target[1] / self.target_cells[1]

    def region(self, target: Pair) -> Pair:
        width, height = self.cell_size(target)
        return width * self.grid[1], height * self.grid[0]

    def describe(self, picture: Picture, box: Box) -> list[FeatureMap]:
        region = self.region(box.size)
        return [found for kind in self._features for found in kind.extract(picture, box.centre, region, self.grid)]

    def sample(self, picture: Picture, box: Box) -> Sample:
        maps = self.describe(picture, box)
        return Sample(self, picture, box, maps, [self.spectrum(each) for each in maps])

    def spectrum(self, feature_map: FeatureMap) -> Spectrum:
        values, _, period = feature_map
        if values.shape not in self._transforms:
            rows, columns, channels = values.shape
            grid = min(odd(period[0]), self.grid[0]), min(odd(period[1]), self.grid[1])
            self._transforms[values.shape] = Transform(grid, channels, (rows, columns), taper=True, period=period)
        return self._transforms[values.shape].forward(values)
