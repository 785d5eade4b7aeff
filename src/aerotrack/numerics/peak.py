"""Where a response peaks, and how clearly."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from aerotrack.core.arrays import Floats, Pair
from aerotrack.numerics.jit import inlined, kernel
from aerotrack.numerics.simd import LANES, load, padded, store, total, zero
from aerotrack.numerics.spectra import Response

_NEWTON_STEPS = 5  # The most that refine a peak.
_CONVERGED_STEP = 1e-2  # In cells. Convergence is quadratic, so the next step would be about 1e-4.
_FURTHEST_REFINEMENT = 1  # In cells. Steps that lead further from their start have left its peak.
_FLAT_RANGE = 1e-5  # As a share of the height. A response that varies less holds only rounding errors.

_OTHER_PEAKS = 3  # The most that `find_peaks` returns besides the highest.
_PROMINENCE = 0.4  # The share of the highest peak's height that another must pass.
_PEAK_RADIUS = 2  # In cells. A peak is the highest cell within this distance along each axis.


@dataclass(frozen=True, slots=True)
class Peak:
    """A maximum of a response."""

    offset: Pair
    """x and y from the origin, in cells."""
    height: float
    apce: float
    """Average peak-to-correlation energy (DARTCF eq. 14): high for one sharp peak."""


@cache
def _phasors(side: int) -> Floats:
    """Cosines and sines, divided by the side. The shape is (2, centred frequency, position padded to whole vectors)."""
    angles = 2 * np.pi / side * np.outer(np.arange(side) - side // 2, np.arange(padded(side)))
    return (np.stack([np.cos(angles), np.sin(angles)]) / side).astype(np.float32)


def response_map(response: Response) -> Floats:
    """The response at every cell, as (rows, columns). The origin is at [0, 0], and negative offsets wrap round."""
    half_rows, columns = response.shape
    rows = 2 * half_rows - 1
    return _inverse_dft(response, _phasors(rows), _phasors(columns))[:, :columns]


@kernel("f4[:,::1](c8[:,::1], f4[:,:,::1], f4[:,:,::1])")
def _inverse_dft(response: Response, down: Floats, across: Floats) -> Floats:
    """Of a single channel, so the vector lanes hold positions. `down` and `across` are each axis's phasors."""
    half_rows, columns = response.shape
    out = np.empty((2 * half_rows - 1, across.shape[2]), np.float32)
    halfway = np.empty((half_rows, 2, LANES), np.float32)
    for x in range(0, columns, LANES):
        for row in range(half_rows):
            real = zero()
            imag = zero()
            for column in range(columns):
                cosine = load(across, (0, column, x))
                sine = load(across, (1, column, x))
                real += cosine * response[row, column].real - sine * response[row, column].imag
                imag += sine * response[row, column].real + cosine * response[row, column].imag
            copies = 2 if row else 1  # Each row but the first stands for its negative frequency too.
            store(halfway, (row, 0, 0), real * copies)
            store(halfway, (row, 1, 0), imag * copies)
        # Rows y and −y share their sums: only the sign of the odd part differs.
        for y in range(half_rows):
            even = zero()
            odd = zero()
            for row in range(half_rows):
                even += load(halfway, (row, 0, 0)) * down[0, half_rows - 1 + row, y]
                odd += load(halfway, (row, 1, 0)) * down[1, half_rows - 1 + row, y]
            store(out, (y, x), even - odd)
            store(out, (-y % len(out), x), even + odd)
    return out


def response_from(cells: Floats) -> Response:
    """The inverse of `response_map`."""
    return _forward_dft(cells, _phasors(len(cells)), _phasors(cells.shape[1]))


