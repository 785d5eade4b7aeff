"""The unconstrained correlation filter of MOSSE and DSST: ridge regression, frequency by frequency."""

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.numerics.fourier import Spectrum
from aerotrack.numerics.simd import aligned_zeros
from aerotrack.numerics.spectra import Response, blend, correlate, energy, times


class RidgeSolver:
    """Keeps running means of the labelled samples and of their energy.

    `context` is the energy of further samples, whose label is zero.
    """

    def __init__(self, sample: Spectrum, label: Response, regularisation: float, context: Floats | float = 0) -> None:
        self._label = label
        self._regularisation = regularisation
        self.numerator = aligned_zeros(*sample.shape)
        self._energy = np.zeros(label.shape, np.float32)
        self.learn(sample, rate=1, context=context)

    def spectrum(self) -> Spectrum:
        """The filter itself, which `respond` has no need to form."""
        gains = 1 / (self._energy + self._regularisation)
        return times(self.numerator, gains.astype(np.complex64))

    def respond(self, sample: Spectrum) -> Response:
        """The filter's response to a sample."""
        gains = 1 / (self._energy + self._regularisation)
        return correlate(sample, self.numerator) * gains

    def learn(self, sample: Spectrum, rate: float, context: Floats | float = 0) -> None:
        """Move both running means towards a sample that is centred on the target."""
        blend(self.numerator, sample, self._label, rate)
        self._energy += rate * (energy(sample) + context - self._energy)
