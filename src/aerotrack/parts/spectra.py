"""Arithmetic on spectra. A *response* is one complex64 channel, laid out as a spectrum's first two axes."""

import numpy as np

from aerotrack.arrays import Complexes, Pair, Shape
from aerotrack.parts.fourier import Spectrum
from aerotrack.parts.jit import kernel
from aerotrack.parts.simd import LANES, load, store, total, zero

Response = Complexes


def gaussian_label(grid: Shape, sigma: float) -> Response:
    """The response wanted from a filter: a Gaussian of height 1 at the origin, `sigma` cells wide."""
    offsets = [np.fft.fftfreq(side, 1 / side) for side in grid]
    rows, columns = (np.fft.fft(np.exp(-0.5 * (offset / sigma) ** 2)).real for offset in offsets)
    return np.outer(rows[: grid[0] // 2 + 1], np.fft.fftshift(columns)).astype(np.complex64)


def recentring(response: Response, point: Pair) -> Response:
    """The phase ramp that moves `point` (x, y in cells) to the origin, on this response's grid."""
    rows, columns = response.shape
    return _ramp(rows, columns, *point)


@kernel("c8[:,::1](intp, intp, f8, f8)")
def _ramp(rows: int, columns: int, x: float, y: float) -> Response:
    across = np.exp(2j * np.pi * x / columns * (np.arange(columns) - columns // 2))
    out = np.empty((rows, columns), np.complex64)
    for row in range(rows):
        down = np.exp(2j * np.pi * y / (2 * rows - 1) * row)
        for column in range(columns):
            out[row, column] = down * across[column]
    return out


@kernel("c8[:,::1](f4[:,:,:,::1], f4[:,:,:,::1])")
def correlate(sample: Spectrum, template: Spectrum) -> Response:
    """The sum over channels of the sample times the template's conjugate (DARTCF eq. 13)."""
    rows, columns, _, channels = sample.shape
    out = np.empty((rows, columns), np.complex64)
    for y in range(rows):
        for x in range(columns):
            real = imag = zero()
            for c in range(0, channels, LANES):
                a, b = load(sample, (y, x, 0, c)), load(sample, (y, x, 1, c))
                p, q = load(template, (y, x, 0, c)), load(template, (y, x, 1, c))
                real += a * p + b * q
                imag += b * p - a * q
            out[y, x] = complex(total(real), total(imag))
    return out


@kernel("void(f4[:,:,:,::1], f4[:,:,:,::1], c8[:,::1], f4)")
def blend(model: Spectrum, sample: Spectrum, factor: Response, rate: float) -> None:
    """Move the model, in place, towards the sample times a per-frequency factor (DARTCF eq. 12)."""
    rows, columns, _, channels = sample.shape
    keep = np.float32(1) - rate
    for y in range(rows):
        for x in range(columns):
            p, q = rate * factor[y, x].real, rate * factor[y, x].imag
            for c in range(0, channels, LANES):
                a, b = load(sample, (y, x, 0, c)), load(sample, (y, x, 1, c))
                store(model, (y, x, 0, c), load(model, (y, x, 0, c)) * keep + a * p - b * q)
                store(model, (y, x, 1, c), load(model, (y, x, 1, c)) * keep + a * q + b * p)
