"""Weighing a filter's channels by how reliable each is, as in CSR-DCF."""

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.numerics.fourier import Spectrum, Transform
from aerotrack.numerics.jit import kernel
from aerotrack.numerics.simd import LANES, load, maximum, minimum, store
from aerotrack.numerics.spectra import Response, correlate, correlate_channels, grid_of

_LEAST_CLARITY = 0.5  # CSR-DCF's floor, which spares a channel that also responds to a similar object nearby.
_EPSILON = 1e-20  # Keeps a flat response from dividing by zero.


class ChannelWeights:
    """The weights of the `used` channels sum to 1, and start equal."""

    def __init__(self, like: Spectrum, used: int) -> None:
        self._transform = Transform(grid_of(like), like.shape[-1])
        self.weights = np.full(like.shape[-1], 1 / used, np.float32)

    def heights(self, sample: Spectrum, template: Spectrum) -> Floats:
        """The top of each channel's own response."""
        return _extremes(self._response_maps(sample, template))[1]

    def clarities(self, sample: Spectrum, template: Spectrum) -> Floats:
        """From 0.5 to 1: how far each channel's second peak stays below its first."""
        maps = self._response_maps(sample, template)
        extremes = _extremes(maps)
        low, high = extremes
        peak_ratios = (_second_peaks(maps, extremes) - low) / (high - low + _EPSILON)
        return np.maximum(1 - peak_ratios, _LEAST_CLARITY)

    def learn(self, scores: Floats, rate: float) -> None:
        """Move each weight towards its channel's share of the scores. Negative scores count as 0."""
        scores = np.maximum(scores, 0)
        whole = scores.sum()
        if whole > 0:
            self.weights += rate * (scores / whole - self.weights)

    def _response_maps(self, sample: Spectrum, template: Spectrum) -> Floats:
        """Each channel's own response, as (rows, columns, channels)."""
        return self._transform.inverse(correlate_channels(sample, template))


@kernel("f4[:,::1](f4[:,:,::1])")
def _extremes(maps: Floats) -> Floats:
    """A row of each channel's lowest value, and a row of its highest."""
    out = np.empty((2, maps.shape[2]), np.float32)
    for channel in range(0, maps.shape[2], LANES):
        low = load(maps, (0, 0, channel))
        high = low
        for y, x in np.ndindex(maps.shape[:2]):
            values = load(maps, (y, x, channel))
            low = minimum(low, values)
            high = maximum(high, values)
        store(out, (0, channel), low)
        store(out, (1, channel), high)
    return out


@kernel("f4[::1](f4[:,:,::1], f4[:,::1])")
def _second_peaks(maps: Floats, extremes: Floats) -> Floats:
    """The height of each channel's second highest local maximum, or its lowest value if there is none."""
    rows, columns, channels = maps.shape
    second = extremes[0].copy()
    tops = np.empty(channels, np.float32)
    for y, x in np.ndindex(rows - 2, columns - 2):  # The top-left corner of each window of 3 × 3 cells.
        for channel in range(0, channels, LANES):
            top = load(maps, (y, x, channel))
            for cell in range(1, 9):
                top = maximum(top, load(maps, (y + cell // 3, x + cell % 3, channel)))
            store(tops, (channel,), top)
        for channel in range(channels):  # Without branches, for speed.
            lesser_peak = (tops[channel] == maps[y + 1, x + 1, channel]) & (tops[channel] < extremes[1, channel])
            second[channel] = max(second[channel], tops[channel] if lesser_peak else second[channel])
    return second


@kernel("c8[:,::1](f4[:,:,:,::1], f4[:,:,:,::1], f4[::1])")
def correlate_weighted(sample: Spectrum, template: Spectrum, weights: Floats) -> Response:
    """As `correlate`, with a weight for each channel."""
    weighted = np.empty_like(sample)
    sample_rows = sample.reshape(-1, len(weights))
    weighted_rows = weighted.reshape(-1, len(weights))
    for row in range(len(sample_rows)):
        for channel in range(0, len(weights), LANES):
            store(weighted_rows, (row, channel), load(sample_rows, (row, channel)) * load(weights, (channel,)))
    return correlate(weighted, template)
