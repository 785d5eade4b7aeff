"""Arithmetic on spectra. A *response* is one complex64 channel, laid out as a spectrum's first two axes."""

import numpy as np

from aerotrack.core.arrays import Complexes, Floats, Pair, Shape
from aerotrack.numerics.fourier import Spectrum
from aerotrack.numerics.jit import kernel
from aerotrack.numerics.simd import LANES, load, store, total, zero

Response = Complexes


def grid_of(spectrum: Spectrum | Response) -> Shape:
    return 2 * len(spectrum) - 1, spectrum.shape[1]


def gaussian_label(grid: Shape, sigma: float) -> Response:
    """The response wanted from a filter: a Gaussian of height 1 at the origin, `sigma` cells wide."""
    offsets = [np.fft.fftfreq(side, 1 / side) for side in grid]
    rows, columns = (np.fft.fft(np.exp(-0.5 * (offset / sigma) ** 2)).real for offset in offsets)
    return np.outer(rows[: grid[0] // 2 + 1], np.fft.fftshift(columns)).astype(np.complex64)


def low_frequencies(response: Response, coarse: Spectrum | Response) -> Response:
    """A view of the frequencies that a coarser grid over the same region shares."""
    rim = (response.shape[-1] - coarse.shape[1]) // 2
    return response[..., : len(coarse), rim : rim + coarse.shape[1]]


def recentring(like: Spectrum | Response, point: Pair) -> Response:
    """The phase ramp that moves `point` (x, y in cells) to the origin, on this spectrum's grid."""
    return _ramp(len(like), like.shape[1], *point)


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


def energy(sample: Spectrum) -> Floats:
    """At each frequency, summed over channels."""
    return correlate(sample, sample).real


@kernel("f4[:,:,:,::1](f4[:,:,:,::1], f4[:,:,:,::1])")
def correlate_channels(sample: Spectrum, template: Spectrum) -> Spectrum:
    """As `correlate`, with the channels kept apart."""
    rows, columns, _, channels = sample.shape
    out = np.empty_like(sample)
    for y, x in np.ndindex(rows, columns):
        for c in range(0, channels, LANES):
            a, b = load(sample, (y, x, 0, c)), load(sample, (y, x, 1, c))
            p, q = load(template, (y, x, 0, c)), load(template, (y, x, 1, c))
            store(out, (y, x, 0, c), a * p + b * q)
            store(out, (y, x, 1, c), b * p - a * q)
    return out


@kernel("void(f4[:,:,:,::1], f4[:,:,:,::1], f4, f4[:,:,:,::1], c8[:,:], f4)")
def _mix(out: Spectrum, model: Spectrum, keep: float, sample: Spectrum, factor: Response, gain: float) -> None:
    rows, columns, _, channels = sample.shape
    for y in range(rows):
        for x in range(columns):
            p, q = gain * factor[y, x].real, gain * factor[y, x].imag
            for c in range(0, channels, LANES):
                a, b = load(sample, (y, x, 0, c)), load(sample, (y, x, 1, c))
                store(out, (y, x, 0, c), load(model, (y, x, 0, c)) * keep + a * p - b * q)
                store(out, (y, x, 1, c), load(model, (y, x, 1, c)) * keep + a * q + b * p)


def blend(model: Spectrum, sample: Spectrum, factor: Response, rate: float) -> None:
    """Move the model, in place, towards the sample times a per-frequency factor (DARTCF eq. 12)."""
    _mix(model, model, 1 - rate, sample, factor, rate)


def add_to(model: Spectrum, sample: Spectrum, factor: Response, gain: float = 1.0) -> None:
    _mix(model, model, 1, sample, factor, gain)


def times(sample: Spectrum, factor: Response) -> Spectrum:
    out = np.empty_like(sample)
    _mix(out, sample, 0, sample, factor, 1)
    return out


@kernel("f8(f4[:,:,:,::1], f4[:,:,:,::1])")
def inner(first: Spectrum, second: Spectrum) -> float:
    """The inner product over the whole spectrum, in which each row but the first stands for two."""
    whole = 0.0
    for y in range(len(first)):
        a, b, row = first[y].reshape(-1), second[y].reshape(-1), zero()
        for i in range(0, len(a), LANES):
            row += load(a, (i,)) * load(b, (i,))
        whole += total(row) * (2 if y else 1)
    return whole
