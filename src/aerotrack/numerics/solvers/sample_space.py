"""A weighted store of training samples, each of which is a list of spectra."""

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.numerics.fourier import Spectrum
from aerotrack.numerics.jit import kernel
from aerotrack.numerics.spectra import inner


class SampleSpace:
    """Keeps so many `slots` of samples. A new one gets the weight `rate`, and the others fade by as much.

    When it is full, it drops the lightest sample, as in C-COT. With `merging`, it is ECO's mixture, and the closest
    two join.
    """

    def __init__(self, first: list[Spectrum], slots: int, rate: float, merging: bool) -> None:
        self._rate = rate
        self._merging = merging
        # A sample that has faded for twice as many frames as there are slots is not worth merging.
        self._negligible_weight = rate * (1 - rate) ** (2 * slots)
        capacity = slots + 1  # One more than is kept, for the newcomer.
        self.blocks = [np.zeros((capacity, *spectrum.shape), np.float32) for spectrum in first]
        """For each feature map, its spectrum in every slot."""
        self.weights = np.zeros(capacity)
        """They sum to 1. A free slot has 0."""
        self._gram = np.zeros((capacity, capacity))
        self.add(first)

    def add(self, sample: list[Spectrum]) -> None:
        """Store a sample in a free slot, and leave a slot free for the next."""
        slot = int(self.weights.argmin())
        self.weights *= 1 - self._rate
        self.weights[slot] = self._rate
        for block, spectrum in zip(self.blocks, sample, strict=True):
            block[slot] = spectrum
        if self._merging:
            products = sum(_inner_products(block, slot, self.weights) for block in self.blocks)
            self._gram[slot] = products
            self._gram[:, slot] = products
        if self.weights.all():
            self._free_a_slot(slot)
        self.weights /= self.weights.sum()

    def _free_a_slot(self, newest: int) -> None:
        slots = np.arange(len(self.weights))
        lightest = np.where(slots == newest, np.inf, self.weights).argmin()
        if not self._merging or self.weights[lightest] < self._negligible_weight:
            self.weights[lightest] = 0
        else:
            self._merge_closest()

    def _merge_closest(self) -> None:
        """Replace the two closest samples by their weighted mean."""
        squared_norms = self._gram.diagonal()
        squared_distances = squared_norms + squared_norms[:, None] - 2 * self._gram
        np.fill_diagonal(squared_distances, np.inf)
        kept, freed = np.unravel_index(squared_distances.argmin(), squared_distances.shape)
        joint_weight = self.weights[kept] + self.weights[freed]
        share = float(self.weights[freed] / joint_weight)
        # Inner products are linear, so the Gram matrix's rows and columns mix as the samples do.
        tables: list[Floats] = [*self.blocks, self._gram, self._gram.T]
        for rows in tables:
            rows[kept] += share * (rows[freed] - rows[kept])
        self.weights[kept] = joint_weight
        self.weights[freed] = 0


@kernel("f8[::1](f4[:,:,:,:,::1], intp, f8[::1])")
def _inner_products(block: Floats, slot: int, weights: Floats) -> Floats:
    """Of one slot's spectrum with every slot's. Free slots get 0."""
    products = np.zeros(len(block))
    for other in range(len(block)):
        if weights[other]:
            products[other] = inner(block[other], block[slot])
    return products
