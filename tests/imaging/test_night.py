"""Dark video is brightened for trackers and for people. Other video, and training images, are left as they are."""

from itertools import islice

import cv2
import numpy as np
import pytest

import aerotrack
from aerotrack.core.boxes import Box, overlap
from aerotrack.imaging.night import brightened, darkness_of, gain_for
from aerotrack.imaging.picture import Picture
from aerotrack.io.sources.opening import open_source
from aerotrack.pipeline.tracking import follow
from testbed.night import darkened

BOX = Box(100, 100, 30, 30)


def patch_of(image, exposed):
    picture = Picture(image)
    if exposed:
        picture.expose_for(BOX)
    return picture.patch(BOX.centre, (90, 90), (64, 64))


def test_daylight_is_left_as_it_is(images):
    assert brightened(images[0]) is images[0]
    assert np.array_equal(patch_of(images[0], exposed=True), patch_of(images[0], exposed=False))


def test_a_black_frame_is_shown_black():
    image = np.full((240, 320, 3), (8, 9, 8), np.uint8)
    assert brightened(image) is image


def test_a_lit_target_on_a_dark_ground_is_left_as_it_is(rng):
    image = rng.integers(0, 12, (240, 320), np.uint8)
    image[100:130, 100:130] = rng.integers(80, 255, (30, 30))
    assert np.array_equal(patch_of(image, exposed=True), patch_of(image, exposed=False))


@pytest.mark.parametrize("shape", [(360, 640), (360, 640, 3), (360, 640, 4)])
def test_the_noise_is_measured(rng, shape):
    image = np.round(rng.normal(15, 3, shape)).astype(np.uint8)
    assert darkness_of(image).noise == pytest.approx(3, rel=0.15)
    assert patch_of(image, exposed=True).mean() > 100


def test_the_gain_has_no_step_as_the_light_fails():
    gains = np.array([gain_for(level) for level in np.arange(255, 0, -0.25)])
    assert gains[0] == 1
    assert np.all((gains[1:] >= gains[:-1]) & (gains[1:] < 1.03 * gains[:-1]))


@pytest.mark.parametrize("name", ["lightfc-lt", "dartcf-lt"])
def test_a_real_clip_is_tracked_in_the_dark(shared, usable, name):
    folder = shared / "clips/aerial/car16_2"
    truth = np.loadtxt(folder / "groundtruth.txt", delimiter=",")[:100]
    frames = map(darkened, islice(open_source(folder / "video.mp4"), len(truth)))
    boxes = [step.result.box for step in follow(frames, truth[0], aerotrack.create(usable(name)))]
    assert overlap(boxes, truth).mean() > 0.75


def test_a_render_can_be_seen_and_training_images_stay_dark(command, scene, tmp_path):
    (tmp_path / "night").mkdir()
    for frame in map(darkened, islice(scene, 3)):
        cv2.imwrite(str(tmp_path / f"night/{frame.number}.png"), frame.image)
    outputs = "--render", "seen.mp4", "--format", "yolo", "--images", "-o", "set"
    assert command("track", "night", "--box", scene.box(0), "--tracker", "kcf", *outputs).returncode == 0
    assert next(iter(open_source(tmp_path / "seen.mp4"))).image.mean() > 60
    assert cv2.imread(str(next((tmp_path / "set").rglob("*.jpg")))).mean() < 15
