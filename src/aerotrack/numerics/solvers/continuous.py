"""C-COT's and ECO's filter: one continuous response to feature maps of several resolutions.

Samples and filters are Fourier series over the window, with a block for each map. A coarse map has only the low
frequencies.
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

_CUBIC = -0.75  # The parameter a of the cubic interpolation kernel.
_NEAR_ZERO_ANGLE = 1e-2  # In radians. It stands in for 0, where the formula of the kernel's spectrum is 0 / 0.
_CENTRE_WEIGHT = 1e-4  # The spatial weight in the middle of the target, where the filter is all but free.


class Conditioning(NamedTuple):
    """ECO's diagonal preconditioner."""

    own_channel: float
    """The share of a channel's own energy, against the mean over its block."""
    penalty: float
    """The share of the spatial penalty, against the data."""
    projection: float
    """The scale of the projection matrices' entries, against the filter's."""


def series_factors(like: Spectrum) -> Response:
    """What turns a map's DFT into the Fourier series of its cubic interpolation."""
    rows, columns = grid_of(like)
    down = _cubic_spectrum(rows)[rows // 2 :]
    across = _cubic_spectrum(columns)
    return (np.outer(down, across) / (rows * columns)).astype(np.complex64)


def _cubic_spectrum(side: int) -> Floats:
    """The Fourier transform of the cubic interpolation kernel, at the centred frequencies of one axis."""
    angles = 2 * np.pi * (np.arange(side) - side // 2) / side
    angles = np.where(angles == 0, _NEAR_ZERO_ANGLE, angles)
    cosine_terms = 24 * (1 - np.cos(angles)) + 12 * _CUBIC * (1 - np.cos(2 * angles))
    sine_terms = (12 + 16 * _CUBIC) * np.sin(angles) + 4 * _CUBIC * np.sin(2 * angles)
    return (cosine_terms - angles * sine_terms) / angles**4


def continuous_label(like: Spectrum, sigma: float) -> Response:
    """The series of a Gaussian of height 1, `sigma` of the finest cells wide."""
    rows, columns = grid_of(like)
    down = _gaussian_series(rows, sigma)[rows // 2 :]
    across = _gaussian_series(columns, sigma)
    return np.outer(down, across).astype(np.complex64)


def _gaussian_series(side: int, sigma: float) -> Floats:
    """At the centred frequencies of one axis."""
    frequencies = np.arange(side) - side // 2
    mean = math.sqrt(2 * math.pi) * sigma / side
    return mean * np.exp(-2 * (np.pi * sigma / side * frequencies) ** 2)


class ContinuousSolver:
    """Minimises the weighted misfit to the label, plus the spatial penalty.

    `like` gives the blocks' shapes, and `used` counts each one's channels. `target` and `edge` are `SpatialPenalty`'s.
    """

    def __init__(
        self, like: Blocks, used: list[int], label: Response, target: Pair, edge: float, conditioning: Conditioning
    ) -> None:
        self._label = label
        self._used = used
        self._conditioning = conditioning
        self._penalties = [SpatialPenalty(block, target, _CENTRE_WEIGHT, edge) for block in like]
        self._energies = [np.zeros_like(block[:, :, :1]) for block in like]
        self.blocks = [np.zeros_like(block) for block in like]
        """The filter."""

    def respond(self, sample: Blocks, blocks: Blocks | None = None) -> Response:
        """The filter's response to a sample, or that of other `blocks`."""
        response = np.zeros_like(self._label)
        for spectrum, block in zip(sample, blocks or self.blocks, strict=True):
            low_frequencies(response, block)[...] += correlate(spectrum, block)
        return response

    def update_energy(self, sample: Blocks, rate: float) -> None:
        """Update the running mean of the samples' energy, from which the preconditioner is made."""
        for mean, spectrum in zip(self._energies, sample, strict=True):
            energy = np.square(spectrum).sum(axis=2, keepdims=True)
            mean += rate * (energy - mean)

    def fit(self, space: SampleSpace, solver: ConjugateGradient, iterations: int) -> None:
        """Bring the filter nearer to solving the normal equations of the stored samples."""
        samples = []
        for slot in space.weights.nonzero()[0]:
            sample = [block[slot] for block in space.blocks]
            samples.append((sample, space.weights[slot]))

        def normal_operator(blocks: Blocks) -> Blocks:
            out = self._penalty_gradients(blocks)
            for sample, weight in samples:
                _add_adjoint(self.respond(sample, blocks), sample, out, weight)
            return out

        wanted = [np.zeros_like(block) for block in self.blocks]
        for sample, weight in samples:
            _add_adjoint(self._label, sample, wanted, weight)
        solver.solve(normal_operator, wanted, self._preconditioner(), self.blocks, iterations)

    def factorise(self, sample: Blocks, matrices: Blocks, ridge: float, steps: int, iterations: int) -> None:
        """Fit the filter together with the matrices that project this sample for it, by Gauss-Newton steps.

        The matrices change in place, and `ridge` weighs their squared norm. Each step takes so many `iterations`.
        """
        label_energy = 2 * np.sum(abs(self._label) ** 2)
        channels = sum(map(len, matrices))
        matrix_scale = self._conditioning.projection * (label_energy / channels + ridge)
        matrix_diagonals = [np.array(matrix_scale, np.float32)] * len(matrices)
        self.update_energy(list(map(project, sample, matrices)), rate=1)
        diagonal = [*self._preconditioner(), *matrix_diagonals]
        for _ in range(steps):
            self._gauss_newton_step(sample, matrices, ridge, diagonal, iterations)

    def _gauss_newton_step(
        self, sample: Blocks, matrices: Blocks, ridge: float, diagonal: Blocks, iterations: int
    ) -> None:
        """Solve for the filter and for a change to each matrix, with the response made linear in both.

        The unknowns are the filter's blocks and then the changes. Two leading axes make a change look like a spectrum.
        """
        count = len(sample)
        projected = list(map(project, sample, matrices))
        filter_before = [block.copy() for block in self.blocks]

        def add_adjoints(response: Response, blocks: Blocks, changes: Blocks) -> Blocks:
            _add_adjoint(response, projected, blocks, weight=1)
            for spectrum, block, change in zip(sample, filter_before, changes, strict=True):
                weighted = times(block, low_frequencies(response, block))
                weighted[1:] *= 2  # Each of these rows stands for two.
                change += moments(spectrum, weighted)
            return blocks + changes

        def normal_operator(unknown: Blocks) -> Blocks:
            blocks = unknown[:count]
            changes = unknown[count:]
            sample_change = [project(spectrum, change[0, 0]) for spectrum, change in zip(sample, changes, strict=True)]
            response = self.respond(projected, blocks) + self.respond(sample_change, filter_before)
            ridge_gradients = [ridge * change for change in changes]
            return add_adjoints(response, self._penalty_gradients(blocks), ridge_gradients)

        zero_blocks = [np.zeros_like(block) for block in filter_before]
        shrinkage = [-ridge * matrix[None, None] for matrix in matrices]
        wanted = add_adjoints(self._label, zero_blocks, shrinkage)
        changes = [np.zeros_like(matrix)[None, None] for matrix in matrices]
        ConjugateGradient().solve(normal_operator, wanted, diagonal, self.blocks + changes, iterations)
        for matrix, change in zip(matrices, changes, strict=True):
            matrix += change[0, 0]

    def _penalty_gradients(self, blocks: Blocks) -> Blocks:
        return [penalty.gradient(block) for penalty, block in zip(self._penalties, blocks, strict=True)]

    def _preconditioner(self) -> Blocks:
        """An estimate of the normal equations' diagonal, for each of the filter's blocks."""
        own_share = self._conditioning.own_channel
        penalty_share = self._conditioning.penalty
        diagonal = []
        for energy, used, penalty in zip(self._energies, self._used, self._penalties, strict=True):
            block_energy = energy.sum(axis=3, keepdims=True)
            data_term = own_share * energy + (1 - own_share) / used * block_energy
            diagonal.append((1 - penalty_share) * data_term + penalty_share * penalty.mean)
        return diagonal


def _add_adjoint(response: Response, sample: Blocks, out: Blocks, weight: float) -> None:
    """Carry a response back to the filter's blocks, by the adjoint of responding to this sample, and add it there."""
    conjugate = response.conj()
    for spectrum, block in zip(sample, out, strict=True):
        add_to(block, spectrum, low_frequencies(conjugate, block), weight)
