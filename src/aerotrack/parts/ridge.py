"""The unconstrained correlation filter of MOSSE and DSST: ridge regression, frequency by frequency."""

import numpy as np

from aerotrack.parts.fourier import Spectrum
from aerotrack.parts.simd import aligned_zeros
from aerotrack.parts.spectra import Response, blend, correlate


class RidgeFilter:
    """Keeps running means of the samples and of their energy."""

    def __init__(self, sample: Spectrum, label: Response, regularisation: float) -> None:
        self._label = label
        self._regularisation = regularisation
        self._unchanged = np.ones_like(label)
        self._mean = aligned_zeros(*sample.shape)
        self._energy = np.zeros(label.shape, np.float32)
        self.learn(sample, rate=1)

    def respond(self, sample: Spectrum) -> Response:
        return correlate(sample, self._mean) * self._label / (self._energy + self._regularisation)

    def learn(self, sample: Spectrum, rate: float) -> None:
        blend(self._mean, sample, self._unchanged, rate)
        self._energy += rate * (correlate(sample, sample).real - self._energy)
