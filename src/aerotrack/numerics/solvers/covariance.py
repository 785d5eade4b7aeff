"""The running covariance between a sample's channels at each frequency: the data term of SRDCF."""

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.numerics.fourier import Spectrum
from aerotrack.numerics.jit import kernel
from aerotrack.numerics.simd import LANES, aligned_zeros, load, store, total, zero


class Covariance:
    """A Hermitian matrix is held as its real part plus its imaginary part, which takes half the memory."""

    def __init__(self, like: Spectrum) -> None:
        channels = like.shape[-1]
        self._packed = aligned_zeros(*like.shape[:2], channels, channels)

    def learn(self, sample: Spectrum, rate: float) -> None:
        _learn(self._packed, sample, rate)

    def diagonal(self) -> Floats:
        return np.ascontiguousarray(self._packed.diagonal(axis1=2, axis2=3))[:, :, None]

    def add_product(self, spectrum: Spectrum, out: Spectrum) -> None:
        _add_product(self._packed, spectrum, out)


@kernel("void(f4[:,:,:,::1], f4[:,:,:,::1], f4)")
def _learn(packed: Floats, sample: Spectrum, rate: float) -> None:
    rows, columns, channels, _ = packed.shape
    for y, x, i in np.ndindex(rows, columns, channels):
        a, b = sample[y, x, 0, i] * rate, sample[y, x, 1, i] * rate
        for j in range(0, channels, LANES):
            fresh = load(sample, (y, x, 0, j)) * (a + b) + load(sample, (y, x, 1, j)) * (b - a)
            store(packed, (y, x, i, j), load(packed, (y, x, i, j)) * (np.float32(1) - rate) + fresh)


@kernel("void(f4[:,:,:,::1], f4[:,:,:,::1], f4[:,:,:,::1])")
def _add_product(packed: Floats, spectrum: Spectrum, out: Spectrum) -> None:
    """With P the packed matrix, the real part is (P + Pᵀ)/2 and the imaginary part (P − Pᵀ)/2."""
    rows, columns, channels, _ = packed.shape
    mixed = np.empty((2, channels), np.float32)
    for y, x in np.ndindex(rows, columns):
        for c in range(channels):
            mixed[0, c] = (spectrum[y, x, 0, c] + spectrum[y, x, 1, c]) / 2
            mixed[1, c] = (spectrum[y, x, 0, c] - spectrum[y, x, 1, c]) / 2
        for j in range(0, channels, LANES):
            real, imag = load(out, (y, x, 0, j)), load(out, (y, x, 1, j))
            for i in range(channels):
                row = load(packed, (y, x, i, j))
                real += row * mixed[0, i]
                imag = imag - row * mixed[1, i]
            store(out, (y, x, 0, j), real)
            store(out, (y, x, 1, j), imag)
        for i in range(channels):
            real = imag = zero()
            for j in range(0, channels, LANES):
                real += load(packed, (y, x, i, j)) * load(mixed, (1, j))
                imag += load(packed, (y, x, i, j)) * load(mixed, (0, j))
            out[y, x, 0, i] += total(real)
            out[y, x, 1, i] += total(imag)
