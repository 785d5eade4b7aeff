"""The relative local contrast measure (Han et al., 2018): equations 1 to 3 of the survey.

Every pixel needs the means of the few brightest in the cell round it. Sorting networks give them for a whole row at
once: each column of the cell is sorted, and columns are merged in pairs, keeping only the brightest sixteen.
"""

import cv2
import numpy as np

from aerotrack.core.arrays import Floats, Image
from aerotrack.numerics.jit import inlined, kernel
from aerotrack.numerics.simd import LANES, load_words, maximum, minimum, store

CELL = 9
SCALES = (2, 4), (5, 9), (9, 16)
"""K₁ and K₂: the brightest pixels counted in the central cell, and in those round it."""

_KEPT, _RIM, _RING = 16, CELL + CELL // 2, 32
_WORDS = 2 * LANES
_STRIP = 352 - 2 * _RIM  # Columns at a time, so that the lists stay in the fastest cache.
_COUNTS = np.unique(SCALES)
_SUMS = np.searchsorted(_COUNTS, SCALES)
_SORT_THREE = (0, 1), (1, 2), (0, 1)
# Nine values as a square: sort its rows, then its columns, then mend the diagonals.
_SORT_COLUMN = np.array(
    [(3 * row + a, 3 * row + b) for row in range(3) for a, b in _SORT_THREE]
    + [(3 * a + column, 3 * b + column) for column in range(3) for a, b in _SORT_THREE]
    + [(1, 3), (5, 7), (2, 6), (4, 6), (2, 4), (2, 3), (5, 6)]
)
_SORT_BITONIC = np.array([(i, i + gap) for gap in (8, 4, 2, 1) for i in range(_KEPT) if not i & gap])


def rlcm(grey: Image, pedestal: float = 0.0) -> Floats:
    """The greatest of the three scales' measures at each pixel, with the `pedestal` added to every value."""
    padded = cv2.copyMakeBorder(grey.astype(np.uint16, copy=False), _RIM, _RIM, _RIM, _RIM, cv2.BORDER_REFLECT)
    strips = (np.ascontiguousarray(padded[:, x : x + _STRIP + 2 * _RIM]) for x in range(0, grey.shape[1], _STRIP))
    return np.hstack([_rlcm(strip, pedestal) for strip in strips])


@inlined
def _sort(rows: Image, network: Image) -> None:
    for pair in range(len(network)):
        high, low = network[pair, 0], network[pair, 1]
        for x in range(0, rows.shape[1] - _WORDS, _WORDS):
            one, other = load_words(rows, (high, x)), load_words(rows, (low, x))
            store(rows, (high, x), maximum(one, other))
            store(rows, (low, x), minimum(one, other))


@inlined
def _merge(first: Image, second: Image, shift: int, out: Image) -> None:
    for rank in range(_KEPT):
        for x in range(0, out.shape[1] - _WORDS, _WORDS):
            other = load_words(second, (_KEPT - 1 - rank, x + shift))
            store(out, (rank, x), maximum(load_words(first, (rank, x)), other))
    _sort(out, _SORT_BITONIC)


@inlined
def _contrast(above: Floats, level: Floats, below: Floats, centre: Floats, out: Floats) -> None:
    """Equation 1. Its least value is against the brightest of the eight cells."""
    for x in range(len(out)):
        left, middle, right = np.uintp(x), np.uintp(x + CELL), np.uintp(x + 2 * CELL)
        sides = max(max(above[left], above[right]), max(below[left], below[right]), max(level[left], level[right]))
        around = max(sides, above[middle], below[middle], np.float32(1e-6))
        out[x] = max(out[x], centre[middle] * (centre[middle] - around) / around)


@kernel("f4[:,::1](u2[:,::1], f4)")
def _rlcm(padded: Image, pedestal: float) -> Floats:
    height, width = padded.shape
    out = np.full((height - 2 * _RIM, width - 2 * _RIM), -np.inf, np.float32)
    lanes = -(-width // _WORDS) * _WORDS
    lists = np.zeros((3, _KEPT, lanes + _WORDS), np.uint16)
    column, a, b = lists[0], lists[1], lists[2]
    means, running = np.empty((_RING, len(_COUNTS), lanes), np.float32), np.empty(lanes, np.float32)
    for y in range(height - CELL + 1):
        for rank in range(CELL):
            source, copy = padded[y + rank], column[rank]
            for x in range(width):
                copy[x] = source[x]
        _sort(column, _SORT_COLUMN)
        _merge(column, column, 1, a)
        _merge(a, a, 2, b)
        _merge(b, b, 4, a)
        _merge(a, column, 8, b)
        running[:], done = 0, 0
        for index, count in enumerate(_COUNTS):
            for rank in range(done, count):
                values = b[rank]
                for x in range(lanes):
                    running[x] += np.float32(values[x])
            mean, done = means[y % _RING, index], count
            for x in range(lanes):
                mean[x] = running[x] * np.float32(1 / count) + pedestal
        if y >= 2 * CELL:
            above, level, below = means[(y - 2 * CELL) % _RING], means[(y - CELL) % _RING], means[y % _RING]
            for scale in range(len(_SUMS)):
                inner, outer = _SUMS[scale, 0], _SUMS[scale, 1]
                _contrast(above[outer], level[outer], below[outer], level[inner], out[y - 2 * CELL])
    return out
