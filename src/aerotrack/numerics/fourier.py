"""Two-dimensional Fourier transforms of many channels at once.

A *spectrum* is float32, shaped (rows // 2 + 1, columns, 2, channels). Its row frequencies start at 0,
its column frequencies are centred, and the third axis holds the real and imaginary parts. Grids have odd
sides and their origin in the middle, so there is no Nyquist term and fractional shifts are exact.

On grids this small, a product with cosine and sine matrices, halved by symmetry, beats an FFT. It costs the
same at prime sizes, takes a taper for free, and skips whatever lies outside a filter's support.

The symmetry is used by *folding*: of two samples equally far from the middle, cosines see only the sum, and
sines only the difference.
"""

import numpy as np

from aerotrack.core.arrays import Floats, Pair, Shape
from aerotrack.numerics.jit import inlined, kernel
from aerotrack.numerics.scratch import shared_scratch
from aerotrack.numerics.simd import LANES, aligned_empty, aligned_zeros, load, store, zero

Spectrum = Floats

_BLOCK = 5  # Output vectors summed at a time: as many as AVX2 has registers for.

# The scratch array holds three pairs of lists of vectors. In each pair, the cosines' list is followed by the sines'.
_TERMS = 0  # What the basis multiplies.
_PRODUCTS = 2  # The results, or those for the real part of complex terms.
_IMAG_PRODUCTS = 4  # The results for their imaginary part.
_SCRATCH_LISTS = 6


