"""The other filters' solvers, against dense solutions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import minimize

from aerotrack.numerics.fourier import Transform
from aerotrack.numerics.peak import response_from, response_map
from aerotrack.numerics.projection import dot_products, principal_axes, project
from aerotrack.numerics.sliding import slide
from aerotrack.numerics.solvers.channels import ChannelWeights
from aerotrack.numerics.solvers.conjugate import ConjugateGradient
from aerotrack.numerics.solvers.continuous import Conditioning, ContinuousSolver, continuous_label, series_factors
from aerotrack.numerics.solvers.covariance import Covariance
from aerotrack.numerics.solvers.kernel_filter import KernelSolver
from aerotrack.numerics.solvers.masked_filter import MaskedSolver
from aerotrack.numerics.solvers.sample_space import SampleSpace
from aerotrack.numerics.solvers.spatial_penalty import SpatialPenalty
from aerotrack.numerics.spectra import gaussian_label, inner
from aerotrack.trackers.meem.svm import PrototypeSvm, solve_dual
from testbed import naive

GRID = (5, 7)
LABEL = gaussian_label(GRID, 0.8)
odd_sides = st.integers(1, 20).map(lambda half: 2 * half + 1)


def planes(signal):
    return naive.as_planes(naive.dft(signal))


def shifts(signal):
    """A row for each place of the target."""
    return np.array([np.roll(signal, (2 - y, 3 - x), (0, 1)).ravel() for y, x in np.ndindex(GRID)])


@given(odd_sides, odd_sides)
def test_a_map_and_its_response_convert_both_ways(rows, columns):
    cells = np.random.default_rng(0).normal(size=(rows, columns)).astype(np.float32)
    assert_allclose(response_from(cells), naive.dft(np.fft.fftshift(cells)), atol=1e-3)
    assert_allclose(response_map(response_from(cells)), cells, atol=1e-4)


def test_a_transform_with_its_own_period(rng):
    signal = rng.normal(size=(8, 6, 16)).astype(np.float32)
    found = Transform((7, 5), 16, (8, 6), period=(8, 6)).forward(signal)
    assert_allclose(naive.as_complex(found), naive.dft(signal)[:4, 1:], atol=1e-4)


@given(st.integers(1, 40), st.integers(1, 40), st.integers(1, 40))
def test_dot_products(first, second, length):
    a, b = (np.random.default_rng(count).normal(size=(count, length)).astype(np.float32) for count in (first, second))
    assert_allclose(dot_products(a, b), a @ b.T, atol=1e-4)


def test_principal_axes_keep_a_low_rank_signal_whole(rng):
    values = (rng.normal(size=(*GRID, 3)) @ rng.normal(size=(3, 32))).astype(np.float32)
    axes = principal_axes(values, 3)
    assert_allclose(project(values, axes) @ axes.T, values, atol=1e-4)


def test_the_kernel_filter_is_kernel_ridge_regression(rng):
    train, test = rng.normal(size=(2, *GRID, 16)) * 0.3

    def kernel(first, second):
        return np.exp(-((shifts(first)[:, None] - shifts(second)) ** 2).sum(axis=2) / (0.25 * train.size))

    duals = np.linalg.solve(kernel(train, train) + 0.1 * np.eye(35), naive.idft(LABEL).ravel())
    found = KernelSolver(planes(train), 16, LABEL, 0.5, 0.1).respond(planes(test))
    assert_allclose(naive.idft(found).ravel(), kernel(test, train) @ duals, atol=1e-4)


def test_the_masked_solver_converges_to_each_channels_optimum(rng):
    signal, mask = rng.normal(size=(*GRID, 16)), (rng.random(GRID) < 0.4).astype(np.float32)
    taps = naive.idft(
        naive.as_complex(MaskedSolver(planes(signal), LABEL, 0.5, [20.0] * 400).solve(planes(signal), mask))
    )
    assert_allclose(taps[mask == 0], 0, atol=1e-6)
    for channel in range(16):
        rows = shifts(signal[..., channel])[:, mask.ravel() > 0]
        best = np.linalg.solve(rows.T @ rows + 0.5 * np.eye(rows.shape[1]), rows.T @ naive.idft(LABEL).ravel())
        assert_allclose(taps[mask > 0, channel], best, atol=1e-4)


def test_the_covariance_is_a_running_mean_of_outer_products(rng):
    first, second, probe = rng.normal(size=(3, *GRID, 32))
    covariance, out = Covariance(planes(first)), np.zeros_like(planes(first))
    covariance.learn(planes(first), 1)
    covariance.learn(planes(second), 0.25)
    covariance.add_product(planes(probe), out)
    a, b, f = map(naive.dft, (first, second, probe))
    expected = sum(weight * x * (x.conj() * f).sum(axis=2, keepdims=True) for weight, x in [(0.75, a), (0.25, b)])
    assert_allclose(naive.as_complex(out), expected, atol=0.02)
    assert_allclose(covariance.diagonal()[:, :, 0], 0.75 * abs(a) ** 2 + 0.25 * abs(b) ** 2, rtol=1e-3)


def test_the_continuous_filter_reaches_the_dense_optimum(rng):
    signals, like = rng.normal(size=(2, *GRID, 16)) * 0.01, planes(np.zeros((*GRID, 16)))
    space = SampleSpace([planes(signals[0])], 5, 0.3, True)
    space.add([planes(signals[1])])
    solver = ContinuousSolver([like], [16], LABEL, (0.4, 0.4), 0.05, Conditioning(0.75, 0.25, 40))
    solver.update_energy([planes(signals[0])], 1)
    solver.fit(space, ConjugateGradient(), 300)
    penalty = np.diag(np.repeat(SpatialPenalty(like, (0.4, 0.4), 1e-4, 0.05).squares.ravel(), 16))
    terms = list(zip((0.7, 0.3), map(shifts, signals), strict=True))
    left = penalty + sum(weight * rows.T @ rows for weight, rows in terms)
    best = np.linalg.solve(left, sum(weight * rows.T @ naive.idft(LABEL).ravel() for weight, rows in terms))
    assert_allclose(naive.idft(naive.as_complex(solver.blocks[0])).ravel(), best, atol=0.02 * abs(best).max())


def test_maps_of_two_resolutions_give_the_same_series():
    def series(side):
        wave = np.cos(2 * np.pi * (np.arange(side) - side // 2) / side + 0.7)
        spectrum = planes(np.broadcast_to(wave[:, None, None], (side, side, 16)))
        return (naive.as_complex(spectrum)[..., 0] * series_factors(spectrum))[1, side // 2]

    assert series(15) == pytest.approx(series(45), rel=0.02)
    assert naive.idft(continuous_label(planes(np.zeros((21, 21, 16))), 2)).max() * 21**2 == pytest.approx(1, rel=1e-3)


@pytest.mark.parametrize("merging", [True, False])
def test_only_a_mixture_keeps_an_old_distinct_sample(rng, merging):
    first, rare, usual = (planes(signal) for signal in rng.normal(size=(3, *GRID, 16)))
    space = SampleSpace([first], 6, 0.02, merging)
    for sample in [rare] * 2 + [usual + planes(rng.normal(size=(*GRID, 16)) * 0.05) for _ in range(20)]:
        space.add([sample])
    kept = space.blocks[0][space.weights > 0]
    assert (len(kept), space.weights.sum()) == (6, pytest.approx(1))
    assert any(inner(each - rare, each - rare) < 1 for each in kept) == merging


def test_channel_heights_and_clarities():
    impulse, maps = np.zeros((2, 9, 9, 16))
    impulse[4, 4], maps[4, 4], maps[1, 2, :2] = 1, np.arange(1, 17), (0.2, 1.8)
    maps[..., 2:] += np.hanning(9)[:, None, None] * np.hanning(9)[:, None]
    channels = ChannelWeights(planes(maps), 16)
    assert_allclose(channels.heights(planes(maps), planes(impulse)), maps[4, 4], atol=1e-4)
    assert_allclose(channels.clarities(planes(maps), planes(impulse))[:3], [0.8, 0.5, 1], atol=1e-3)


def test_the_svm_reaches_the_dual_optimum(rng):
    labels = np.repeat([1.0, -1.0], 12)
    rows, bounds = rng.normal(size=(24, 4)) + labels[:, None] / 2, rng.uniform(0.5, 2, 24)

    def cost(duals):
        return duals @ rows @ rows.T @ duals / 2 - duals @ labels

    limits = np.sort([0 * labels, labels * bounds], axis=0).T
    best = minimize(cost, np.zeros(24), bounds=limits, constraints={"type": "eq", "fun": np.sum})
    assert cost(solve_dual(rows @ rows.T, labels, bounds)[0]) == pytest.approx(best.fun, rel=1e-3)


def test_prototypes_stay_within_budget_and_remember(rng):
    labels, svm = np.repeat([1.0, -1.0], 20), PrototypeSvm.untrained(64)
    centres = rng.normal(size=(6, 64))
    batches = [(rng.normal(size=(40, 64)) * 0.3 + labels[:, None] * centre).astype(np.float32) for centre in centres]
    for batch in batches:
        svm = svm.trained(batch, labels, np.ones(40), 100, 25)
        assert len(svm.prototypes) <= 25
    assert np.mean(np.sign(batches[0] @ svm.weights + svm.bias) == labels) > 0.95


def test_a_sliding_template(rng):
    codes, template = rng.normal(size=(9, 8, 16)).astype(np.float32), rng.normal(size=(3, 4, 16)).astype(np.float32)
    expected = [[np.sum(codes[y : y + 3, x : x + 4] * template) for x in range(5)] for y in range(7)]
    assert_allclose(slide(codes, template), expected, atol=1e-4)
