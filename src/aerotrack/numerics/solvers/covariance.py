"""The running covariance between a sample's channels at each frequency: the data term of SRDCF."""

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.numerics.fourier import Spectrum
from aerotrack.numerics.jit import kernel
from aerotrack.numerics.simd import LANES, aligned_zeros, load, store, total, zero


class Covariance:
    """A Hermitian matrix for each frequency.

    Each is *packed* as its real part plus its imaginary part, which takes half the memory.
    """

    def __init__(self, like: Spectrum) -> None:
        channels = like.shape[-1]
        self._packed = aligned_zeros(*like.shape[:2], channels, channels)

    def learn(self, sample: Spectrum, rate: float) -> None:
        """Move each matrix towards the sample's outer product with its own conjugate."""
        _learn(self._packed, sample, rate)

    def diagonal(self) -> Floats:
        """Each channel's mean energy, shaped as a spectrum with a real part only."""
        return np.ascontiguousarray(self._packed.diagonal(axis1=2, axis2=3))[:, :, None]

    def add_product(self, spectrum: Spectrum, out: Spectrum) -> None:
        """Add to `out` the product of each frequency's matrix with the spectrum's channels."""
        _add_product(self._packed, spectrum, out)


@kernel("void(f4[:,:,:,::1], f4[:,:,:,::1], f4)")
def _learn(packed: Floats, sample: Spectrum, rate: float) -> None:
    rows, columns, channels, _ = packed.shape
    for y, x, i in np.ndindex(rows, columns, channels):
        real = sample[y, x, 0, i] * rate
        imag = sample[y, x, 1, i] * rate
        for j in range(0, channels, LANES):
            fresh = load(sample, (y, x, 0, j)) * (real + imag) + load(sample, (y, x, 1, j)) * (imag - real)
            kept = load(packed, (y, x, i, j)) * (np.float32(1) - rate)
            store(packed, (y, x, i, j), kept + fresh)


@kernel("void(f4[:,:,:,::1], f4[:,:,:,::1], f4[:,:,:,::1])")
def _add_product(packed: Floats, spectrum: Spectrum, out: Spectrum) -> None:
    """With P the packed matrix, the real part is (P + Pᵀ)/2 and the imaginary part (P − Pᵀ)/2.

    Let u and v be half the sum and half the difference of the spectrum's real and imaginary parts. The product is
    then (Pᵀu + Pv) + i(Pu − Pᵀv).
    """
    rows, columns, channels, _ = packed.shape
    mixed = np.empty((2, channels), np.float32)  # u and v.
    for y, x in np.ndindex(rows, columns):
        for channel in range(channels):
            mixed[0, channel] = (spectrum[y, x, 0, channel] + spectrum[y, x, 1, channel]) / 2
            mixed[1, channel] = (spectrum[y, x, 0, channel] - spectrum[y, x, 1, channel]) / 2
        # The terms in Pᵀ.
        for j in range(0, channels, LANES):
            real = load(out, (y, x, 0, j))
            imag = load(out, (y, x, 1, j))
            for i in range(channels):
                row = load(packed, (y, x, i, j))
                real += row * mixed[0, i]
                imag = imag - row * mixed[1, i]
            store(out, (y, x, 0, j), real)
            store(out, (y, x, 1, j), imag)
        # The terms in P.
        for i in range(channels):
            real = zero()
            imag = zero()
            for j in range(0, channels, LANES):
                real += load(packed, (y, x, i, j)) * load(mixed, (1, j))
                imag += load(packed, (y, x, i, j)) * load(mixed, (0, j))
            out[y, x, 0, i] += total(real)
            out[y, x, 1, i] += total(imag)
