import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.ndimage import map_coordinates

from aerotrack.imaging.features.colour_names import TERMS, colour_cells, colour_table, term_probabilities
from aerotrack.imaging.features.hog import NOISE_FLOOR, fhog, patch_shape
from aerotrack.imaging.picture import Picture
from aerotrack.imaging.pyramid import Pyramid
from aerotrack.imaging.resampling import resampled
from testbed import naive


@given(st.integers(1, 6), st.integers(1, 6), st.sampled_from([1, 3, 256]))
def test_fhog_equals_its_naive_twin(rows, columns, levels):
    patches = np.random.default_rng(levels).integers(0, levels, (2, *patch_shape((rows, columns)), 3), np.uint8)
    out = np.full((2, rows, columns, 48), np.nan, np.float32)
    fhog(patches, out)
    for patch, found in zip(patches, out, strict=True):
        expected = naive.fhog(patch, lambda energy: min(NOISE_FLOOR, 4 * energy.mean()) + 1e-4)
        assert_allclose(found[..., :32], expected, atol=1e-5)


def test_colour_cells_are_means_of_table_rows_and_grey(rng):
    patch, out = rng.integers(0, 256, (14, 22, 3), np.uint8), np.zeros((3, 5, 48), np.float32)
    colour_cells(patch, out)
    inner = patch[1:-1, 1:-1].astype(int)
    pixels = colour_table()[inner // 8 @ [1024, 32, 1]]
    pixels[..., 10] = inner @ [0.114, 0.587, 0.299] / 255 - 0.5
    assert_allclose(out[..., 32:], pixels.reshape(3, 4, 5, 4, 16).mean(axis=(1, 3)), atol=1e-5)


def test_colours_get_their_everyday_names():
    bgr = {"red": (0, 0, 0.9), "blue": (0.9, 0.2, 0), "green": (0.1, 0.6, 0.1), "yellow": (0, 0.95, 1)}
    bgr |= {"black": (0, 0, 0), "white": (1, 1, 1), "grey": (0.5, 0.5, 0.5), "orange": (0, 0.5, 1)}
    shares = term_probabilities(np.array(list(bgr.values())))
    assert [TERMS[best] for best in shares.argmax(axis=1)] == list(bgr)
    assert np.isfinite(colour_table()).all()


@given(st.floats(-20, 120), st.floats(-20, 100), st.floats(4, 200), st.floats(4, 60))
def test_patch_equals_bilinear_sampling_with_a_replicated_border(x, y, width, height):
    image = cv2.blur(np.random.default_rng(0).integers(0, 256, (80, 100, 3), np.uint8), (3, 3))
    expected = naive.resample(image, (x, y), (width, height), (17, 22))
    assert_allclose(Picture(image).patch((x, y), (width, height), (17, 22)), expected, atol=2.5)


@given(
    st.tuples(st.integers(1, 9), st.integers(1, 9), st.sampled_from([1, 3, 4])),
    st.sampled_from([np.uint8, np.uint16]),
    st.tuples(st.floats(-12, 12), st.floats(-12, 12), st.floats(0.05, 6), st.floats(0.05, 6)),
    st.sampled_from([None, (9, 200, 77, 130)]),
)
def test_resampling_equals_scipy_at_any_depth_and_border(shape, kind, placed, fill):
    whole = np.random.default_rng(0).integers(0, np.iinfo(kind).max, (12, 12, shape[2]), kind, endpoint=True)
    image = whole[1 : 1 + shape[0], 2 : 2 + shape[1]]
    image.flags.writeable = False
    points = np.meshgrid(placed[1] + placed[3] * np.arange(5), placed[0] + placed[2] * np.arange(7), indexing="ij")
    (found,) = resampled(image, np.array([placed]), (5, 7), fill)
    for c in range(shape[2]):
        border = {"mode": "grid-constant", "cval": fill[c]} if fill else {"mode": "nearest"}
        assert_allclose(found[..., c], map_coordinates(image[..., c], points, float, 1, **border), atol=0.52)


def test_smoothing_averages_detail_that_would_alias():
    stripes = np.tile(np.array([0, 0, 255, 255], np.uint8), (64, 16))
    assert np.ptp(Picture(stripes).patch((31, 31), (32, 32), (8, 8), smoothing=2)) <= 1


@pytest.mark.parametrize("step", [(1.03, 1.03), (1.05, 1 / 1.05)])
def test_pyramid_levels_equal_direct_patches(rng, step):
    image = cv2.resize(rng.integers(0, 256, (12, 12, 3), np.uint8), (200, 200), interpolation=cv2.INTER_CUBIC)
    factors = np.power(step, np.arange(-8, 9)[:, None])
    levels = Pyramid(factors, (18, 26)).sample(Picture(image), (90.3, 101.6), (50, 36))
    for level, size in zip(levels, factors * (50, 36), strict=True):
        assert abs(level - naive.resample(image, (90.3, 101.6), size, (18, 26))).mean() < 0.7
