"""Kernel ridge regression over a fixed number of slots, each holding an example of unit length."""

import numpy as np

from aerotrack.core.arrays import Floats, Indices
from aerotrack.numerics.jit import kernel

SHARPNESS = 2.0  # How fast the kernel falls as two examples turn apart.
RIDGE = 0.05  # λ, added to the Gram matrix's diagonal of ones.


class KernelRidge:
    """The kernel is exp(SHARPNESS · (cosine − 1)). Each slot has a fixed label, and an example has `length` values."""

    def __init__(self, labels: Floats, length: int) -> None:
        self._labels = labels.astype(np.float32)
        self._examples = np.zeros((len(labels), length), np.float32)
        self._used = np.zeros(len(labels), np.bool_)
        self._gram = np.zeros((len(labels), len(labels)), np.float32)
        self._weights = np.zeros(len(labels), np.float32)

    def predict(self, rows: Floats) -> Floats:
        """The regression's value for each row, which must be of unit length."""
        return np.einsum("ij,j->i", _similarities(rows, self._examples), self._weights)

    def fit(self, examples: dict[int, Floats]) -> None:
        """Replace what these slots hold, and solve again."""
        slots = list(examples)
        rows = np.array(list(examples.values()))
        self._examples[slots] = rows
        self._used[slots] = True
        similarities = _similarities(rows, self._examples)
        self._gram[slots] = similarities
        self._gram[:, slots] = similarities.T
        _solve(self._gram, self._labels, np.flatnonzero(self._used), self._weights)


@kernel("f4[:,::1](f4[:,::1], f4[:,::1])")
def _similarities(rows: Floats, examples: Floats) -> Floats:
    """The kernel's value between each row and each example."""
    out = np.empty((len(rows), len(examples)), np.float32)
    last = len(examples) - 1
    # Four examples at a time share the reading of a row. At the end, the last stands in for missing ones.
    for first in range(0, len(examples), 4):
        slots = first, min(first + 1, last), min(first + 2, last), min(first + 3, last)
        for row in range(len(rows)):
            sum0 = sum1 = sum2 = sum3 = np.float32(0)
            for term in range(rows.shape[1]):
                sum0 += rows[row, term] * examples[slots[0], term]
                sum1 += rows[row, term] * examples[slots[1], term]
                sum2 += rows[row, term] * examples[slots[2], term]
                sum3 += rows[row, term] * examples[slots[3], term]
            for slot, cosine in zip(slots, (sum0, sum1, sum2, sum3)):  # noqa: B905
                out[row, slot] = np.exp(np.float32(SHARPNESS) * (cosine - np.float32(1)))
    return out


@kernel("void(f4[:,::1], f4[::1], intp[::1], f4[::1])")
def _solve(gram: Floats, labels: Floats, used: Indices, weights: Floats) -> None:
    """Solve (gram + RIDGE · I) weights = labels, on the slots in use.

    It is a Cholesky factorisation, written out because LAPACK would wake a thread pool for so small a system.
    """
    count = len(used)
    lower = np.empty((count, count), np.float32)
    values = np.empty(count, np.float32)
    for i in range(count):
        # A row of the factor.
        for j in range(i + 1):
            rest = gram[used[i], used[j]]
            for k in range(j):
                rest -= lower[i, k] * lower[j, k]
            lower[i, j] = rest / lower[j, j] if j < i else np.sqrt(max(rest, 0) + RIDGE)
        # Forward substitution.
        rest = labels[used[i]]
        for k in range(i):
            rest -= lower[i, k] * values[k]
        values[i] = rest / lower[i, i]
    # Back substitution.
    for i in range(count - 1, -1, -1):
        weight = values[i] / lower[i, i]
        weights[used[i]] = weight
        for k in range(i):
            values[k] -= lower[i, k] * weight
