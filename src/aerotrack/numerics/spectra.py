"""Arithmetic on spectra, whose layout `fourier` describes.

A *response* is one complex64 channel, laid out as a spectrum's first two axes.
"""

import numpy as np

from aerotrack.core.arrays import Complexes, Floats, Pair, Shape
from aerotrack.numerics.fourier import Spectrum
from aerotrack.numerics.jit import kernel
from aerotrack.numerics.simd import LANES, load, store, total, zero

Response = Complexes


def grid_of(spectrum: Spectrum | Response) -> Shape:
    """The rows and columns of cells of which this is the transform."""
    return 2 * len(spectrum) - 1, spectrum.shape[1]


def gaussian_label(grid: Shape, sigma: float) -> Response:
    """The response wanted from a filter: a Gaussian of height 1 at the origin, `sigma` cells wide."""
    rows, columns = grid
    down = _gaussian_spectrum(rows, sigma)[: rows // 2 + 1]
    across = np.fft.fftshift(_gaussian_spectrum(columns, sigma))
    return np.outer(down, across).astype(np.complex64)


def _gaussian_spectrum(side: int, sigma: float) -> Floats:
    """Along one axis, with frequency 0 first."""
    offsets = np.fft.fftfreq(side, 1 / side)
    gaussian = np.exp(-0.5 * (offsets / sigma) ** 2)
    return np.fft.fft(gaussian).real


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
            real = zero()
            imag = zero()
            for channel in range(0, channels, LANES):
                sample_real = load(sample, (y, x, 0, channel))
                sample_imag = load(sample, (y, x, 1, channel))
                template_real = load(template, (y, x, 0, channel))
                template_imag = load(template, (y, x, 1, channel))
                real += sample_real * template_real + sample_imag * template_imag
                imag += sample_imag * template_real - sample_real * template_imag
            out[y, x] = complex(total(real), total(imag))
    return out


def energy(sample: Spectrum) -> Floats:
    """The squared magnitude at each frequency, summed over channels."""
    return correlate(sample, sample).real


@kernel("f4[:,:,:,::1](f4[:,:,:,::1], f4[:,:,:,::1])")
def correlate_channels(sample: Spectrum, template: Spectrum) -> Spectrum:
    """As `correlate`, with the channels kept apart."""
    rows, columns, _, channels = sample.shape
    out = np.empty_like(sample)
    for y, x in np.ndindex(rows, columns):
        for channel in range(0, channels, LANES):
            sample_real = load(sample, (y, x, 0, channel))
            sample_imag = load(sample, (y, x, 1, channel))
            template_real = load(template, (y, x, 0, channel))
            template_imag = load(template, (y, x, 1, channel))
            store(out, (y, x, 0, channel), sample_real * template_real + sample_imag * template_imag)
            store(out, (y, x, 1, channel), sample_imag * template_real - sample_real * template_imag)
    return out


@kernel("void(f4[:,:,:,::1], f4[:,:,:,::1], f4, f4[:,:,:,::1], c8[:,:], f4)")
def _mix(out: Spectrum, model: Spectrum, keep: float, sample: Spectrum, factor: Response, gain: float) -> None:
    """out = keep · model + gain · factor · sample. `out` may be the model."""
    rows, columns, _, channels = sample.shape
    for y in range(rows):
        for x in range(columns):
            factor_real = gain * factor[y, x].real
            factor_imag = gain * factor[y, x].imag
            for channel in range(0, channels, LANES):
                sample_real = load(sample, (y, x, 0, channel))
                sample_imag = load(sample, (y, x, 1, channel))
                kept_real = load(model, (y, x, 0, channel)) * keep
                store(out, (y, x, 0, channel), kept_real + sample_real * factor_real - sample_imag * factor_imag)
                kept_imag = load(model, (y, x, 1, channel)) * keep
                store(out, (y, x, 1, channel), kept_imag + sample_real * factor_imag + sample_imag * factor_real)


def blend(model: Spectrum, sample: Spectrum, factor: Response, rate: float) -> None:
    """Move the model, in place, towards the sample times a per-frequency factor (DARTCF eq. 12)."""
    _mix(model, model, 1 - rate, sample, factor, rate)


def add_to(model: Spectrum, sample: Spectrum, factor: Response, gain: float = 1.0) -> None:
    """Add to the model, in place, the sample times a per-frequency factor and the gain."""
    _mix(model, model, 1, sample, factor, gain)


def times(sample: Spectrum, factor: Response) -> Spectrum:
    """A new spectrum: the sample times a per-frequency factor."""
    out = np.empty_like(sample)
    _mix(out, sample, 0, sample, factor, 1)
    return out


@kernel("f8(f4[:,:,:,::1], f4[:,:,:,::1])")
def inner(first: Spectrum, second: Spectrum) -> float:
    """The inner product over the whole spectrum, in which each row but the first stands for two."""
    whole = 0.0
    for y in range(len(first)):
        first_row = first[y].reshape(-1)
        second_row = second[y].reshape(-1)
        products = zero()
        for i in range(0, len(first_row), LANES):
            products += load(first_row, (i,)) * load(second_row, (i,))
        whole += total(products) * (2 if y else 1)
    return whole
