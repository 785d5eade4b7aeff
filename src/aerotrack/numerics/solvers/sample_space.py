"""A weighted store of training samples, each of which is a list of spectra."""

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.numerics.fourier import Spectrum
from aerotrack.numerics.jit import kernel
from aerotrack.numerics.spectra import inner


class SampleSpace:
    """When it is full, C-COT's drops the lightest sample. With `merging`, it is ECO's mixture: the closest two join."""

    def __init__(self, first: list[Spectrum], slots: int, rate: float, merging: bool) -> None:
        self._rate, self._merging = rate, merging
        # One slot more than is kept, for the newcomer.
        self.blocks = [np.zeros((slots + 1, *spectrum.shape), np.float32) for spectrum in first]
        self.weights = np.zeros(slots + 1)
        self._gram = np.zeros((slots + 1, slots + 1))
        self.add(first)

    def add(self, sample: list[Spectrum]) -> None:
        slot = int(self.weights.argmin())
        self.weights *= 1 - self._rate
        self.weights[slot] = self._rate
        for block, spectrum in zip(self.blocks, sample, strict=True):
            block[slot] = spectrum
        if self._merging:
            self._gram[slot] = self._gram[:, slot] = sum(_products(b, slot, self.weights) for b in self.blocks)
        if self.weights.all():
            self._free_a_slot(slot)
        self.weights /= self.weights.sum()

    def _free_a_slot(self, newest: int) -> None:
        slots = np.arange(len(self.weights))
        lightest = np.where(slots == newest, np.inf, self.weights).argmin()
        if not self._merging or self.weights[lightest] < self._rate * (1 - self._rate) ** (2 * len(slots) - 2):
            self.weights[lightest] = 0
            return
        distances = self._gram.diagonal() + self._gram.diagonal()[:, None] - 2 * self._gram
        distances[slots, slots] = np.inf
        kept, freed = np.unravel_index(distances.argmin(), distances.shape)
        share = float(self.weights[freed] / (self.weights[kept] + self.weights[freed]))
        tables: list[Floats] = [*self.blocks, self._gram, self._gram.T]
        for rows in tables:
            rows[kept] += share * (rows[freed] - rows[kept])
        self.weights[kept], self.weights[freed] = self.weights[kept] + self.weights[freed], 0


@kernel("f8[::1](f4[:,:,:,:,::1], intp, f8[::1])")
def _products(block: Floats, slot: int, weights: Floats) -> Floats:
    return np.array([inner(block[other], block[slot]) if weights[other] else 0.0 for other in range(len(block))])
