import subprocess
import sys

import numpy as np
import pytest

import aerotrack
from aerotrack.core.boxes import overlap


@pytest.fixture
def tracker(usable):
    return aerotrack.create(usable("sam2"), resolution=128, search_budget=4)


def test_results_carry_a_mask_of_the_car_and_memory_is_bounded(tracker, images, scene):
    tracker.init(images[0], scene.box(0))
    results = [tracker.update(image) for image in images[1:16]]
    assert min(overlap(result.box, scene.box(number)) for number, result in enumerate(results, 1)) > 0.6
    assert {result.state for result in results} == {"tracking"}
    mask = results[-1].mask.in_frame(images[15].shape)
    blue, green, red = np.median(images[15][mask], axis=0)
    assert red > 2 * max(blue, green)
    assert 0.6 < mask.sum() / np.prod(scene.box(15).size) < 1.1
    assert len(tracker._target_tracker._inner._local_tracker._recent) == 8


def test_black_frames_are_lost_and_a_correction_is_followed(tracker, images, scene):
    tracker.init(images[0], scene.box(0))
    assert [tracker.update(np.zeros_like(images[0])).state for _ in range(3)] == ["lost"] * 3
    tracker.correct(images[20], scene.box(20))
    assert overlap(tracker.update(images[21]).box, scene.box(21)) > 0.6


@pytest.mark.parametrize("box", [(300, 200, 2, 2), (0, 0, 640, 360), (-15, -12, 60, 50)])
def test_odd_boxes_on_deep_grey_frames_give_finite_results(tracker, images, box):
    frame = images[0][..., 1].astype(np.uint16) + 7000
    tracker.init(frame, box)
    result = tracker.update(frame)
    assert np.isfinite([*result.box, result.confidence]).all()
    assert result.mask is None or result.mask.in_frame(frame.shape).shape == frame.shape


def test_other_trackers_never_import_pytorch(usable):
    code = f"import aerotrack, sys; aerotrack.create({usable('nanotrack-lt')!r}); print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
