import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from aerotrack.numerics.fourier import Transform, empty_spectrum
from aerotrack.numerics.peak import find_peak, response_map
from aerotrack.numerics.solvers.ridge import RidgeSolver
from aerotrack.numerics.spectra import blend, correlate, gaussian_label, recentring
from testbed import naive

odd = st.integers(0, 12).map(lambda n: 2 * n + 1)


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


@given(odd, odd, st.sampled_from([16, 48]), st.booleans())
def test_forward_equals_the_dft(rows, columns, channels, taper):
    signal, grid = noise(rows, columns, channels), (rows, columns)
    window = np.outer(np.hanning(rows), np.hanning(columns))[..., None] if taper else 1
    spectrum = Transform(grid, channels, taper=taper).forward(signal, empty_spectrum(grid, channels))
    assert_allclose(naive.as_complex(spectrum), naive.dft(signal * window), atol=1e-4)


@given(odd, odd, st.data())
def test_pruned_transform_equals_the_dft_and_inverts(rows, columns, data):
    grid = rows, columns
    extent = tuple(data.draw(st.integers(1, side)) for side in grid)
    signal, transform = noise(*extent, 16), Transform(grid, 16, extent)
    spectrum = transform.forward(signal, empty_spectrum(grid, 16))
    assert_allclose(naive.as_complex(spectrum), naive.dft(signal, grid), atol=1e-4)
    assert_allclose(transform.inverse(spectrum, np.empty_like(signal)), signal, atol=1e-5)


def test_pruned_inverse_crops():
    signal = noise(11, 13, 16)
    taps = Transform((11, 13), 16, (3, 5)).inverse(naive.as_planes(naive.dft(signal)), noise(3, 5, 16))
    assert_allclose(taps, signal[4:7, 4:9], atol=1e-5)


def test_transform_refuses_arrays_of_another_size():
    with pytest.raises(ValueError, match="not from"):
        Transform((5, 5), 16).forward(noise(7, 5, 16), empty_spectrum((5, 5), 16))


def test_correlation_equals_sliding_dot_products():
    sample, template = noise(7, 9, 32), noise(7, 9, 32, seed=1)
    found = response_map(correlate(*(naive.as_planes(naive.dft(x)) for x in (sample, template))))
    expected = [[(np.roll(sample, (-y, -x), (0, 1)) * template).sum() for x in range(9)] for y in range(7)]
    assert_allclose(found, expected, atol=1e-3)


def test_blend_mixes_in_the_recentred_sample():
    old, new = noise(7, 9, 16), noise(7, 9, 16, seed=1)
    model, sample = (naive.as_planes(naive.dft(x)) for x in (old, new))
    blend(model, sample, recentring(gaussian_label((7, 9), 1), (2, -1)), 0.25)
    assert_allclose(naive.idft(naive.as_complex(model)), 0.75 * old + 0.25 * np.roll(new, (1, -2), (0, 1)), atol=1e-5)


@given(st.floats(-12, 12), st.floats(-9, 9), st.floats(0.6, 3))
def test_peak_is_found_between_cells(x, y, sigma):
    label = gaussian_label((25, 37), sigma)
    assert find_peak(label * recentring(label, (-x, -y))).offset == pytest.approx((x, y), abs=2e-3)


def test_height_and_apce_follow_equation_14():
    cells = noise(21, 19)
    peak = find_peak(np.ascontiguousarray(naive.dft(cells), np.complex64))
    assert peak.height == pytest.approx(cells.max(), rel=1e-4)
    assert peak.apce == pytest.approx(np.ptp(cells) ** 2 / np.mean((cells - cells.min()) ** 2), rel=1e-4)


def test_a_flat_response_peaks_at_the_origin():
    peak = find_peak(np.zeros((5, 9), np.complex64))
    assert (peak.offset, peak.apce) == ((0, 0), 0)


def test_ridge_filter_equals_dense_regression_on_all_shifts():
    train, test, label = noise(9, 1, 16), noise(9, 1, 16, seed=1), gaussian_label((9, 1), 1.0)
    seen, unseen = (np.array([np.roll(x, -shift, 0).ravel() for shift in range(9)]) for x in (train, test))
    taps = np.linalg.solve(seen.T @ seen + 30 * np.eye(144), seen.T @ response_map(label)[:, 0])
    ridge = RidgeSolver(naive.as_planes(naive.dft(train)), label, 30)
    assert_allclose(response_map(ridge.respond(naive.as_planes(naive.dft(test))))[:, 0], unseen @ taps, atol=1e-5)
