"""Two-dimensional Fourier transforms of many channels at once.

A *spectrum* is float32, shaped (rows // 2 + 1, columns, 2, channels). Its row frequencies start at 0,
its column frequencies are centred, and the third axis holds the real and imaginary parts. Grids have odd
sides and their origin in the middle, so there is no Nyquist term and fractional shifts are exact.

On grids this small, a product with cosine and sine matrices, halved by symmetry, beats an FFT. It costs the
same at prime sizes, takes a taper for free, and skips whatever lies outside a filter's support.
"""

import numpy as np

from aerotrack.core.arrays import Floats, Pair, Shape
from aerotrack.numerics.jit import inlined, kernel
from aerotrack.numerics.simd import LANES, aligned_empty, aligned_zeros, load, store, zero

Spectrum = Floats

_BLOCK = 5  # Output vectors summed at a time: as many as AVX2 has registers for.


def empty_spectrum(grid: Shape, channels: int) -> Spectrum:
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
        if grid[0] % 2 == 0 or grid[1] % 2 == 0 or channels % LANES:
            raise ValueError(f"A transform needs odd sides and whole vectors, not {grid} by {channels}.")
        self._signal_shape = (*extent, channels)
        self._spectrum_shape = (grid[0] // 2 + 1, grid[1], 2, channels)
        self._forward = [_forward_basis(*axis, taper) for axis in zip(grid, extent, period or grid, strict=True)]
        self._inverse = [_inverse_basis(*axis) for axis in zip(grid, extent, strict=True)]
        self._inverse[0] *= 2  # Each row frequency stands for its negative too.
        self._halfway = aligned_zeros(grid[0] // 2 + 1, extent[1], 2, channels)
        self._scratch = aligned_zeros(6, max(*grid, *extent) // 2 + _BLOCK, LANES)

    def forward(self, signal: Floats, out: Spectrum | None = None) -> Spectrum:
        out = aligned_empty(*self._spectrum_shape) if out is None else out
        self._check(signal, out)
        one_column = out.shape[1] == 1
        _real_to_half(signal, self._forward[0], out if one_column else self._halfway, self._scratch)
        if not one_column:
            _along_columns(self._halfway, self._forward[1], out, self._scratch)
        return out

    def inverse(self, spectrum: Spectrum, out: Floats | None = None) -> Floats:
        """The signal, within the extent only."""
        out = aligned_empty(*self._signal_shape) if out is None else out
        self._check(out, spectrum)
        _along_columns(spectrum, self._inverse[1], self._halfway, self._scratch)
        _half_to_real(self._halfway, self._inverse[0], out, self._scratch)
        return out

    def _check(self, signal: Floats, spectrum: Spectrum) -> None:
        if signal.shape != self._signal_shape or spectrum.shape != self._spectrum_shape:
            raise ValueError(f"This transform is not from {signal.shape} to {spectrum.shape}.")


def _waves(side: int, extent: int, period: float) -> Floats:
    """Cosines and sines, by frequency and by position, both from the middle outwards."""
    positions = np.arange(extent // 2, extent) - (extent - 1) / 2
    angles = 2 * np.pi / period * np.outer(np.arange(side // 2 + 1), positions)
    return np.stack([np.cos(angles), np.sin(angles)])


def _in_blocks(basis: Floats) -> Floats:
    return np.ascontiguousarray(np.pad(basis, [(0, 0), (0, -basis.shape[1] % _BLOCK), (0, 0)]), np.float32)


def _forward_basis(side: int, extent: int, period: float, taper: bool) -> Floats:
    basis = _waves(side, extent, period)
    basis[1] *= -1
    if extent % 2:
        basis[:, :, 0] /= 2  # Folding adds the middle sample to itself.
    if taper:
        basis *= np.hanning(extent)[extent // 2 :]
    return _in_blocks(basis)


def _inverse_basis(period: int, extent: int) -> Floats:
    basis = _waves(period, extent, period) / period
    basis[:, 0] /= 2
    return _in_blocks(basis.transpose(0, 2, 1))


@inlined
def _mirrored(count: int, step: int) -> tuple[int, int]:
    """The two indices `step` places after and before the middle."""
    return count // 2 + step, (count - 1) // 2 - step


@inlined
def _multiply(basis: Floats, scratch: Floats, into: int) -> None:
    """Cosines times scratch[0] and sines times scratch[1], to scratch[into] and the next."""
    for wave in range(2):
        for row in range(0, basis.shape[1], _BLOCK):
            a = b = c = d = e = zero()
            for term in range(basis.shape[2]):
                value = load(scratch, (wave, term, 0))
                at = np.uintp(term)
                a += value * basis[wave, np.uintp(row), at]
                b += value * basis[wave, np.uintp(row + 1), at]
                c += value * basis[wave, np.uintp(row + 2), at]
                d += value * basis[wave, np.uintp(row + 3), at]
                e += value * basis[wave, np.uintp(row + 4), at]
            store(scratch, (into + wave, row, 0), a)
            store(scratch, (into + wave, row + 1, 0), b)
            store(scratch, (into + wave, row + 2, 0), c)
            store(scratch, (into + wave, row + 3, 0), d)
            store(scratch, (into + wave, row + 4, 0), e)


@inlined
def _fold(scratch: Floats, step: int, after: Floats, before: Floats) -> None:
    store(scratch, (0, step, 0), after + before)
    store(scratch, (1, step, 0), after - before)


@kernel("void(f4[:,:,::1], f4[:,:,::1], f4[:,:,:,::1], f4[:,:,::1])")
def _real_to_half(signal: Floats, basis: Floats, out: Floats, scratch: Floats) -> None:
    rows, columns, channels = signal.shape
    for x in range(columns):
        for c in range(0, channels, LANES):
            for step in range(basis.shape[2]):
                after, before = _mirrored(rows, step)
                _fold(scratch, step, load(signal, (after, x, c)), load(signal, (before, x, c)))
            _multiply(basis, scratch, 2)
            for k in range(len(out)):
                store(out, (k, x, 0, c), load(scratch, (2, k, 0)))
                store(out, (k, x, 1, c), load(scratch, (3, k, 0)))


@kernel("void(f4[:,:,:,::1], f4[:,:,::1], f4[:,:,::1], f4[:,:,::1])")
def _half_to_real(half: Floats, basis: Floats, out: Floats, scratch: Floats) -> None:
    rows, columns, channels = out.shape
    for x in range(columns):
        for c in range(0, channels, LANES):
            for k in range(len(half)):
                store(scratch, (0, k, 0), load(half, (k, x, 0, c)))
                store(scratch, (1, k, 0), load(half, (k, x, 1, c)))
            _multiply(basis, scratch, 2)
            for step in range((rows + 1) // 2):
                after, before = _mirrored(rows, step)
                even, odd = load(scratch, (2, step, 0)), load(scratch, (3, step, 0))
                store(out, (after, x, c), even - odd)
                store(out, (before, x, c), even + odd)


@kernel("void(f4[:,:,:,::1], f4[:,:,::1], f4[:,:,:,::1], f4[:,:,::1])")
def _along_columns(source: Floats, basis: Floats, out: Floats, scratch: Floats) -> None:
    """A complex transform in either direction: the sign of the basis's sines decides."""
    rows, columns, _, channels = source.shape
    for y in range(rows):
        for c in range(0, channels, LANES):
            for part in range(2):
                for step in range(basis.shape[2]):
                    after, before = _mirrored(columns, step)
                    _fold(scratch, step, load(source, (y, after, part, c)), load(source, (y, before, part, c)))
                _multiply(basis, scratch, 2 + 2 * part)
            for step in range((out.shape[1] + 1) // 2):
                after, before = _mirrored(out.shape[1], step)
                real_cos, real_sin = load(scratch, (2, step, 0)), load(scratch, (3, step, 0))
                imag_cos, imag_sin = load(scratch, (4, step, 0)), load(scratch, (5, step, 0))
                store(out, (y, after, 0, c), real_cos - imag_sin)
                store(out, (y, after, 1, c), imag_cos + real_sin)
                store(out, (y, before, 0, c), real_cos + imag_sin)
                store(out, (y, before, 1, c), imag_cos - real_sin)
