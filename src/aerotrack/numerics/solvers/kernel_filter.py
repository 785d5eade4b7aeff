"""KCF's filter: ridge regression on all cyclic shifts of a sample, with a Gaussian kernel."""

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.numerics.fourier import Spectrum
from aerotrack.numerics.jit import kernel
from aerotrack.numerics.peak import response_from, response_map
from aerotrack.numerics.spectra import Response, blend, correlate, grid_of, inner


class KernelSolver:
    """Keeps running means of the sample and of the dual coefficients. `channels` counts those in use.

    `width` is the Gaussian's σ, and 0 stands for the linear kernel.
    """

    def __init__(self, sample: Spectrum, channels: int, label: Response, width: float, regularisation: float) -> None:
        self._label = label
        self._regularisation = regularisation
        self._unshifted = np.ones_like(label)
        rows, columns = grid_of(label)
        self._cells = rows * columns
        self._sharpness = 1 / (width**2 * self._cells * channels) if width else 0.0
        self._template = np.zeros_like(sample)
        self._duals = np.zeros_like(label)
        self.learn(sample, rate=1)

    def respond(self, sample: Spectrum) -> Response:
        """The regression's value at every shift of the sample."""
        return self._duals * self._kernel_correlation(sample, self._template)

    def learn(self, sample: Spectrum, rate: float) -> None:
        """Solve for this sample alone, and move both running means towards it."""
        # A sample's similarities to its own shifts have a real spectrum, which only rounding makes negative.
        autocorrelation = np.maximum(self._kernel_correlation(sample, sample).real, 0)
        duals = self._label / (autocorrelation + self._regularisation)
        self._duals += rate * (duals - self._duals)
        blend(self._template, sample, self._unshifted, rate)

    def _kernel_correlation(self, first: Spectrum, second: Spectrum) -> Response:
        """The spectrum of the kernel's value between the second and every shift of the first."""
        if not self._sharpness:
            return correlate(first, second)
        squared_norms = (inner(first, first) + inner(second, second)) / self._cells
        products = response_map(correlate(first, second))
        exponents = _exponents(products, squared_norms, self._sharpness)
        return response_from(np.exp(exponents, out=exponents))


@kernel("f4[:,::1](f4[:,:], f4, f4)")
def _exponents(products: Floats, squared_norms: float, sharpness: float) -> Floats:
    """−sharpness · ‖a − b‖², from a·b and ‖a‖² + ‖b‖². Rounding is kept from making it positive."""
    return np.minimum(products + products - squared_norms, np.float32(0)) * sharpness
