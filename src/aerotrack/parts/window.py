"""The search window of a correlation filter: its geometry, and the spectrum of its features."""

import math

from aerotrack.arrays import Pair, Shape
from aerotrack.parts.colour_names import COLOUR_CHANNELS, colour_cells
from aerotrack.parts.fourier import Spectrum, Transform, empty_spectrum
from aerotrack.parts.hog import CELL, HOG_CHANNELS, fhog, patch_shape
from aerotrack.parts.picture import Picture
from aerotrack.parts.simd import aligned_zeros

_THIN_TARGET_ROOM = 1.5  # A square window would not hold a very thin target.


class SearchWindow:
    """A grid of FHOG, colour-name and grey cells that stretches with the target.

    Its side is `padding` times the square root of the target's area, resampled to within `resolution`.
    """

    channels = HOG_CHANNELS + COLOUR_CHANNELS

    def __init__(self, target: Pair, padding: float, resolution: tuple[int, int]) -> None:
        side = padding * math.sqrt(target[0] * target[1])
        width, height = (max(side, _THIN_TARGET_ROOM * length) for length in target)
        mean_side = math.sqrt(width * height)
        cell_pixels = CELL * mean_side / min(max(mean_side, resolution[0]), resolution[1])
        self.grid: Shape = _odd(height / cell_pixels), _odd(width / cell_pixels)
        self.target_cells: Pair = target[0] / cell_pixels, target[1] / cell_pixels
        self.support: Shape = max(int(self.target_cells[1]), 1), max(int(self.target_cells[0]), 1)
        self._features = aligned_zeros(*self.grid, self.channels)
        self._transform = Transform(self.grid, self.channels, taper=True)

    def empty_spectrum(self) -> Spectrum:
        return empty_spectrum(self.grid, self.channels)

    def cell_size(self, target: Pair) -> Pair:
        """The pixels in one cell, while the target has this size."""
        return target[0] / self.target_cells[0], target[1] / self.target_cells[1]

    def sample(self, picture: Picture, centre: Pair, target: Pair, out: Spectrum) -> Spectrum:
        """The spectrum of the tapered features round a target of this centre and size."""
        shape = patch_shape(self.grid)
        cell_width, cell_height = self.cell_size(target)
        patch = picture.patch(centre, (shape[1] * cell_width / CELL, shape[0] * cell_height / CELL), shape)
        fhog(patch[None], self._features[None])
        colour_cells(patch, self._features)
        return self._transform.forward(self._features, out)


def _odd(cells: float) -> int:
    return max(2 * math.ceil(cells / 2 - 1e-9) - 1, 3)
