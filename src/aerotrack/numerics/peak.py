"""Where a response peaks, and how clearly."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from aerotrack.core.arrays import Floats, Pair
from aerotrack.numerics.jit import kernel
from aerotrack.numerics.simd import LANES, load, padded, store, total, zero
from aerotrack.numerics.spectra import Response

_NEWTON_STEPS = 5
_OTHER_PEAKS, _PROMINENCE = 3, 0.4


@dataclass(frozen=True, slots=True)
class Peak:
    offset: Pair
    """x and y from the origin, in cells."""
    height: float
    apce: float
    """Average peak-to-correlation energy (DARTCF eq. 14): high for one sharp peak."""


@cache
def _phasors(side: int) -> Floats:
    """Cosines and sines by centred frequency and by position, over the side."""
    angles = 2 * np.pi / side * np.outer(np.arange(side) - side // 2, np.arange(padded(side)))
    return (np.stack([np.cos(angles), np.sin(angles)]) / side).astype(np.float32)


def response_map(response: Response) -> Floats:
    """The response at every cell. The origin is at [0, 0], and negative offsets wrap round."""
    half, columns = response.shape
    return _synthesise(response, _phasors(2 * half - 1), _phasors(columns))[:, :columns]


@kernel("f4[:,::1](c8[:,::1], f4[:,:,::1], f4[:,:,::1])")
def _synthesise(response: Response, down: Floats, across: Floats) -> Floats:
    """The inverse DFT of a single channel, so with positions, not channels, in the vector lanes."""
    half, columns = response.shape
    out = np.empty((2 * half - 1, across.shape[2]), np.float32)
    halfway = np.empty((half, 2, LANES), np.float32)
    for x in range(0, columns, LANES):
        for row in range(half):
            real = imag = zero()
            for k in range(columns):
                cosine, sine = load(across, (0, k, x)), load(across, (1, k, x))
                real += cosine * response[row, k].real - sine * response[row, k].imag
                imag += sine * response[row, k].real + cosine * response[row, k].imag
            store(halfway, (row, 0, 0), real * (2 if row else 1))
            store(halfway, (row, 1, 0), imag * (2 if row else 1))
        for y in range(half):
            even = odd = zero()
            for row in range(half):
                even += load(halfway, (row, 0, 0)) * down[0, half - 1 + row, y]
                odd += load(halfway, (row, 1, 0)) * down[1, half - 1 + row, y]
            store(out, (y, x), even - odd)
            store(out, (-y % len(out), x), even + odd)
    return out


def response_from(cells: Floats) -> Response:
    """The inverse of `response_map`."""
    return _analyse(cells, _phasors(len(cells)), _phasors(cells.shape[1]))


@kernel("c8[:,::1](f4[:,:], f4[:,:,::1], f4[:,:,::1])")
def _analyse(cells: Floats, down: Floats, across: Floats) -> Response:
    rows, columns = cells.shape
    out = np.empty((rows // 2 + 1, columns), np.complex64)
    wide, halfway = np.zeros((rows, across.shape[2]), np.float32), np.empty((2, across.shape[2]), np.float32)
    for y, x in np.ndindex(rows, columns):
        wide[y, x] = cells[y, x] * np.float32(cells.size)
    for row in range(len(out)):
        for x in range(0, columns, LANES):
            even = odd = zero()
            for y in range(rows):
                even += load(wide, (y, x)) * down[0, rows // 2 + row, y]
                odd += load(wide, (y, x)) * down[1, rows // 2 + row, y]
            store(halfway, (0, x), even)
            store(halfway, (1, x), odd)
        for k in range(columns):
            real = imag = zero()
            for x in range(0, columns, LANES):
                cosine, sine = load(across, (0, k, x)), load(across, (1, k, x))
                real += load(halfway, (0, x)) * cosine - load(halfway, (1, x)) * sine
                imag += load(halfway, (0, x)) * sine + load(halfway, (1, x)) * cosine
            out[row, k] = complex(total(real), -total(imag))
    return out


def find_peak(response: Response, between_cells: bool = True) -> Peak:
    """The highest cell, refined by Newton steps on the Fourier series. A flat response peaks at the origin."""
    x, y, height, apce = _highest_cell(response_map(response))
    return Peak(_refine(response, x, y) if between_cells else (round(x), round(y)), height, apce)


def find_peaks(response: Response) -> list[Peak]:
    """The highest peak and a few other prominent ones, highest first."""
    cells = response_map(response)
    x, y, height, apce = _highest_cell(cells)
    others = sorted(_summits(cells, _PROMINENCE * height, height), reverse=True)[:_OTHER_PEAKS]
    return [Peak(_refine(response, x, y), height, apce) for height, x, y in [(height, x, y), *others]]


@kernel("List(UniTuple(f8, 3))(f4[:,:], f8, f8)")
def _summits(cells: Floats, low: float, high: float) -> list[tuple[float, float, float]]:
    """The height, x and y of each cell between `low` and `high` that tops all within two cells."""
    rows, columns = cells.shape
    found: list[tuple[float, float, float]] = []
    for y in range(rows):
        for x in range(columns):
            if not low < cells[y, x] < high:
                continue
            top = cells[y, x]
            for down, across in np.ndindex(5, 5):
                top = max(top, cells[(y + down - 2) % rows, (x + across - 2) % columns])
            if top == cells[y, x]:
                found.append(
                    (np.float64(top), float(x - columns * (2 * x > columns)), float(y - rows * (2 * y > rows)))
                )
    return found


@kernel("f8(f8, f8, f8)")
def vertex(before: float, middle: float, after: float) -> float:
    """Where the parabola through three neighbours peaks, from the middle one."""
    bend = before + after - 2 * middle
    return (before - after) / (2 * bend) if bend < 0 else 0.0


@kernel("UniTuple(f8, 4)(f4[:,:])")
def _highest_cell(cells: Floats) -> tuple[float, float, float, float]:
    rows, columns = cells.shape
    best_x = best_y = 0
    low = high = np.float64(cells[0, 0])
    plain = squares = np.float64(0)
    for y in range(rows):
        for x in range(columns):
            value = np.float64(cells[y, x])
            plain += value
            squares += value * value
            low = min(low, value)
            if value > high:
                high, best_x, best_y = value, x, y
    energy = (squares - 2 * low * plain) / cells.size + low * low
    if high - low <= 1e-5 * abs(high) or energy <= 0:
        return 0.0, 0.0, high, 0.0
    # Newton steps diverge from the flank of a narrow peak, so they start from a parabola's top.
    top_x = best_x + vertex(cells[best_y, best_x - 1], high, cells[best_y, (best_x + 1) % columns])
    top_y = best_y + vertex(cells[best_y - 1, best_x], high, cells[(best_y + 1) % rows, best_x])
    return (
        top_x - columns * (2 * best_x > columns),
        top_y - rows * (2 * best_y > rows),
        high,
        (high - low) ** 2 / energy,
    )


@kernel("UniTuple(f8, 2)(c8[:,::1], f8, f8)")
def _refine(response: Response, start_x: float, start_y: float) -> Pair:
    half, columns = response.shape
    across = 2 * np.pi / columns * (np.arange(columns) - columns // 2)
    x, y = start_x, start_y
    for _ in range(_NEWTON_STEPS):
        waves = np.exp(1j * x * across)
        dx = dy = dxx = dxy = dyy = 0.0
        for row in range(half):
            plain = once = twice = 0j
            for column in range(columns):
                term = response[row, column] * waves[column]
                plain += term
                once += term * across[column]
                twice += term * across[column] ** 2
            down = 2 * np.pi / (2 * half - 1) * row
            wave = np.exp(1j * y * down) * (2 if row else 1)
            dx -= (once * wave).imag
            dy -= (plain * wave).imag * down
            dxx -= (twice * wave).real
            dxy -= (once * wave).real * down
            dyy -= (plain * wave).real * down**2
        determinant = dxx * dyy - dxy * dxy
        if not (dxx < 0 and determinant > 0):
            return start_x, start_y
        step_x, step_y = (dyy * dx - dxy * dy) / determinant, (dxx * dy - dxy * dx) / determinant
        x, y = x - step_x, y - step_y
        if max(abs(x - start_x), abs(y - start_y)) > 1:
            return start_x, start_y
        if max(abs(step_x), abs(step_y)) < 1e-2:  # Convergence is quadratic: the next step would be 1e-4.
            break
    return x, y