def empty_spectrum(grid: Shape, channels: int) -> Spectrum:
    """A spectrum of zeros."""
    return aligned_zeros(grid[0] // 2 + 1, grid[1], 2, channels)


class Transform:
    """The unnormalised DFT on `grid` of signals that are zero outside the centred `extent`.

    With `taper`, the forward transform applies a Hann window first. Channels come in whole vectors.
    A `period` other than the grid gives those frequencies of a signal that repeats after so many rows and columns.
    """

    def __init__(
        self, grid: Shape, channels: int, extent: Shape | None = None, taper: bool = False, period: Pair | None = None
    ) -> None:
        extent = extent or grid
        period = period or grid
        rows, columns = grid
        if rows % 2 == 0 or columns % 2 == 0 or channels % LANES:
            raise ValueError(f"A transform needs odd sides and whole vectors, not {grid} by {channels}.")
        self._signal_shape = (*extent, channels)
        self._spectrum_shape = (rows // 2 + 1, columns, 2, channels)
        self._forward_down = _forward_basis(rows, extent[0], period[0], taper)
        self._forward_across = _forward_basis(columns, extent[1], period[1], taper)
        self._inverse_down = _inverse_basis(rows, extent[0])
        self._inverse_down *= 2  # Each row frequency stands for its negative too.
        self._inverse_across = _inverse_basis(columns, extent[1])
        self._halfway = shared_scratch("transformed down, not across", rows // 2 + 1, extent[1], 2, channels)
        self._scratch = aligned_zeros(_SCRATCH_LISTS, max(*grid, *extent) // 2 + _BLOCK, LANES)

    def forward(self, signal: Floats, out: Spectrum | None = None) -> Spectrum:
        """The spectrum of a signal of shape (*extent, channels)."""
        if out is None:
            out = aligned_empty(*self._spectrum_shape)
        self._check(signal, out)
        if out.shape[1] == 1:  # A single column is its own transform across.
            _real_to_half(signal, self._forward_down, out, self._scratch)
        else:
            _real_to_half(signal, self._forward_down, self._halfway.array, self._scratch)
            _transform_across(self._halfway.array, self._forward_across, out, self._scratch)
        return out

    def inverse(self, spectrum: Spectrum, out: Floats | None = None) -> Floats:
        """The signal, within the extent only."""
        if out is None:
            out = aligned_empty(*self._signal_shape)
        self._check(out, spectrum)
        _transform_across(spectrum, self._inverse_across, self._halfway.array, self._scratch)
        _half_to_real(self._halfway.array, self._inverse_down, out, self._scratch)
        return out

    def _check(self, signal: Floats, spectrum: Spectrum) -> None:
        if signal.shape != self._signal_shape or spectrum.shape != self._spectrum_shape:
            raise ValueError(f"This transform is not from {signal.shape} to {spectrum.shape}.")


def _waves(side: int, extent: int, period: float) -> Floats:
    """Cosines and sines, as (2, frequency, position). Both run from the middle outwards."""
    positions = np.arange(extent // 2, extent) - (extent - 1) / 2
    angles = 2 * np.pi / period * np.outer(np.arange(side // 2 + 1), positions)
    return np.stack([np.cos(angles), np.sin(angles)])


def _in_blocks(basis: Floats) -> Floats:
    """As `_multiply` takes it: float32, with the outputs padded to a whole number of blocks."""
    spare_rows = -basis.shape[1] % _BLOCK
    return np.ascontiguousarray(np.pad(basis, [(0, 0), (0, spare_rows), (0, 0)]), np.float32)


def _forward_basis(side: int, extent: int, period: float, taper: bool) -> Floats:
    """For one axis, as (2, frequency, position)."""
    basis = _waves(side, extent, period)
    basis[1] *= -1
    if extent % 2:
        basis[:, :, 0] /= 2  # Folding adds the middle sample to itself.
    if taper:
        basis *= np.hanning(extent)[extent // 2 :]
    return _in_blocks(basis)


def _inverse_basis(period: int, extent: int) -> Floats:
    """For one axis, as (2, position, frequency)."""
    basis = _waves(period, extent, period) / period
    basis[:, 0] /= 2  # Frequency 0 is its own negative, and would count twice.
    return _in_blocks(basis.transpose(0, 2, 1))


@inlined
def _mirrored(count: int, step: int) -> tuple[int, int]:
    """The two indices `step` places after and before the middle."""
    return count // 2 + step, (count - 1) // 2 - step


@inlined
def _multiply(basis: Floats, scratch: Floats, into: int) -> None:
    """Multiply the scratch's terms by the basis's cosines and sines, and put the results in the pair at `into`."""
    for wave in range(2):
        for row in range(0, basis.shape[1], _BLOCK):
            sum0 = sum1 = sum2 = sum3 = sum4 = zero()
            for term in range(basis.shape[2]):
                value = load(scratch, (_TERMS + wave, term, 0))
                at = np.uintp(term)
                sum0 += value * basis[wave, np.uintp(row), at]
                sum1 += value * basis[wave, np.uintp(row + 1), at]
                sum2 += value * basis[wave, np.uintp(row + 2), at]
                sum3 += value * basis[wave, np.uintp(row + 3), at]
                sum4 += value * basis[wave, np.uintp(row + 4), at]
            store(scratch, (into + wave, row, 0), sum0)
            store(scratch, (into + wave, row + 1, 0), sum1)
            store(scratch, (into + wave, row + 2, 0), sum2)
            store(scratch, (into + wave, row + 3, 0), sum3)
            store(scratch, (into + wave, row + 4, 0), sum4)


@inlined
def _fold(scratch: Floats, step: int, after: Floats, before: Floats) -> None:
    """Make two mirrored vectors into a term for the cosines and a term for the sines."""
    store(scratch, (_TERMS, step, 0), after + before)
    store(scratch, (_TERMS + 1, step, 0), after - before)


@kernel("void(f4[:,:,::1], f4[:,:,::1], f4[:,:,:,::1], f4[:,:,::1])")
def _real_to_half(signal: Floats, basis: Floats, out: Floats, scratch: Floats) -> None:
    """Transform down each column of a real signal, to the frequencies from 0 up."""
    rows, columns, channels = signal.shape
    for x in range(columns):
        for channel in range(0, channels, LANES):
            for step in range(basis.shape[2]):
                after, before = _mirrored(rows, step)
                _fold(scratch, step, load(signal, (after, x, channel)), load(signal, (before, x, channel)))
            _multiply(basis, scratch, _PRODUCTS)
            for frequency in range(len(out)):
                store(out, (frequency, x, 0, channel), load(scratch, (_PRODUCTS, frequency, 0)))
                store(out, (frequency, x, 1, channel), load(scratch, (_PRODUCTS + 1, frequency, 0)))


@kernel("void(f4[:,:,:,::1], f4[:,:,::1], f4[:,:,::1], f4[:,:,::1])")
def _half_to_real(half: Floats, basis: Floats, out: Floats, scratch: Floats) -> None:
    """The inverse of `_real_to_half`."""
    rows, columns, channels = out.shape
    for x in range(columns):
        for channel in range(0, channels, LANES):
            for frequency in range(len(half)):
                store(scratch, (_TERMS, frequency, 0), load(half, (frequency, x, 0, channel)))
                store(scratch, (_TERMS + 1, frequency, 0), load(half, (frequency, x, 1, channel)))
            _multiply(basis, scratch, _PRODUCTS)
            for step in range((rows + 1) // 2):
                after, before = _mirrored(rows, step)
                even = load(scratch, (_PRODUCTS, step, 0))
                odd = load(scratch, (_PRODUCTS + 1, step, 0))
                store(out, (after, x, channel), even - odd)
                store(out, (before, x, channel), even + odd)


@kernel("void(f4[:,:,:,::1], f4[:,:,::1], f4[:,:,:,::1], f4[:,:,::1])")
def _transform_across(source: Floats, basis: Floats, out: Floats, scratch: Floats) -> None:
    """A complex transform along each row, forward or inverse: the sign of the basis's sines decides."""
    rows, columns, _, channels = source.shape
    for y in range(rows):
        for channel in range(0, channels, LANES):
            for part in range(2):  # Real, then imaginary.
                for step in range(basis.shape[2]):
                    after, before = _mirrored(columns, step)
                    value_after = load(source, (y, after, part, channel))
                    value_before = load(source, (y, before, part, channel))
                    _fold(scratch, step, value_after, value_before)
                _multiply(basis, scratch, _IMAG_PRODUCTS if part else _PRODUCTS)
            for step in range((out.shape[1] + 1) // 2):
                after, before = _mirrored(out.shape[1], step)
                real_cos = load(scratch, (_PRODUCTS, step, 0))
                real_sin = load(scratch, (_PRODUCTS + 1, step, 0))
                imag_cos = load(scratch, (_IMAG_PRODUCTS, step, 0))
                imag_sin = load(scratch, (_IMAG_PRODUCTS + 1, step, 0))
                store(out, (y, after, 0, channel), real_cos - imag_sin)
                store(out, (y, after, 1, channel), imag_cos + real_sin)
                store(out, (y, before, 0, channel), real_cos + imag_sin)
                store(out, (y, before, 1, channel), imag_cos - real_sin)
