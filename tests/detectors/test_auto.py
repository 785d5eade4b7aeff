"""The detector is chosen from frames that show something, and thermal video is known in any palette."""

import logging
from itertools import islice

import cv2
import numpy as np
import pytest
from footage import textured

import aerotrack
from aerotrack.imaging.palettes import is_false_colour
from aerotrack.io.sources.opening import open_source

BODIES = [(40 + 55 * n, 50 + 30 * n) for n in range(5)]


def through(*colours):
    """A camera's own palette, from its colours in BGR."""
    places = np.linspace(0, 255, len(colours))
    return np.stack([np.interp(range(256), places, channel) for channel in np.transpose(colours)], 1).astype(np.uint8)


PALETTES = {
    name: cv2.applyColorMap(np.arange(256, dtype=np.uint8), getattr(cv2, f"COLORMAP_{name.upper()}")).reshape(256, 3)
    for name in ("inferno", "hot", "jet", "turbo", "viridis")
}
PALETTES["iron"] = through((10, 0, 0), (140, 0, 60), (145, 10, 190), (10, 90, 235), (0, 185, 254), (245, 255, 255))
PALETTES["grey"] = through((0, 0, 0), (255, 255, 255))


def hot_bodies(rng, palette, count):
    """Five that stand still on mild ground, compressed as a camera would."""
    ground = 50 + cv2.resize(rng.uniform(0, 70, (4, 5)), (320, 240), interpolation=cv2.INTER_CUBIC)
    for place in BODIES:
        cv2.circle(ground, place, 3, 230, cv2.FILLED)
    for _ in range(count):
        grey = np.clip(ground + rng.normal(0, 1, ground.shape), 0, 255).astype(np.uint8)
        yield cv2.imdecode(cv2.imencode(".jpg", PALETTES[palette][grey])[1], cv2.IMREAD_COLOR)


def faded_in(images, level):
    for number, image in enumerate(images):
        share = np.clip((number - 2) / 15, 0, 1)
        yield (share * image + (1 - share) * level).astype(np.uint8)


def scanned(images):
    scanner = aerotrack.Scanner()
    steps = [scanner.update(image, elapsed=1 / 30) for image in images]
    return scanner.detector, steps


@pytest.mark.parametrize("fade", [False, True])
@pytest.mark.parametrize("palette", PALETTES)
def test_hot_bodies_are_found_in_any_palette(rng, palette, fade):
    images = hot_bodies(rng, palette, 35 if fade else 5)
    detector, steps = scanned(faded_in(images, 0) if fade else images)
    assert detector == "rlcm"
    np.testing.assert_allclose(sorted(target.result.box.centre for target in steps[-1]), BODIES, atol=3)


@pytest.mark.parametrize("level", [0, 16, 255])
def test_colour_that_fades_in_is_scanned_for_motion_and_that_is_said_once(images, level, caplog):
    caplog.set_level(logging.INFO, "aerotrack")
    detector, steps = scanned(faded_in(images, level))
    assert detector == "motion"
    assert not any(steps[:17])
    assert [record.message for record in caplog.records] == ["auto chose motion, since the video is in colour."]


def test_a_title_does_not_decide(images):
    title = cv2.putText(np.zeros_like(images[0]), "Flight 7", (200, 180), cv2.FONT_HERSHEY_SIMPLEX, 1, (255,) * 3, 2)
    assert scanned([title] * 10 + images[:12])[0] == "motion"


def test_the_command_names_its_choice_first(command, video):
    assert "auto chose motion" in command("scan", video, "--end", 3).stderr.partition("frames in")[0]


def test_no_real_colour_clip_passes_for_a_palette(shared):
    videos = [*shared.glob("clips/aerial/*/video.mp4"), *shared.glob("clips/unlabelled/*.mp4")]
    images = [frame.image for video in videos for frame in islice(open_source(video), 1)]
    assert len(images) == 24
    assert not any(map(is_false_colour, [*images, textured(640, 360)]))


@pytest.mark.parametrize("palette", ["inferno", "jet", "iron"])
def test_real_thermal_stills_are_known_in_a_palette(shared, palette):
    stills = sorted(shared.glob("detection/hit-uav/**/*.jpg"))[::150]
    coloured = (PALETTES[palette][cv2.imread(path, cv2.IMREAD_GRAYSCALE)] for path in stills)
    assert np.mean([is_false_colour(cv2.imdecode(cv2.imencode(".jpg", each)[1], 1)) for each in coloured]) > 0.9
