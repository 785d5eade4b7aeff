"""MEEM's online support vector machine, which sums up its past in a few weighted prototypes."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.numerics.jit import kernel
from aerotrack.numerics.projection import dot_products

# Positive prototypes are merged only while there are more than this many, for negatives far outnumber them.
_FEW_POSITIVES = 10
# The margin is at a score of ±1. Over the budget, prototypes that score beyond ± this are dropped before any is merged.
_FAR_FROM_THE_MARGIN = 2.0
# No sample's cost is less than this, so that each can still become a support vector.
_LEAST_COST = 1e-3
# The solver stops when no two samples disagree on the bias by this much,
_TOLERANCE = 1e-2
# or after this many steps.
_MOST_STEPS = 20000


@dataclass(frozen=True)
class PrototypeSvm:
    """A linear classifier. Training gives a new one, so any earlier one is a snapshot."""

    weights: Floats
    """(features,)"""
    bias: float
    prototypes: Floats
    """(prototypes, features): each the mean of some past support vectors."""
    labels: Floats
    """Of each prototype: 1 for the target, and -1 for the background."""
    counts: Floats
    """How many support vectors each prototype stands for."""

    @classmethod
    def untrained(cls, feature_count: int) -> Self:
        return cls(
            weights=np.zeros(feature_count, np.float32),
            bias=0.0,
            prototypes=np.zeros((0, feature_count), np.float32),
            labels=np.zeros(0),
            counts=np.zeros(0),
        )

    def trained(self, samples: Floats, labels: Floats, importance: Floats, cost: float, budget: int) -> "PrototypeSvm":
        """Return a classifier of the prototypes and these samples, with at most `budget` prototypes of its own.

        The samples are rows, and their labels are ±1. Each class shares out half of the `cost`, by `importance`.
        """
        rows = np.concatenate([self.prototypes, samples])
        labels = np.concatenate([self.labels, labels])
        importance = np.concatenate([self.counts, importance])
        gram = dot_products(rows, rows).astype(np.float64)
        duals, bias = solve_dual(gram, labels, _costs(labels, importance, cost))
        weights = np.einsum("i,ij->j", duals.astype(np.float32), rows)

        # The old prototypes stay, and each sample that is a support vector becomes one.
        is_support_vector = duals[len(self.counts) :] != 0
        counts = np.concatenate([self.counts, is_support_vector])
        kept = counts > 0
        if np.count_nonzero(kept) > budget:
            scores = np.einsum("ij,j->i", gram, duals) + bias
            near_margin = abs(scores) < _FAR_FROM_THE_MARGIN
            class_has_near_ones = np.isin(labels, labels[near_margin & kept])
            kept &= near_margin | ~class_has_near_ones

        rows = rows[kept]
        labels = labels[kept]
        counts = counts[kept]
        _merge(rows, gram[np.ix_(kept, kept)], labels, counts, budget)
        left = counts > 0
        return PrototypeSvm(weights, bias, rows[left], labels[left], counts[left])


def _costs(labels: Floats, importance: Floats, cost: float) -> Floats:
    """Return each sample's cost of error, which bounds its coefficient."""
    positive = labels > 0
    class_totals = np.where(positive, importance[positive].sum(), importance[labels < 0].sum())
    return np.maximum(cost / 2 * importance / class_totals, _LEAST_COST)


@kernel("Tuple((f8[::1], f8))(f8[:,::1], f8[::1], f8[::1])")
def solve_dual(gram: Floats, labels: Floats, bounds: Floats) -> tuple[Floats, float]:
    """Return each sample's signed coefficient, and the bias, by sequential minimal optimisation of the worst pair."""
    duals = np.zeros(len(labels))
    errors = labels.copy()  # Each label less its score without the bias.
    low = np.minimum(labels * bounds, 0)
    high = np.maximum(labels * bounds, 0)
    rising = 0
    falling = 0
    for _ in range(_MOST_STEPS):
        # The worst pair: the largest error whose coefficient can rise, and the smallest whose coefficient can fall.
        largest = -np.inf
        smallest = np.inf
        for i in range(len(labels)):
            if duals[i] < high[i] and errors[i] > largest:
                rising = i
                largest = errors[i]
            if duals[i] > low[i] and errors[i] < smallest:
                falling = i
                smallest = errors[i]
        if largest - smallest < _TOLERANCE:
            break

        squared_distance = max(gram[rising, rising] + gram[falling, falling] - 2 * gram[rising, falling], 1e-9)
        best_step = (largest - smallest) / squared_distance
        step = min(best_step, high[rising] - duals[rising], duals[falling] - low[falling])
        duals[rising] += step
        duals[falling] -= step
        for i in range(len(labels)):
            errors[i] -= step * (gram[rising, i] - gram[falling, i])
    return duals, (errors[rising] + errors[falling]) / 2


@kernel("void(f4[:,::1], f8[:,:], f8[::1], f8[::1], intp)")
def _merge(rows: Floats, gram: Floats, labels: Floats, counts: Floats, budget: int) -> None:
    """Join the closest two of one class, in place, until the budget is met. One of each pair gets a count of 0."""
    for _ in range(len(rows) - budget):
        spare_positives = np.count_nonzero((labels > 0) & (counts > 0)) > _FEW_POSITIVES
        kept = 0
        freed = 0
        closest = np.inf
        for i in range(len(rows)):
            for j in range(i):
                squared_distance = gram[i, i] + gram[j, j] - 2 * gram[i, j]
                may_join = labels[i] == labels[j] and (labels[i] < 0 or spare_positives)
                if squared_distance < closest and may_join and counts[i] > 0 and counts[j] > 0:
                    kept = i
                    freed = j
                    closest = squared_distance

        # The kept one becomes the weighted mean of the two, and its dot products follow.
        share = counts[freed] / (counts[kept] + counts[freed])
        rows[kept] += np.float32(share) * (rows[freed] - rows[kept])
        gram[kept] += share * (gram[freed] - gram[kept])
        gram[:, kept] += share * (gram[:, freed] - gram[:, kept])
        counts[kept] += counts[freed]
        counts[freed] = 0
