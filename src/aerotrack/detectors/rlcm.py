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
"""A cell's side, in pixels. The measure compares the central cell of three by three with the other eight."""
SCALES = (2, 4), (5, 9), (9, 16)
"""K₁ and K₂: the brightest pixels counted in the central cell, and in those round it."""

_KEPT = 16  # The length of a sorted list: the greatest count in SCALES.
_RIM = CELL + CELL // 2  # In pixels: how far the nine cells reach from their centre.
_RING_ROWS = 32  # Rows of means kept: a power of two that spans the centres of three cells.
_WORDS = 2 * LANES  # Pixels in a vector of uint16.
_STRIP = 352 - 2 * _RIM  # Columns at a time, so that the lists stay in the fastest cache.
_LEAST_MEAN = np.float32(1e-6)  # Keeps the measure finite against black surroundings.

_COUNTS = np.unique(SCALES)
_COUNT_INDICES = np.searchsorted(_COUNTS, SCALES)  # Where each scale's K₁ and K₂ are in _COUNTS.

# A sorting network is a list of pairs of ranks. In turn, each pair's greater value goes to its first rank.
_SORT_THREE = (0, 1), (1, 2), (0, 1)
# Nine values as a square: sort its rows, then its columns, then mend the diagonals.
_SORT_COLUMN = np.array(
    [(3 * row + a, 3 * row + b) for row in range(3) for a, b in _SORT_THREE]
    + [(3 * a + column, 3 * b + column) for column in range(3) for a, b in _SORT_THREE]
    + [(1, 3), (5, 7), (2, 6), (4, 6), (2, 4), (2, 3), (5, 6)]
)
# For sixteen values that fall and then rise.
_SORT_BITONIC = np.array([(i, i + gap) for gap in (8, 4, 2, 1) for i in range(_KEPT) if not i & gap])


def rlcm(grey: Image, pedestal: float = 0.0) -> Floats:
    """The greatest of the three scales' measures at each pixel, with the `pedestal` added to every value."""
    padded = cv2.copyMakeBorder(grey.astype(np.uint16, copy=False), _RIM, _RIM, _RIM, _RIM, cv2.BORDER_REFLECT)
    measures = []
    for left in range(0, grey.shape[1], _STRIP):
        strip = np.ascontiguousarray(padded[:, left : left + _STRIP + 2 * _RIM])
        measures.append(_measure_strip(strip, pedestal))
    return np.hstack(measures)


@inlined
def _sort(lists: Image, network: Image) -> None:
    """Sort in place, brightest first. `lists` is (rank, x), so it holds a list for each x."""
    for pair in range(len(network)):
        high = network[pair, 0]
        low = network[pair, 1]
        for x in range(0, lists.shape[1] - _WORDS, _WORDS):
            one = load_words(lists, (high, x))
            other = load_words(lists, (low, x))
            store(lists, (high, x), maximum(one, other))
            store(lists, (low, x), minimum(one, other))


@inlined
def _merge(first: Image, second: Image, shift: int, out: Image) -> None:
    """For each x, list the brightest of the first's sorted list at x and the second's at x + shift."""
    # Pairing one list with the other reversed, and keeping the greater of each pair, keeps the brightest half.
    for rank in range(_KEPT):
        for x in range(0, out.shape[1] - _WORDS, _WORDS):
            other = load_words(second, (_KEPT - 1 - rank, x + shift))
            store(out, (rank, x), maximum(load_words(first, (rank, x)), other))
    _sort(out, _SORT_BITONIC)


@inlined
def _contrast(above: Floats, level: Floats, below: Floats, centre: Floats, out: Floats) -> None:
    """Raise `out` to equation 1, whose least value is against the brightest of the eight cells.

    The first three arguments are rows of means over K₂ pixels, a cell apart. `centre` is the middle one over K₁.
    """
    for x in range(len(out)):
        left = np.uintp(x)
        middle = np.uintp(x + CELL)
        right = np.uintp(x + 2 * CELL)
        upper_corners = max(above[left], above[right])
        lower_corners = max(below[left], below[right])
        beside = max(level[left], level[right])
        around = max(upper_corners, lower_corners, beside, above[middle], below[middle], _LEAST_MEAN)
        out[x] = max(out[x], centre[middle] * (centre[middle] - around) / around)


@kernel("f4[:,::1](u2[:,::1], f4)")
def _measure_strip(padded: Image, pedestal: float) -> Floats:
    """The measure inside the rim, from the top row down.

    The steps stay in one function for speed: Numba would count references to their arrays on every row.
    """
    height, width = padded.shape
    out = np.full((height - 2 * _RIM, width - 2 * _RIM), -np.inf, np.float32)
    lanes = -(-width // _WORDS) * _WORDS  # The width, rounded up to whole vectors.
    lists = np.zeros((3, _KEPT, lanes + _WORDS), np.uint16)  # One vector more, for `_merge`'s shifted reads.
    column = lists[0]
    spare = lists[1]
    brightest = lists[2]
    means = np.empty((_RING_ROWS, len(_COUNTS), lanes), np.float32)
    sums = np.empty(lanes, np.float32)
    for y in range(height - CELL + 1):
        # For each x, list the brightest pixels of the cell whose top-left corner is at (x, y).
        for rank in range(CELL):
            source = padded[y + rank]
            copy = column[rank]
            for x in range(width):
                copy[x] = source[x]
        _sort(column, _SORT_COLUMN)
        _merge(column, column, 1, spare)  # Each list now covers two columns.
        _merge(spare, spare, 2, brightest)  # Four.
        _merge(brightest, brightest, 4, spare)  # Eight.
        _merge(spare, column, 8, brightest)  # All nine.

        # Equations 2 and 3: the mean of each list's first few, for each count.
        sums[:] = 0
        summed_ranks = 0
        for index, count in enumerate(_COUNTS):
            for rank in range(summed_ranks, count):
                values = brightest[rank]
                for x in range(lanes):
                    sums[x] += np.float32(values[x])
            summed_ranks = count
            mean = means[y % _RING_ROWS, index]
            for x in range(lanes):
                mean[x] = sums[x] * np.float32(1 / count) + pedestal

        # Once three rows of cells have their means, the middle one can be measured.
        if y >= 2 * CELL:
            above = means[(y - 2 * CELL) % _RING_ROWS]
            level = means[(y - CELL) % _RING_ROWS]
            below = means[y % _RING_ROWS]
            for scale in range(len(_COUNT_INDICES)):
                inner = _COUNT_INDICES[scale, 0]
                outer = _COUNT_INDICES[scale, 1]
                _contrast(above[outer], level[outer], below[outer], level[inner], out[y - 2 * CELL])
    return out
