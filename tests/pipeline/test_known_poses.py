"""The camera's motion can be passed in with the frames, where the pixels cannot show it."""

import numpy as np
import pytest
from footage import textured

import aerotrack
from aerotrack.core.boxes import overlap
from aerotrack.core.frames import Frame
from aerotrack.core.similarity import Similarity
from aerotrack.imaging.camera import camera_motion_from
from aerotrack.imaging.picture import Picture
from aerotrack.mot.detected import DetectedTargets
from aerotrack.pipeline.loop import run
from aerotrack.pipeline.tracking import follow

SIDE = 24
SHIFTS = np.random.default_rng(0).integers(-110, 110, (20, 2))
BOXES = [(300 + x, 170 + y, SIDE, SIDE) for x, y in SHIFTS.tolist()]


def shaken_over_calm_water(with_poses):
    """A moored boat, and nothing else to measure the camera by."""
    for number, (x, y, _, _) in enumerate(BOXES):
        image = np.full((360, 640, 3), 90, np.uint8)
        image[y : y + SIDE, x : x + SIDE] = textured(SIDE, SIDE)
        pose = Similarity(1, complex(*SHIFTS[number])) if with_poses else None
        yield Frame(number, number / 30, image, pose=pose)


@pytest.mark.parametrize("with_poses", [True, False])
def test_a_tracker_rides_out_shake_only_with_poses(with_poses):
    tracker = aerotrack.create("dartcf-lt", search_budget=1)
    boxes = [step.result.box for step in follow(shaken_over_calm_water(with_poses), BOXES[0], tracker)]
    assert (overlap(boxes, BOXES).min() > 0.5) == with_poses


@pytest.mark.parametrize("with_poses", [True, False])
def test_detections_are_linked_through_shake_only_with_poses(with_poses):
    tracker = DetectedTargets(aerotrack.Scanner(), lambda frame: [BOXES[frame.number]])
    ids = [[target.id for target in step.visible] for step in run(shaken_over_calm_water(with_poses), tracker)]
    assert (ids[2:] == [[1]] * 18) == with_poses


def test_the_motion_between_any_two_poses_carries_a_point_of_the_ground():
    first, second = Similarity(1.2 + 0.3j, 5 - 9j), Similarity(0.8 - 0.1j, 40 + 2j)
    image = np.zeros((9, 9), np.uint8)
    camera = camera_motion_from(Picture(image, pose=first))
    assert camera.measure(Picture(image)) == Similarity()
    assert camera.measure(Picture(image, pose=second)).move(first.move(7 + 3j)) == pytest.approx(second.move(7 + 3j))
