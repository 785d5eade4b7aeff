import cv2
import numpy as np
import pytest
from footage import textured
from hypothesis import given
from hypothesis import strategies as st

import aerotrack
from aerotrack.core.errors import InputError
from aerotrack.core.frames import Frame
from aerotrack.detectors.registry import DETECTORS
from aerotrack.detectors.rlcm import rlcm
from aerotrack.imaging.blur import measured_blur
from aerotrack.pipeline.deblurring import deblurred
from testbed import naive
from testbed.thermal import track_figures


@given(st.integers(14, 70), st.integers(14, 70), st.sampled_from([(np.uint8, 2), (np.uint8, 256), (np.uint16, 65536)]))
def test_rlcm_equals_the_equations(rows, columns, kind):
    grey = np.random.default_rng(rows).integers(0, kind[1], (rows, columns)).astype(kind[0])
    np.testing.assert_allclose(rlcm(grey, 3), naive.rlcm(grey, 3), atol=kind[1] * 1e-5)


def sky(step, contrast, random):
    """A slope, a horizon, noise, and a spot at (60 + 2·step, 50)."""
    y, x = np.mgrid[:160, :240] + 0.5
    spot = contrast * np.exp(-((x - 60 - 2 * step) ** 2 + (y - 50) ** 2) / 10)
    return 90 + x / 10 + 70 * (y > 120) + spot + random.normal(0, 1, y.shape)


@pytest.mark.parametrize("contrast", [25, -25])
@pytest.mark.parametrize("store", [np.uint8, lambda values: np.uint16(7000 + 3 * values)], ids=["8 bit", "16 bit"])
def test_a_dim_spot_gets_one_track(rng, contrast, store):
    scanner = aerotrack.Scanner()
    steps = [scanner.update(store(sky(step, contrast, rng))) for step in range(20)]
    assert scanner.detector == "rlcm"
    assert [[target.id for target in step] for step in steps] == [[], [], *[[1]] * 18]
    assert steps[-1][0].result.box.centre == pytest.approx((98, 50), abs=1.5)


def test_a_mask_hides_a_spot_and_must_fit(rng):
    mask = np.zeros((160, 240, 3), np.uint8)
    mask[30:70, :130] = 255
    scanner = aerotrack.Scanner("rlcm", mask)
    assert not any(scanner.update(np.uint8(sky(step, 40, rng))) for step in range(8))
    with pytest.raises(InputError, match=r"100x100.*240x160"):
        scanner.update(np.zeros((100, 100), np.uint8))


@pytest.mark.parametrize("pan", [0, 3.3])
def test_a_faint_mover_is_found_under_a_moving_camera(rng, pan):
    ground, scanner = cv2.GaussianBlur(textured(640, 300) // 3 + 80, (0, 0), 2), aerotrack.Scanner("motion")
    for step in range(45):
        world = ground.astype(np.float32)
        world[140:148, 200 + 2 * step : 212 + 2 * step] += 25
        frame = cv2.warpAffine(world, np.array([[1, 0, -pan * step], [0, 1, 0]], float), (400, 300))
        targets = scanner.update(np.uint8(frame + rng.normal(0, 1.5, frame.shape)))
    assert [target.id for target in targets] == [1]
    assert targets[0].result.box.centre == pytest.approx((294 - 44 * pan, 144), abs=3)


@pytest.mark.parametrize("detector", DETECTORS)
@given(
    st.integers(1, 60), st.integers(1, 60), st.sampled_from([(), (1,), (3,), (4,)]), st.sampled_from([1, 256, 65536])
)
def test_any_frames_give_finite_tracks(detector, rows, columns, channels, top):
    scanner = aerotrack.Scanner(detector, confirmations=1)
    for frame in np.random.default_rng(0).integers(
        0, top, (6, rows, columns, *channels), np.uint16 if top > 256 else np.uint8
    ):
        assert all(np.isfinite(target.result.box).all() for target in scanner.update(frame))


def test_the_drone_is_held_past_a_tower(shared):
    share, changes, others = track_figures(shared / "clips/thermal/antiuav18/video.avi")
    assert share >= 0.85
    assert max(changes, others) <= 3


def test_blur_is_undone_and_a_sharp_frame_is_left_alone(shared):
    from aerotrack.io.sources.opening import open_source

    whole = next(iter(open_source(shared / "clips/aerial/building5/video.mp4"))).image
    views = [whole[100:600, 100 + 20 * step : 900 + 20 * step] for step in range(3)]
    smeared = cv2.blur(views[2], (11, 1))
    assert abs(measured_blur(cv2.cvtColor(smeared, cv2.COLOR_BGR2GRAY), -20 + 0j)) == pytest.approx(11, abs=0.6)
    _, sharp, restored = deblurred(Frame(n, n, image) for n, image in enumerate([*views[:2], smeared]))
    assert sharp.image is views[1]
    assert cv2.PSNR(restored.image, views[2]) > cv2.PSNR(smeared, views[2]) + 1.5


def test_a_mostly_grey_colour_view_is_not_taken_for_thermal():
    tinted = np.dstack([textured(240, 160)[..., 0] // 2] * 3) + np.uint8([0, 3, 6])
    verge = tinted.copy()
    verge[:24, :, 1] += 30
    for frame, detector in (tinted, "rlcm"), (verge, "motion"):
        scanner = aerotrack.Scanner()
        scanner.update(frame)
        assert scanner.detector == detector
