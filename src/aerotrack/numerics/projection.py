"""Mixing channels into fewer. These products are too small to be worth waking BLAS's threads."""

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.numerics.jit import kernel
from aerotrack.numerics.simd import LANES, load, padded, store, zero


def project(values: Floats, matrix: Floats) -> Floats:
    """Features or a spectrum, times a (channels, fewer) matrix whose width is a whole number of vectors."""
    return _product(values.reshape(-1, len(matrix)), matrix).reshape(*values.shape[:-1], -1)


def moments(first: Floats, second: Floats) -> Floats:
    """For each channel of the first and each of the second, their product summed over all other axes."""
    return _product(first.reshape(-1, first.shape[-1]).T, second.reshape(-1, second.shape[-1]))


def principal_axes(values: Floats, count: int) -> Floats:
    """The `count` mixtures of channels with the most energy, as a matrix for `project`."""
    axes = np.linalg.eigh(moments(values, values)).eigenvectors[:, ::-1][:, :count]
    return np.ascontiguousarray(np.pad(axes, [(0, 0), (0, padded(count) - axes.shape[1])]))


@kernel("f4[:,::1](f4[:,:], f4[:,::1])")
def _product(left: Floats, right: Floats) -> Floats:
    rows, last = len(left), len(left) - 1
    out = np.empty((rows, right.shape[1]), np.float32)
    for i in range(0, rows, 4):
        j, k, m = min(i + 1, last), min(i + 2, last), min(i + 3, last)
        for column in range(0, right.shape[1], LANES):
            a = b = c = d = zero()
            for term in range(len(right)):
                value, at = load(right, (term, column)), np.uintp(term)
                a += value * left[np.uintp(i), at]
                b += value * left[np.uintp(j), at]
                c += value * left[np.uintp(k), at]
                d += value * left[np.uintp(m), at]
            store(out, (i, column), a)
            store(out, (j, column), b)
            store(out, (k, column), c)
            store(out, (m, column), d)
    return out


def dot_products(first: Floats, second: Floats) -> Floats:
    """Of each row of the first with each row of the second."""
    columns = np.zeros((second.shape[1], padded(len(second))), np.float32)
    columns[:, : len(second)] = second.T
    return _product(first, columns)[:, : len(second)]
