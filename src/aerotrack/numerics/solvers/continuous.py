"""C-COT's and ECO's filter: one continuous response to feature maps of several resolutions.

Samples and filters are Fourier series over the window. A coarse map has only the low frequencies.
"""

import math
from typing import NamedTuple

import numpy as np

from aerotrack.core.arrays import Floats, Pair
from aerotrack.numerics.fourier import Spectrum
from aerotrack.numerics.projection import moments, project
from aerotrack.numerics.solvers.conjugate import Blocks, ConjugateGradient
from aerotrack.numerics.solvers.sample_space import SampleSpace
from aerotrack.numerics.solvers.spatial_penalty import SpatialPenalty
from aerotrack.numerics.spectra import Response, add_to, correlate, grid_of, low_frequencies, times

_CUBIC = -0.75
_CENTRE_WEIGHT = 1e-4


class Conditioning(NamedTuple):
    """ECO's diagonal preconditioner."""

    own_channel: float
    """The share of a channel's own energy, against the mean over its block."""
    penalty: float
    """The share of the spatial penalty, against the data."""
    projection: float


def series_factors(like: Spectrum) -> Response:
    """What turns a map's DFT into the Fourier series of its cubic interpolation."""
    rows, columns = grid_of(like)
    down, across = (_cubic_spectrum(2 * np.pi * (np.arange(side) - side // 2) / side) for side in (rows, columns))
    return (np.outer(down[rows // 2 :], across) / (rows * columns)).astype(np.complex64)


def _cubic_spectrum(angles: Floats) -> Floats:
    w, a = np.where(angles == 0, 1e-2, angles), _CUBIC
    even = 24 * (1 - np.cos(w)) + 12 * a * (1 - np.cos(2 * w))
    return (even - w * ((12 + 16 * a) * np.sin(w) + 4 * a * np.sin(2 * w))) / w**4


class ContinuousSolver:
    """Minimises the weighted misfit to the label, plus the spatial penalty. `used` counts each block's channels."""

    def __init__(
        self, like: Blocks, used: list[int], label: Response, target: Pair, edge: float, conditioning: Conditioning
    ) -> None:
        self._label, self._used, self._conditioning = label, used, conditioning
        self._penalties = [SpatialPenalty(block, target, _CENTRE_WEIGHT, edge) for block in like]
        self._energies = [np.zeros_like(block[:, :, :1]) for block in like]
        self.blocks = [np.zeros_like(block) for block in like]

    def respond(self, sample: Blocks, blocks: Blocks | None = None) -> Response:
        response = np.zeros_like(self._label)
        for spectrum, block in zip(sample, blocks or self.blocks, strict=True):
            low_frequencies(response, block)[...] += correlate(spectrum, block)
        return response

    def note_energy(self, sample: Blocks, rate: float) -> None:
        for mean, spectrum in zip(self._energies, sample, strict=True):
            mean += rate * (np.square(spectrum).sum(axis=2, keepdims=True) - mean)

    def fit(self, space: SampleSpace, solver: ConjugateGradient, iterations: int) -> None:
        samples = [
            ([block[slot] for block in space.blocks], space.weights[slot]) for slot in space.weights.nonzero()[0]
        ]

        def normal(blocks: Blocks) -> Blocks:
            out = self._penalised(blocks)
            for sample, weight in samples:
                _spread(self.respond(sample, blocks), sample, out, weight)
            return out

        wanted = [np.zeros_like(block) for block in self.blocks]
        for sample, weight in samples:
            _spread(self._label, sample, wanted, weight)
        solver.solve(normal, wanted, self._diagonal(), self.blocks, iterations)

    def factorise(self, sample: Blocks, matrices: Blocks, ridge: float, steps: int, iterations: int) -> None:
        """Fit the filter together with the matrices that project this sample for it, by Gauss-Newton steps."""
        scale = self._conditioning.projection * (2 * np.sum(abs(self._label) ** 2) / sum(map(len, matrices)) + ridge)
        self.note_energy(list(map(project, sample, matrices)), 1)
        diagonal = [*self._diagonal(), *[np.array(scale, np.float32)] * len(matrices)]
        for _ in range(steps):
            self._linearised_step(sample, matrices, ridge, diagonal, iterations)

    def _linearised_step(
        self, sample: Blocks, matrices: Blocks, ridge: float, diagonal: Blocks, iterations: int
    ) -> None:
        count, projected = len(sample), list(map(project, sample, matrices))
        before = [block.copy() for block in self.blocks]

        def adjoint(response: Response, filters: Blocks, changes: Blocks) -> Blocks:
            _spread(response, projected, filters, 1)
            for spectrum, block, change in zip(sample, before, changes, strict=True):
                pull = times(block, low_frequencies(response, block))
                pull[1:] *= 2  # Each of these rows stands for two.
                change += moments(spectrum, pull)
            return filters + changes

        def normal(unknown: Blocks) -> Blocks:
            blocks, changes = unknown[:count], unknown[count:]
            moved = [project(spectrum, change[0, 0]) for spectrum, change in zip(sample, changes, strict=True)]
            response = self.respond(projected, blocks) + self.respond(moved, before)
            return adjoint(response, self._penalised(blocks), [ridge * change for change in changes])

        wanted = adjoint(self._label, list(map(np.zeros_like, before)), [-ridge * m[None, None] for m in matrices])
        changes = [np.zeros_like(matrix)[None, None] for matrix in matrices]
        ConjugateGradient().solve(normal, wanted, diagonal, self.blocks + changes, iterations)
        for matrix, change in zip(matrices, changes, strict=True):
            matrix += change[0, 0]

    def _penalised(self, blocks: Blocks) -> Blocks:
        return [penalty.gradient(block) for penalty, block in zip(self._penalties, blocks, strict=True)]

    def _diagonal(self) -> Blocks:
        own, share, _ = self._conditioning
        return [
            (1 - share) * (own * each + (1 - own) / used * each.sum(axis=3, keepdims=True)) + share * penalty.mean
            for each, used, penalty in zip(self._energies, self._used, self._penalties, strict=True)
        ]


def continuous_label(like: Spectrum, sigma: float) -> Response:
    """The series of a Gaussian of height 1, `sigma` of the finest cells wide."""
    rows, columns = grid_of(like)
    down, across = (
        math.sqrt(2 * math.pi) * sigma / side * np.exp(-2 * (np.pi * sigma / side * (np.arange(side) - side // 2)) ** 2)
        for side in (rows, columns)
    )
    return np.outer(down[rows // 2 :], across).astype(np.complex64)


def _spread(response: Response, sample: Blocks, out: Blocks, weight: float) -> None:
    """The adjoint of responding to this sample."""
    conjugate = response.conj()
    for spectrum, block in zip(sample, out, strict=True):
        add_to(block, spectrum, low_frequencies(conjugate, block), weight)
