import math

import numpy as np
import pytest

import aerotrack
from aerotrack.core.boxes import overlap
from aerotrack.core.errors import InputError
from aerotrack.io.sources.scene import Scene
from aerotrack.pipeline.tracking import follow

TABLE_III = [
    {"aberrance": "off", "temporal": "off", "update_gate": False},
    {"temporal": "off", "update_gate": False},
    {"temporal": "off"},
    {"update_gate": False},
    {"aberrance": "fixed", "temporal": "fixed", "update_gate": False},
    {"aberrance": "fixed", "temporal": "fixed"},
    {},
]


@pytest.fixture(scope="module")
def interrupted(images):
    """Steady tracking, two frames of something else, then steady tracking again."""
    speckles = np.random.default_rng(0).integers(19, 22, (2, *images[0].shape), np.uint8) // 21
    dark = speckles * np.array([1, 0, 0], np.uint8)  # Almost black, but not flat.
    return [*images[:20], *dark, *[images[19], images[20]] * 10]


def signals(frames, box, **settings):
    tracker = aerotrack.create("dartcf", **settings)
    tracker.init(frames[0], box)
    return [tracker.update(frame).diagnostics for frame in frames[1:]]


def test_follows_the_scene_through_zoom_look_alikes_and_an_occluder():
    scene = Scene()
    boxes = [step.result.box for step in follow(scene, scene.box(0), aerotrack.create("dartcf"))]
    overlaps = overlap(boxes, [scene.box(number) for number in range(scene.length)])
    assert overlaps.min() > 0.55
    assert overlaps.mean() > 0.78


def test_the_seven_variants_of_table_iii_differ(interrupted, scene):
    runs = {tuple(row["peak"] for row in signals(interrupted, scene.box(0), **variant)) for variant in TABLE_III}
    assert len(runs) == 7


def test_weights_follow_equation_16(interrupted, scene):
    rows = signals(interrupted, scene.box(0), update_gate=False)
    for row in rows:
        calm = math.exp(-0.39 * row["variation"])
        assert row["gamma"] == pytest.approx(min(1.97, 21 * calm), abs=0.02)
        assert row["mu"] == pytest.approx(max(1.91, 1 / (calm + 0.21)), abs=0.02)
    assert min(row["gamma"] for row in rows) < 0.1
    assert 1.95 < rows[5]["gamma"] < 1.97  # Eq. 9 takes a little off the guide.


def test_the_gate_freezes_the_filter_until_calm_returns(interrupted, scene):
    rows = signals(interrupted, scene.box(0))
    learning = [row["learning"] for row in rows]
    assert learning[:19] == [1] * 19
    assert learning[19:31] == [0] * 12
    assert learning[-1] == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"learning_rat": 1}, "Did you mean learning_rate"),
        ({"learning_rate": 2}, "from 0 to 1"),
        ({"learning_rate": math.nan}, "from 0 to 1"),
        ({"iterations": 2.5}, "whole number"),
        ({"aberrance": "on"}, "dynamic or fixed or off"),
        ({"scales": 32}, "odd"),
        ({"min_resolution": 300}, "max_resolution"),
        ({"update_gate": "maybe"}, "true or false"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        aerotrack.create("dartcf", **settings)


def test_settings_may_be_text_or_numpy_numbers():
    typed = aerotrack.create("dartcf", update_gate=False, learning_rate=0.5, iterations=2, temporal="off")
    loose = aerotrack.create("DARTCF", update_gate="False", learning_rate=".5", iterations=np.int64(2), temporal="Off")
    assert loose.settings == typed.settings


def test_an_unknown_tracker_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean dartcf"):
        aerotrack.create("dartc")
