"""Weighing a filter's channels by how reliable each is, as in CSR-DCF."""

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.numerics.fourier import Spectrum, Transform
from aerotrack.numerics.jit import kernel
from aerotrack.numerics.simd import LANES, load, maximum, minimum, store
from aerotrack.numerics.spectra import Response, correlate, correlate_channels, grid_of


class ChannelWeights:
    """The weights of the `used` channels sum to 1, and start equal."""

    def __init__(self, like: Spectrum, used: int) -> None:
        self._transform = Transform(grid_of(like), like.shape[-1])
        self.weights = np.full(like.shape[-1], 1 / used, np.float32)

    def heights(self, sample: Spectrum, template: Spectrum) -> Floats:
        """The top of each channel's own response."""
        return _extremes(self._maps(sample, template))[1]

    def clarities(self, sample: Spectrum, template: Spectrum) -> Floats:
        """From 0.5 to 1: how far each channel's second peak stays below its first."""
        maps = self._maps(sample, template)
        low, high = extremes = _extremes(maps)
        return np.maximum(1 - (_second_peaks(maps, extremes) - low) / (high - low + 1e-20), 0.5)

    def learn(self, scores: Floats, rate: float) -> None:
        scores = np.maximum(scores, 0)
        if (whole := scores.sum()) > 0:
            self.weights += rate * (scores / whole - self.weights)

    def _maps(self, sample: Spectrum, template: Spectrum) -> Floats:
        return self._transform.inverse(correlate_channels(sample, template))


@kernel("f4[:,::1](f4[:,:,::1])")
def _extremes(maps: Floats) -> Floats:
    out = np.empty((2, maps.shape[2]), np.float32)
    for c in range(0, maps.shape[2], LANES):
        low = high = load(maps, (0, 0, c))
        for y, x in np.ndindex(maps.shape[:2]):
            low, high = minimum(low, load(maps, (y, x, c))), maximum(high, load(maps, (y, x, c)))
        store(out, (0, c), low)
        store(out, (1, c), high)
    return out


@kernel("f4[::1](f4[:,:,::1], f4[:,::1])")
def _second_peaks(maps: Floats, extremes: Floats) -> Floats:
    rows, columns, channels = maps.shape
    second, tops = extremes[0].copy(), np.empty(channels, np.float32)
    for y, x in np.ndindex(rows - 2, columns - 2):
        for c in range(0, channels, LANES):
            top = load(maps, (y, x, c))
            for near in range(1, 9):
                top = maximum(top, load(maps, (y + near // 3, x + near % 3, c)))
            store(tops, (c,), top)
        for c in range(channels):
            summit = (tops[c] == maps[y + 1, x + 1, c]) & (tops[c] < extremes[1, c])
            second[c] = max(second[c], tops[c] if summit else second[c])
    return second


@kernel("c8[:,::1](f4[:,:,:,::1], f4[:,:,:,::1], f4[::1])")
def correlate_weighted(sample: Spectrum, template: Spectrum, weights: Floats) -> Response:
    """As `correlate`, with a weight for each channel."""
    weighted = np.empty_like(sample)
    source, out = sample.reshape(-1, len(weights)), weighted.reshape(-1, len(weights))
    for row in range(len(source)):
        for c in range(0, len(weights), LANES):
            store(out, (row, c), load(source, (row, c)) * load(weights, (c,)))
    return correlate(weighted, template)
