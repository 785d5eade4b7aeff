"""Each loop, with a network that encodes the true box in its family's published convention."""

import cv2
import numpy as np
import pytest
from stand_ins import replace_siamese_networks

import aerotrack
from aerotrack.core.boxes import Box, overlap
from aerotrack.networks.weights.catalogue import CHECKPOINTS

NAMES = [each.used_by[0] for each in CHECKPOINTS if each.name != "rt-mdnet"]


def picture(*objects):
    image = np.zeros((360, 640, 3), np.uint8)
    image[..., 0] = np.arange(640) % 7  # So that no part is flat.
    for (x, y, w, h), green in objects:
        image[round(y) : round(y + h), round(x) : round(x + w)] = 0, green, 255
    return image


def red_blocks(red):
    """A detector that also checks the order of the colours."""

    def detect(search, template):
        def blocks(image):
            return cv2.connectedComponentsWithStats(np.uint8(image[..., red] > 140))[2][1:]

        middle, expected = len(search) / 2, max(blocks(template)[:, 4])
        return [
            (
                x + w / 2 - middle,
                y + h / 2 - middle,
                w,
                h,
                0.99 * (np.exp(-abs(np.log(area / expected))) if red == 0 else 1),
            )
            for x, y, w, h, area in blocks(search)
        ]

    return detect


def run(name, frames, box, **settings):
    tracker = aerotrack.create(name, **settings)
    return tracker, [tracker.init(frames[0], box), *map(tracker.update, frames[1:])]


@pytest.mark.parametrize("name", NAMES)
def test_a_moving_and_growing_target_is_followed(monkeypatch, name):
    keeps_aspect = name in ("siamfc", "scsatt")
    replace_siamese_networks(monkeypatch, red_blocks(0 if keeps_aspect else 2))
    boxes = [Box(100 + 9 * t, 200 - 4 * t, 60 + t, 30 + t * (0.5 if keeps_aspect else 1.2)) for t in range(35)]
    _, results = run(name, [picture((box, 0)) for box in boxes], boxes[0])
    assert overlap([result.box for result in results], boxes).min() > 0.8
    assert max(np.hypot(*np.subtract(r.box.centre, box.centre)) for r, box in zip(results, boxes, strict=True)) < 3
    assert {result.state for result in results} == {"tracking"}


def test_dasiamrpn_widens_its_search_until_it_finds_the_target(monkeypatch):
    replace_siamese_networks(monkeypatch, red_blocks(2))
    first, far = Box(100, 100, 40, 40), Box(310, 120, 40, 40)
    frames = [picture((first, 0)), *(picture((far._replace(y=120 + 4 * step), 0)) for step in range(4))]
    tracker, results = run("dasiamrpn", frames, first)
    assert tracker._network.sides == [271, 527, 767, 271]
    assert [result.state for result in results[1:]] == ["lost", "lost", "tracking", "tracking"]
    assert overlap(results[-1].box, far._replace(y=132)) > 0.8


@pytest.mark.parametrize(("weight", "on_target"), [(0.9, True), (0, False)])
def test_dasiamrpn_rejects_a_distractor_that_it_has_seen(monkeypatch, weight, on_target):
    replace_siamese_networks(monkeypatch, red_blocks(2))
    start, swerved = Box(300, 160, 30, 30), Box(279, 160, 30, 30)
    frames = [picture((start._replace(y=160 + step % 2), 0), (Box(345, 160, 30, 30), 200)) for step in range(5)]
    frames.append(picture((swerved, 0), (Box(315, 160, 30, 30), 200)))
    _, results = run("dasiamrpn", frames, start, distractor_weight=weight)
    assert (overlap(results[-1].box, swerved) > 0.8) == on_target
