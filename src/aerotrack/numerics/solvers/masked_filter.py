"""CSR-DCF's filter: each channel is fitted alone, and is zero outside a mask."""

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.numerics.fourier import Spectrum, Transform
from aerotrack.numerics.jit import kernel
from aerotrack.numerics.spectra import Response, grid_of


class MaskedSolver:
    def __init__(self, like: Spectrum, label: Response, regularisation: float, penalties: list[float]) -> None:
        self._label, self._regularisation, self._penalties = label.real.copy(), regularisation, penalties
        self._transform = Transform(grid_of(like), like.shape[-1])

    def solve(self, sample: Spectrum, mask: Floats) -> Spectrum:
        """By ADMM, from the masked ridge solution. `pull` is the multiplier plus the penalty times the free filter."""
        masked, pull = np.zeros_like(sample), np.zeros_like(sample)
        _fit_channels(sample, self._label, masked, pull, 0, self._regularisation)
        masked, earlier = self._masked(pull, mask / self._regularisation), 0.0
        for penalty in self._penalties:
            _fit_channels(sample, self._label, masked, pull, earlier, penalty)
            masked, earlier = self._masked(pull, mask / (self._regularisation + penalty)), penalty
        return masked

    def _masked(self, spectrum: Spectrum, gains: Floats) -> Spectrum:
        taps = self._transform.inverse(spectrum)
        taps *= gains[..., None]
        return self._transform.forward(taps)


@kernel("void(f4[:,:,:,::1], f4[:,::1], f4[:,:,:,::1], f4[:,:,:,::1], f4, f4)")
def _fit_channels(
    sample: Spectrum, label: Floats, masked: Spectrum, pull: Spectrum, earlier: float, penalty: float
) -> None:
    rows, columns, _, channels = sample.shape
    carried = np.float32(earlier > 0)
    for y, x, part in np.ndindex(rows, columns, 2):
        real, imag, own = sample[y, x, 0], sample[y, x, 1], sample[y, x, part]
        held, pulled = masked[y, x, part], pull[y, x, part]
        for c in range(channels):
            multiplier = carried * pulled[c] - earlier * held[c]
            free = (own[c] * label[y, x] + penalty * held[c] - multiplier) / (real[c] ** 2 + imag[c] ** 2 + penalty)
            pulled[c] = multiplier + penalty * free
