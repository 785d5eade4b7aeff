"""Detections as users' detectors give them: on some frames only, of fast targets, with classes, and in floods."""

import numpy as np
import pytest
import supervision

import aerotrack
from aerotrack.adapters.supervision import to_detections

BLANK = np.zeros((720, 1280), np.uint8)
SIDE = 8


def linked(frames):
    scanner = aerotrack.Scanner(camera_motion=False)
    return [scanner.update(BLANK, rows, 1 / 30) for rows in frames]


@pytest.mark.parametrize("every", [1, 2, 3, 5, 10])
@pytest.mark.parametrize("speed", [0, 2, 5, 10, 15])
def test_a_small_box_gives_one_track_at_any_speed_and_cadence(rng, every, speed):
    places = 20 + speed * np.arange(80)
    frames = [[(x + rng.normal(0, 0.3), 300, SIDE, SIDE)] if n % every == 0 else [] for n, x in enumerate(places)]
    steps = linked(frames)[2 * every :]
    assert [[target.id for target in targets] for targets in steps] == [[1]] * len(steps)
    errors = [targets[0].result.box.x for targets in steps] - places[2 * every :]
    assert abs(errors).mean() < SIDE / 2
    assert [targets[0].result.state == "tracking" for targets in steps] == [n % every == 0 for n in range(len(steps))]


def test_fast_targets_on_several_courses_keep_their_ids_among_still_ones(rng):
    starts = np.array([(20, 100), (1200, 130), (600, 20), (30, 690), *rng.uniform((0, 0), (1280, 720), (20, 2))])
    velocities = np.array([(10, 0), (-14, 1), (0, 9), (12, -8), *np.zeros((20, 2))])
    steps = linked([[(*place, SIDE, SIDE) for place in starts + n * velocities] for n in range(50)])
    assert {len(targets) for targets in steps[3:]} == {24}
    assert max(target.id for target in steps[-1]) == 24


def test_clutter_gives_no_fast_tracks(rng):
    frames = [[(*place, SIDE, SIDE) for place in rng.uniform((0, 0), (1280, 720), (20, 2))] for _ in range(150)]
    assert len({target.id for targets in linked(frames) for target in targets}) <= 2


def test_a_target_that_goes_is_lost_though_the_detector_rests():
    steps = linked([[(50, 50, 20, 20)] if n % 3 == 0 and n < 30 else [] for n in range(60)])
    assert [target.result.state for targets in steps[27:] for target in targets] == [
        "tracking",
        *["uncertain"] * 11,
        "lost",
    ]


def test_a_fast_spot_is_followed_by_our_own_detector(rng):
    scanner = aerotrack.Scanner("rlcm", camera_motion=False)
    ids = []
    for number in range(20):
        image = rng.normal(60, 1.5, (120, 400)).astype(np.uint8)
        image[58:62, 30 + 16 * number : 34 + 16 * number] = 160
        ids.append([target.id for target in scanner.update(image, elapsed=1 / 30)])
    assert ids[2:] == [[1]] * 18


def classed(rows, **classes):
    return supervision.Detections(np.array(rows, float).reshape(-1, 4), confidence=np.full(len(rows), 0.9), **classes)


def test_a_class_is_the_one_seen_most_and_keeps_its_number(video):
    def detections(number):
        name, class_id = ("car", 2) if number in (0, 20) else ("truck", 7)
        names = {"class_name": np.array([name, "person"])}
        found = classed([(10, 10, 40, 30), (200, 10, 210, 40)], class_id=np.array([class_id, 0]), data=names)
        return found if number < 22 else found[1:]

    steps = list(aerotrack.scan(video, detections=map(detections, range(30)), camera_motion=False))
    shown = [to_detections(step) for step in steps[2:]]
    pairs = {pair for each in shown for pair in zip(each.data["class_name"], each.class_id.tolist(), strict=True)}
    assert pairs == {("truck", 7), ("person", 0)}


@pytest.mark.parametrize("given", ["class_id", "class_name"])
def test_numbers_alone_or_names_alone_do_not_change_when_a_class_leaves(video, given):
    classes = {"class_id": np.array([5, 3])} if given == "class_id" else {"data": {"class_name": np.array(["a", "b"])}}
    both = classed([(10, 10, 40, 30), (200, 10, 210, 40)], **classes)
    steps = aerotrack.scan(video, detections=[both] * 10 + [both[1:]] * 20, camera_motion=False)
    numbers = [to_detections(step).class_id.tolist() for step in steps]
    assert (numbers[5], numbers[-1]) == (([5, 3], [3]) if given == "class_id" else ([0, 1], [1]))


def test_too_many_detections_are_told_of_once(caplog):
    rows = [(12 * (n % 100), 12 * (n // 100), 5, 5) for n in range(5001)]
    scanner = aerotrack.Scanner(camera_motion=False, particles=20)
    for _ in range(2):
        scanner.update(BLANK, rows)
    assert caplog.text.count("more than 5000 detections") == 1
