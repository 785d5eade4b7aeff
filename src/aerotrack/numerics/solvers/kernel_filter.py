"""KCF's filter: ridge regression on all cyclic shifts of a sample, with a Gaussian kernel."""

import numpy as np

from aerotrack.numerics.fourier import Spectrum
from aerotrack.numerics.jit import kernel
from aerotrack.numerics.peak import response_from, response_map
from aerotrack.numerics.spectra import Response, blend, correlate, inner


class KernelSolver:
    """Keeps running means of the sample and of the dual coefficients. `channels` counts those in use.

    A `width` of 0 stands for the linear kernel.
    """

    def __init__(self, sample: Spectrum, channels: int, label: Response, width: float, regularisation: float) -> None:
        self._label, self._regularisation, self._unshifted = label, regularisation, np.ones_like(label)
        self._cells = (2 * len(label) - 1) * label.shape[1]
        self._sharpness = width and 1 / (width**2 * self._cells * channels)
        self._template, self._duals = np.zeros_like(sample), np.zeros_like(label)
        self.learn(sample, 1)

    def respond(self, sample: Spectrum) -> Response:
        return self._duals * self._similarities(sample, self._template)

    def learn(self, sample: Spectrum, rate: float) -> None:
        # A sample's similarities to its own shifts have a real spectrum, which only rounding makes negative.
        own = np.maximum(self._similarities(sample, sample).real, 0)
        self._duals += rate * (self._label / (own + self._regularisation) - self._duals)
        blend(self._template, sample, self._unshifted, rate)

    def _similarities(self, first: Spectrum, second: Spectrum) -> Response:
        if not self._sharpness:
            return correlate(first, second)
        norms = (inner(first, first) + inner(second, second)) / self._cells
        exponents = _exponents(response_map(correlate(first, second)), norms, self._sharpness)
        return response_from(np.exp(exponents, out=exponents))


@kernel("f4[:,::1](f4[:,:], f4, f4)")
def _exponents(products: Spectrum, norms: float, sharpness: float) -> Spectrum:
    return np.minimum(products + products - norms, np.float32(0)) * sharpness
