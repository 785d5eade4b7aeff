"""CSR-DCF's filter: each channel is fitted alone, and is zero outside a mask."""

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.numerics.fourier import Spectrum, Transform
from aerotrack.numerics.jit import kernel
from aerotrack.numerics.spectra import Response, grid_of


class MaskedSolver:
    """ADMM between a free filter that fits the sample and a masked one. Each iteration has one of the `penalties`."""

    def __init__(self, like: Spectrum, label: Response, regularisation: float, penalties: list[float]) -> None:
        self._label = label.real.copy()
        self._regularisation = regularisation
        self._penalties = penalties
        self._transform = Transform(grid_of(like), like.shape[-1])

    def solve(self, sample: Spectrum, mask: Floats) -> Spectrum:
        """The filter for this sample. It is zero wherever `mask`, of shape (rows, columns), is."""
        masked = np.zeros_like(sample)
        pull = np.zeros_like(sample)  # The multiplier plus the penalty times the free filter.

        # The start is the ridge solution, masked.
        _fit_channels(sample, self._label, masked, pull, 0, self._regularisation)
        masked = self._scaled_in_space(pull, mask / self._regularisation)

        earlier_penalty = 0.0
        for penalty in self._penalties:
            _fit_channels(sample, self._label, masked, pull, earlier_penalty, penalty)
            masked = self._scaled_in_space(pull, mask / (self._regularisation + penalty))
            earlier_penalty = penalty
        return masked

    def _scaled_in_space(self, spectrum: Spectrum, gains: Floats) -> Spectrum:
        taps = self._transform.inverse(spectrum)
        taps *= gains[..., None]
        return self._transform.forward(taps)


@kernel("void(f4[:,:,:,::1], f4[:,::1], f4[:,:,:,::1], f4[:,:,:,::1], f4, f4)")
def _fit_channels(
    sample: Spectrum, label: Floats, masked: Spectrum, pull: Spectrum, earlier_penalty: float, penalty: float
) -> None:
    """Update the multiplier, fit the free filter, and leave both in `pull`.

    `earlier_penalty` is the one that `pull` was made with, and 0 when there is no multiplier yet.
    """
    rows, columns, _, channels = sample.shape
    carried = np.float32(earlier_penalty > 0)  # A factor in place of a branch in the inner loop, for speed.
    for y, x, part in np.ndindex(rows, columns, 2):
        real = sample[y, x, 0]
        imag = sample[y, x, 1]
        sample_part = sample[y, x, part]
        masked_part = masked[y, x, part]
        pull_part = pull[y, x, part]
        for channel in range(channels):
            multiplier = carried * pull_part[channel] - earlier_penalty * masked_part[channel]
            numerator = sample_part[channel] * label[y, x] + penalty * masked_part[channel] - multiplier
            energy = real[channel] ** 2 + imag[channel] ** 2
            free = numerator / (energy + penalty)
            pull_part[channel] = multiplier + penalty * free
