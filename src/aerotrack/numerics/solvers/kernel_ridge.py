"""Kernel ridge regression over a fixed number of slots, each holding an example of unit length."""

import numpy as np
from numpy.typing import NDArray

from aerotrack.core.arrays import Floats
from aerotrack.numerics.jit import kernel

SHARPNESS = 2.0
RIDGE = 0.05


class KernelRidge:
    """The kernel is exp(SHARPNESS · (cosine − 1)). Each slot has a fixed label."""

    def __init__(self, labels: Floats, length: int) -> None:
        self._labels = labels.astype(np.float32)
        self._examples = np.zeros((len(labels), length), np.float32)
        self._used = np.zeros(len(labels), np.bool_)
        self._gram = np.zeros((len(labels), len(labels)), np.float32)
        self._weights = np.zeros(len(labels), np.float32)

    def predict(self, rows: Floats) -> Floats:
        return np.einsum("ij,j->i", _similarities(rows, self._examples), self._weights)

    def fit(self, examples: dict[int, Floats]) -> None:
        """Replace what these slots hold, and solve again."""
        slots, rows = list(examples), np.array(list(examples.values()))
        self._examples[slots], self._used[slots] = rows, True
        self._gram[slots] = similarities = _similarities(rows, self._examples)
        self._gram[:, slots] = similarities.T
        _solve(self._gram, self._labels, np.flatnonzero(self._used), self._weights)


@kernel("f4[:,::1](f4[:,::1], f4[:,::1])")
def _similarities(rows: Floats, examples: Floats) -> Floats:
    out = np.empty((len(rows), len(examples)), np.float32)
    for first in range(0, len(examples), 4):  # Four at a time share the reading of a row.
        last = len(examples) - 1
        js = first, min(first + 1, last), min(first + 2, last), min(first + 3, last)
        for i in range(len(rows)):
            a = b = c = d = np.float32(0)
            for k in range(rows.shape[1]):
                a += rows[i, k] * examples[js[0], k]
                b += rows[i, k] * examples[js[1], k]
                c += rows[i, k] * examples[js[2], k]
                d += rows[i, k] * examples[js[3], k]
            for j, cosine in zip(js, (a, b, c, d)):  # noqa: B905
                out[i, j] = np.exp(np.float32(SHARPNESS) * (cosine - np.float32(1)))
    return out


@kernel("void(f4[:,::1], f4[::1], intp[::1], f4[::1])")
def _solve(gram: Floats, labels: Floats, used: NDArray[np.intp], weights: Floats) -> None:
    """By Cholesky factorisation. LAPACK would wake a thread pool for so small a system."""
    count = len(used)
    lower, values = np.empty((count, count), np.float32), np.empty(count, np.float32)
    for i in range(count):
        for j in range(i + 1):
            rest = gram[used[i], used[j]]
            for k in range(j):
                rest -= lower[i, k] * lower[j, k]
            lower[i, j] = rest / lower[j, j] if j < i else np.sqrt(max(rest, 0) + RIDGE)
        rest = labels[used[i]]
        for k in range(i):
            rest -= lower[i, k] * values[k]
        values[i] = rest / lower[i, i]
    for i in range(count - 1, -1, -1):
        weight = weights[used[i]] = values[i] / lower[i, i]
        for k in range(i):
            values[k] -= lower[i, k] * weight
