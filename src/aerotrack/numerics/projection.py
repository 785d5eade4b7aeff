"""Mixing channels into fewer. These products are too small to be worth waking BLAS's threads."""

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.numerics.jit import kernel
from aerotrack.numerics.simd import LANES, load, padded, store, zero


def project(values: Floats, matrix: Floats) -> Floats:
    """Features or a spectrum, times a (channels, fewer) matrix whose width is a whole number of vectors."""
    rows = values.reshape(-1, len(matrix))
    return _product(rows, matrix).reshape(*values.shape[:-1], -1)


def moments(first: Floats, second: Floats) -> Floats:
    """For each channel of the first and each of the second, their product summed over all other axes."""
    first_rows = first.reshape(-1, first.shape[-1])
    second_rows = second.reshape(-1, second.shape[-1])
    return _product(first_rows.T, second_rows)


def principal_axes(values: Floats, count: int) -> Floats:
    """The `count` mixtures of channels with the most energy, as a matrix for `project`."""
    weakest_first = np.linalg.eigh(moments(values, values)).eigenvectors
    axes = weakest_first[:, ::-1][:, :count]
    spare_columns = padded(count) - axes.shape[1]
    return np.ascontiguousarray(np.pad(axes, [(0, 0), (0, spare_columns)]))


@kernel("f4[:,::1](f4[:,:], f4[:,::1])")
def _product(left: Floats, right: Floats) -> Floats:
    """left @ right, where the right's width is a whole number of vectors."""
    rows = len(left)
    last = rows - 1
    out = np.empty((rows, right.shape[1]), np.float32)
    # Four rows at a time share each reading of the right. At the end, the last row stands in for missing ones.
    for row0 in range(0, rows, 4):
        row1 = min(row0 + 1, last)
        row2 = min(row0 + 2, last)
        row3 = min(row0 + 3, last)
        for column in range(0, right.shape[1], LANES):
            sum0 = sum1 = sum2 = sum3 = zero()
            for term in range(len(right)):
                value = load(right, (term, column))
                at = np.uintp(term)
                sum0 += value * left[np.uintp(row0), at]
                sum1 += value * left[np.uintp(row1), at]
                sum2 += value * left[np.uintp(row2), at]
                sum3 += value * left[np.uintp(row3), at]
            store(out, (row0, column), sum0)
            store(out, (row1, column), sum1)
            store(out, (row2, column), sum2)
            store(out, (row3, column), sum3)
    return out


def dot_products(first: Floats, second: Floats) -> Floats:
    """Of each row of the first with each row of the second: first @ second.T."""
    columns = np.zeros((second.shape[1], padded(len(second))), np.float32)
    columns[:, : len(second)] = second.T
    return _product(first, columns)[:, : len(second)]
