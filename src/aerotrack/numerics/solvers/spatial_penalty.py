"""SRDCF's penalty on a filter, which grows with the distance from the target's centre."""

import numpy as np

from aerotrack.core.arrays import Pair
from aerotrack.numerics.fourier import Spectrum, Transform
from aerotrack.numerics.spectra import grid_of

_LEAST_HARMONIC = 0.05


class SpatialPenalty:
    """‖w·f‖², where w is `centre` in the middle and `edge` on the target's sides. Only its strong harmonics are kept.

    `target` is the target's width and height as shares of the window's.
    """

    def __init__(self, like: Spectrum, target: Pair, centre: float, edge: float) -> None:
        grid = grid_of(like)
        down, across = (np.fft.fftfreq(side) * 2 / share for side, share in zip(grid, target[::-1], strict=True))
        harmonics = np.fft.fft2((edge - centre) * (down[:, None] ** 2 + across**2)).real
        smooth = np.fft.ifft2(harmonics * (abs(harmonics) >= _LEAST_HARMONIC * abs(harmonics).max())).real
        self.squares = np.fft.fftshift((smooth - smooth.min() + centre) ** 2).astype(np.float32)[..., None]
        self._gains = self.squares.repeat(like.shape[-1], axis=2)  # NumPy broadcasts slowly over a short axis.
        self.mean = float(self.squares.mean())
        self._transform = Transform(grid, like.shape[-1])

    def gradient(self, spectrum: Spectrum) -> Spectrum:
        """The spectrum of w²·f."""
        taps = self._transform.inverse(spectrum)
        taps *= self._gains
        return self._transform.forward(taps)
