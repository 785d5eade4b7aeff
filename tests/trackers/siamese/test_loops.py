"""Each loop, with a network that encodes the true box in its family's published convention."""

import math

import cv2
import numpy as np
import pytest
from stand_ins import replace_siamese_networks

import aerotrack
from aerotrack.core.boxes import Box, overlap
from aerotrack.networks.weights.catalogue import CHECKPOINTS

NAMES = [each.used_by[0] for each in CHECKPOINTS if each.name != "rt-mdnet"]
RED_IN_RGB = 0
RED_IN_BGR = 2


def picture(*objects):
    """Red blocks on dark ground. Each object is a box, and the amount of green that tells it from the others."""
    image = np.zeros((360, 640, 3), np.uint8)
    image[..., 0] = np.arange(640) % 7  # So that no part is flat.
    for (x, y, w, h), green in objects:
        image[round(y) : round(y + h), round(x) : round(x + w)] = 0, green, 255
    return image


def red_blocks(red_channel, *, scored_by_size=False):
    """A detector for the stand-in networks, which also checks the order of the colours."""

    def blocks(image):
        """Rows of x, y, w, h and area."""
        _, _, statistics, _ = cv2.connectedComponentsWithStats(np.uint8(image[..., red_channel] > 140))
        return statistics[1:]

    def detect(search, template):
        middle = len(search) / 2
        expected_area = max(blocks(template)[:, cv2.CC_STAT_AREA])
        objects = []
        for x, y, w, h, area in blocks(search):
            score = 0.99
            if scored_by_size:
                score *= np.exp(-abs(np.log(area / expected_area)))
            objects.append((x + w / 2 - middle, y + h / 2 - middle, w, h, score))
        return objects

    return detect


def run(name, frames, box, **settings):
    tracker = aerotrack.create(name, **settings)
    return tracker, [tracker.init(frames[0], box), *map(tracker.update, frames[1:])]


@pytest.mark.parametrize("name", NAMES)
def test_a_moving_and_growing_target_is_followed(monkeypatch, name):
    if name in ("siamfc", "scsatt"):  # These compare scales by their scores, and keep the aspect.
        detect = red_blocks(RED_IN_RGB, scored_by_size=True)
        height_growth = 0.5
    else:
        detect = red_blocks(RED_IN_BGR)
        height_growth = 1.2
    replace_siamese_networks(monkeypatch, detect)
    boxes = [Box(100 + 9 * t, 200 - 4 * t, 60 + t, 30 + height_growth * t) for t in range(35)]
    _, results = run(name, [picture((box, 0)) for box in boxes], boxes[0])
    assert overlap([result.box for result in results], boxes).min() > 0.8
    for result, box in zip(results, boxes, strict=True):
        assert math.dist(result.box.centre, box.centre) < 3
    assert {result.state for result in results} == {"tracking"}


def test_dasiamrpn_widens_its_search_until_it_finds_the_target(monkeypatch):
    replace_siamese_networks(monkeypatch, red_blocks(RED_IN_BGR))
    first = Box(100, 100, 40, 40)
    far = Box(310, 120, 40, 40)
    frames = [picture((first, 0)), *(picture((far._replace(y=120 + 4 * step), 0)) for step in range(4))]
    tracker, results = run("dasiamrpn", frames, first)
    assert tracker._network.sides == [271, 527, 767, 271]
    assert [result.state for result in results[1:]] == ["lost", "lost", "tracking", "tracking"]
    assert overlap(results[-1].box, far._replace(y=132)) > 0.8


@pytest.mark.parametrize(("weight", "on_target"), [(0.9, True), (0, False)])
def test_dasiamrpn_rejects_a_distractor_that_it_has_seen(monkeypatch, weight, on_target):
    replace_siamese_networks(monkeypatch, red_blocks(RED_IN_BGR))
    start = Box(300, 160, 30, 30)
    swerved = Box(279, 160, 30, 30)
    frames = [picture((start._replace(y=160 + step % 2), 0), (Box(345, 160, 30, 30), 200)) for step in range(5)]
    frames.append(picture((swerved, 0), (Box(315, 160, 30, 30), 200)))
    _, results = run("dasiamrpn", frames, start, distractor_weight=weight)
    assert (overlap(results[-1].box, swerved) > 0.8) == on_target
