"""SRDCF's penalty on a filter, which grows with the distance from the target's centre."""

import numpy as np

from aerotrack.core.arrays import Floats, Pair, Shape
from aerotrack.numerics.fourier import Spectrum, Transform
from aerotrack.numerics.spectra import grid_of

_LEAST_HARMONIC = 0.05  # As a share of the strongest. SRDCF drops weaker ones, which makes w's spectrum sparse.


class SpatialPenalty:
    """‖w·f‖², where w is `centre` in the middle and `edge` on the target's sides. Only its strong harmonics are kept.

    `target` is the target's width and height as shares of the window's.
    """

    def __init__(self, like: Spectrum, target: Pair, centre: float, edge: float) -> None:
        grid = grid_of(like)
        weights = _spatial_weights(grid, target, centre, edge)
        self.squares = (weights**2).astype(np.float32)[..., None]
        """w², as (rows, columns, 1)."""
        self._gains = self.squares.repeat(like.shape[-1], axis=2)  # NumPy broadcasts slowly over a short axis.
        self.mean = float(self.squares.mean())
        self._transform = Transform(grid, like.shape[-1])

    def gradient(self, spectrum: Spectrum) -> Spectrum:
        """The spectrum of w²·f."""
        taps = self._transform.inverse(spectrum)
        taps *= self._gains
        return self._transform.forward(taps)


def _spatial_weights(grid: Shape, target: Pair, centre: float, edge: float) -> Floats:
    """w at each cell, with the target in the middle of the grid."""
    rows, columns = grid
    width_share, height_share = target
    # Offsets from the origin, scaled to be 1 on the target's sides.
    down = np.fft.fftfreq(rows) * 2 / height_share
    across = np.fft.fftfreq(columns) * 2 / width_share
    bowl = (edge - centre) * (down[:, None] ** 2 + across**2)
    harmonics = np.fft.fft2(bowl).real
    strong = abs(harmonics) >= _LEAST_HARMONIC * abs(harmonics).max()
    smooth = np.fft.ifft2(np.where(strong, harmonics, 0)).real
    return np.fft.fftshift(smooth - smooth.min() + centre)
