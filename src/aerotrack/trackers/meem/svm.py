"""MEEM's online support vector machine, which sums up its past in a few weighted prototypes."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.numerics.jit import kernel
from aerotrack.numerics.projection import dot_products

_FEW_POSITIVES, _FAR_FROM_THE_MARGIN = 10, 2.0
_TOLERANCE, _MOST_STEPS = 1e-2, 20000


@dataclass(frozen=True)
class PrototypeSvm:
    """A linear classifier. Training gives a new one, so any earlier one is a snapshot."""

    weights: Floats
    bias: float
    prototypes: Floats
    labels: Floats
    counts: Floats

    @classmethod
    def untrained(cls, length: int) -> Self:
        return cls(np.zeros(length, np.float32), 0.0, np.zeros((0, length), np.float32), np.zeros(0), np.zeros(0))

    def trained(self, samples: Floats, labels: Floats, importance: Floats, cost: float, budget: int) -> "PrototypeSvm":
        """On the prototypes and these samples, whose labels are ±1. Each class has half of the `cost`."""
        rows, labels = np.concatenate([self.prototypes, samples]), np.concatenate([self.labels, labels])
        importance = np.concatenate([self.counts, importance])
        totals = np.where(labels > 0, importance[labels > 0].sum(), importance[labels < 0].sum())
        gram = dot_products(rows, rows).astype(np.float64)
        duals, bias = solve_dual(gram, labels, np.maximum(cost / 2 * importance / totals, 1e-3))
        counts = np.concatenate([self.counts, duals[len(self.counts) :] != 0])
        if np.count_nonzero(counts) > budget:
            near = abs(np.einsum("ij,j->i", gram, duals) + bias) < _FAR_FROM_THE_MARGIN
            counts *= near | ~np.isin(labels, labels[near & (counts > 0)])
        weights, kept = np.einsum("i,ij->j", duals.astype(np.float32), rows), counts > 0
        rows, labels, counts = rows[kept], labels[kept], counts[kept]
        _merge(rows, gram[np.ix_(kept, kept)], labels, counts, budget)
        return PrototypeSvm(weights, bias, rows[counts > 0], labels[counts > 0], counts[counts > 0])


@kernel("Tuple((f8[::1], f8))(f8[:,::1], f8[::1], f8[::1])")
def solve_dual(gram: Floats, labels: Floats, bounds: Floats) -> tuple[Floats, float]:
    """Each sample's signed coefficient, and the bias: by sequential minimal optimisation of the worst pair."""
    duals, errors = np.zeros(len(labels)), labels.copy()
    low, high = np.minimum(labels * bounds, 0), np.maximum(labels * bounds, 0)
    up = down = 0
    for _ in range(_MOST_STEPS):
        most, least = -np.inf, np.inf
        for i in range(len(labels)):
            if duals[i] < high[i] and errors[i] > most:
                up, most = i, errors[i]
            if duals[i] > low[i] and errors[i] < least:
                down, least = i, errors[i]
        if most - least < _TOLERANCE:
            break
        distance = max(gram[up, up] + gram[down, down] - 2 * gram[up, down], 1e-9)
        step = min((most - least) / distance, high[up] - duals[up], duals[down] - low[down])
        duals[up] += step
        duals[down] -= step
        for i in range(len(labels)):
            errors[i] -= step * (gram[up, i] - gram[down, i])
    return duals, (errors[up] + errors[down]) / 2


@kernel("void(f4[:,::1], f8[:,:], f8[::1], f8[::1], intp)")
def _merge(rows: Floats, gram: Floats, labels: Floats, counts: Floats, budget: int) -> None:
    """Join the closest two of one class until the budget is met. One of each pair is left with a count of 0."""
    for _ in range(len(rows) - budget):
        spare_positives = np.count_nonzero((labels > 0) & (counts > 0)) > _FEW_POSITIVES
        kept, freed, closest = 0, 0, np.inf
        for i in range(len(rows)):
            for j in range(i):
                distance = gram[i, i] + gram[j, j] - 2 * gram[i, j]
                alike = labels[i] == labels[j] and (labels[i] < 0 or spare_positives)
                if distance < closest and alike and counts[i] > 0 and counts[j] > 0:
                    kept, freed, closest = i, j, distance
        share = counts[freed] / (counts[kept] + counts[freed])
        rows[kept] += np.float32(share) * (rows[freed] - rows[kept])
        gram[kept] += share * (gram[freed] - gram[kept])
        gram[:, kept] += share * (gram[:, freed] - gram[:, kept])
        counts[kept], counts[freed] = counts[kept] + counts[freed], 0
