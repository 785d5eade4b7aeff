import numpy as np
import pytest
from numpy.testing import assert_allclose

from aerotrack.numerics.solvers.admm import AdmmSolver, Regularisers, SupportConstraint, penalty_schedule
from aerotrack.numerics.spectra import gaussian_label
from testbed import naive

GRID, SUPPORT, CHANNELS, RIDGE = (7, 9), (3, 3), 16, 0.5
CELLS = 63
INSIDE = np.pad(np.ones((*SUPPORT, CHANNELS), bool), [(2, 2), (3, 3), (0, 0)])
LABEL = gaussian_label(GRID, 0.8)
MODEL = np.random.default_rng(2).normal(size=(*GRID, CHANNELS)) * 0.5
EARLIER = np.random.default_rng(3).normal(size=(*GRID, CHANNELS)) * 0.01
RESPONSE = np.random.default_rng(1).normal(size=GRID) * 0.1


def solve(penalties, weights, retune=None):
    solver = AdmmSolver(GRID, CHANNELS, LABEL, SupportConstraint(GRID, SUPPORT, CHANNELS, RIDGE), penalties)
    solver.spectrum[:] = naive.as_planes(naive.dft(EARLIER))
    response = np.ascontiguousarray(naive.dft(RESPONSE), np.complex64)
    solver.solve(naive.as_planes(naive.dft(MODEL)), weights, response, retune)
    return naive.as_complex(solver.spectrum)


def dense_step(constrained, multiplier, penalty, weights):
    """Eq. 7 as a linear system for each frequency."""
    gamma, mu = weights
    model, earlier, response = (naive.dft(x) for x in (MODEL, EARLIER, RESPONSE))
    out = np.empty_like(model)
    for at in np.ndindex(LABEL.shape):
        x = model[at]
        left = (1 + gamma) * np.outer(x, x.conj()) + CELLS * (penalty + mu) * np.eye(CHANNELS)
        prior = penalty * constrained[at] - multiplier[at] + mu * earlier[at]
        out[at] = np.linalg.solve(left, x * np.conj(LABEL[at] + gamma * response[at]) + CELLS * prior)
    return out


@pytest.mark.parametrize("iterations", [1, 2, 3])
@pytest.mark.parametrize("weights", [Regularisers(), Regularisers(1.97, 1.91)])
def test_each_iteration_equals_dense_solves(iterations, weights):
    penalties = penalty_schedule(iterations, 1, 10, 1e4)
    constrained = multiplier = np.zeros((*LABEL.shape, CHANNELS), complex)
    for penalty in penalties:
        fitted = dense_step(constrained, multiplier, penalty, weights)
        constrained = naive.dft(INSIDE * naive.idft(multiplier + penalty * fitted) / (RIDGE / CELLS + penalty))
        multiplier = multiplier + penalty * (fitted - constrained)
    assert_allclose(solve(penalties, weights), fitted, atol=1e-6)


@pytest.mark.parametrize("weights", [Regularisers(), Regularisers(1.97, 0.3)])
def test_convergence_to_the_constrained_optimum(weights):
    gamma, mu = weights
    shifts = np.array([np.roll(MODEL, (3 - y, 4 - x), (0, 1))[INSIDE] for y, x in np.ndindex(GRID)])
    left = (1 + gamma) * shifts.T @ shifts + (RIDGE + CELLS * mu) * np.eye(INSIDE.sum())
    right = shifts.T @ (naive.idft(LABEL) + gamma * RESPONSE).ravel() + CELLS * mu * EARLIER[INSIDE]
    found = naive.idft(solve([0.2] * 1500, weights))
    assert_allclose(found[INSIDE], np.linalg.solve(left, right), atol=2e-5)
    assert_allclose(found[~INSIDE], 0, atol=2e-5)


def test_retuning_gets_spatial_norms_and_its_weights_are_used():
    seen, weights = [], Regularisers(1.97, 1.91)
    retuned = solve([1, 10], weights, lambda norms: seen.append(norms) or Regularisers(0.5, 9))
    first = solve([1], weights)
    response = naive.idft((naive.dft(MODEL) * first.conj()).sum(axis=2))
    expected = np.sum((RESPONSE - response) ** 2), np.sum((naive.idft(first) - EARLIER) ** 2)
    assert seen == [pytest.approx(expected, rel=1e-4)]
    assert not np.allclose(retuned, solve([1, 10], weights), atol=1e-4)


def test_the_penalty_grows_to_its_limit():
    assert penalty_schedule(4, 1, 10, 500) == [1, 10, 100, 500]