@kernel("c8[:,::1](f4[:,:], f4[:,:,::1], f4[:,:,::1])")
def _forward_dft(cells: Floats, down: Floats, across: Floats) -> Response:
    rows, columns = cells.shape
    out = np.empty((rows // 2 + 1, columns), np.complex64)
    padded_cells = np.zeros((rows, across.shape[2]), np.float32)
    halfway = np.empty((2, across.shape[2]), np.float32)
    for y, x in np.ndindex(rows, columns):
        padded_cells[y, x] = cells[y, x] * np.float32(cells.size)  # This undoes the phasors' division.
    for row in range(len(out)):
        for x in range(0, columns, LANES):
            even = zero()
            odd = zero()
            for y in range(rows):
                even += load(padded_cells, (y, x)) * down[0, rows // 2 + row, y]
                odd += load(padded_cells, (y, x)) * down[1, rows // 2 + row, y]
            store(halfway, (0, x), even)
            store(halfway, (1, x), odd)
        for column in range(columns):
            real = zero()
            imag = zero()
            for x in range(0, columns, LANES):
                cosine = load(across, (0, column, x))
                sine = load(across, (1, column, x))
                real += load(halfway, (0, x)) * cosine - load(halfway, (1, x)) * sine
                imag += load(halfway, (0, x)) * sine + load(halfway, (1, x)) * cosine
            out[row, column] = complex(total(real), -total(imag))
    return out


def find_peak(response: Response, between_cells: bool = True) -> Peak:
    """The highest cell, refined by Newton steps on the Fourier series. A flat response peaks at the origin."""
    x, y, height, apce = _highest_cell(response_map(response))
    offset = _refine(response, x, y) if between_cells else (round(x), round(y))
    return Peak(offset, height, apce)


def find_peaks(response: Response) -> list[Peak]:
    """The highest peak and a few other prominent ones, highest first. All carry the whole response's APCE."""
    cells = response_map(response)
    top_x, top_y, top_height, apce = _highest_cell(cells)
    others = sorted(_local_maxima(cells, _PROMINENCE * top_height, top_height), reverse=True)
    maxima = [(top_height, top_x, top_y), *others[:_OTHER_PEAKS]]
    return [Peak(_refine(response, x, y), height, apce) for height, x, y in maxima]


@inlined
def _wrap(index: int, side: int) -> int:
    """What to subtract from an index to get an offset: those past the middle stand for negative ones."""
    return side if 2 * index > side else 0


@kernel("List(UniTuple(f8, 3))(f4[:,:], f8, f8)")
def _local_maxima(cells: Floats, low: float, high: float) -> list[tuple[float, float, float]]:
    """The height and the offsets x and y of each peak whose height is between `low` and `high`."""
    rows, columns = cells.shape
    span = 2 * _PEAK_RADIUS + 1
    found: list[tuple[float, float, float]] = []
    for y in range(rows):
        for x in range(columns):
            if not low < cells[y, x] < high:
                continue
            top = cells[y, x]
            for down, across in np.ndindex(span, span):
                neighbour = cells[(y + down - _PEAK_RADIUS) % rows, (x + across - _PEAK_RADIUS) % columns]
                top = max(top, neighbour)
            if top == cells[y, x]:
                found.append((np.float64(top), float(x - _wrap(x, columns)), float(y - _wrap(y, rows))))
    return found


@kernel("f8(f8, f8, f8)")
def parabola_vertex(before: float, middle: float, after: float) -> float:
    """Where the parabola through three neighbours peaks, in steps from the middle one. 0 if it has no maximum."""
    curvature = before + after - 2 * middle
    return (before - after) / (2 * curvature) if curvature < 0 else 0.0


@kernel("UniTuple(f8, 4)(f4[:,:])")
def _highest_cell(cells: Floats) -> tuple[float, float, float, float]:
    """Its offsets x and y, its height, and the map's APCE."""
    rows, columns = cells.shape
    best_x = 0
    best_y = 0
    low = np.float64(cells[0, 0])
    high = low
    summed = np.float64(0)
    squares = np.float64(0)
    for y in range(rows):
        for x in range(columns):
            value = np.float64(cells[y, x])
            summed += value
            squares += value * value
            low = min(low, value)
            if value > high:
                high = value
                best_x = x
                best_y = y
    energy = (squares - 2 * low * summed) / cells.size + low * low  # The mean of (value − low)².
    if high - low <= _FLAT_RANGE * abs(high) or energy <= 0:
        return 0.0, 0.0, high, 0.0
    # Newton steps diverge from the flank of a narrow peak, so they start from a parabola's top.
    top_x = best_x + parabola_vertex(cells[best_y, best_x - 1], high, cells[best_y, (best_x + 1) % columns])
    top_y = best_y + parabola_vertex(cells[best_y - 1, best_x], high, cells[(best_y + 1) % rows, best_x])
    offset_x = top_x - _wrap(best_x, columns)
    offset_y = top_y - _wrap(best_y, rows)
    apce = (high - low) ** 2 / energy
    return offset_x, offset_y, high, apce


@kernel("UniTuple(f8, 2)(c8[:,::1], f8, f8)")
def _refine(response: Response, start_x: float, start_y: float) -> Pair:
    """Climb the Fourier series by Newton steps. If they find no maximum near the start, return the start."""
    half_rows, columns = response.shape
    across = 2 * np.pi / columns * (np.arange(columns) - columns // 2)  # Angular frequencies, as is `down`.
    x = start_x
    y = start_y
    for _ in range(_NEWTON_STEPS):
        waves = np.exp(1j * x * across)
        dx = dy = dxx = dxy = dyy = 0.0  # The gradient and the Hessian at (x, y).
        for row in range(half_rows):
            # Each derivative along x multiplies a term by its frequency once more.
            plain = once = twice = 0j
            for column in range(columns):
                term = response[row, column] * waves[column]
                plain += term
                once += term * across[column]
                twice += term * across[column] ** 2
            down = 2 * np.pi / (2 * half_rows - 1) * row
            wave = np.exp(1j * y * down) * (2 if row else 1)
            dx -= (once * wave).imag
            dy -= (plain * wave).imag * down
            dxx -= (twice * wave).real
            dxy -= (once * wave).real * down
            dyy -= (plain * wave).real * down**2
        determinant = dxx * dyy - dxy * dxy
        if not (dxx < 0 and determinant > 0):  # It does not curve down in every direction.
            return start_x, start_y
        step_x = (dyy * dx - dxy * dy) / determinant
        step_y = (dxx * dy - dxy * dx) / determinant
        x -= step_x
        y -= step_y
        if max(abs(x - start_x), abs(y - start_y)) > _FURTHEST_REFINEMENT:
            return start_x, start_y
        if max(abs(step_x), abs(step_y)) < _CONVERGED_STEP:
            break
    return x, y
