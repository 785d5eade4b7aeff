"""Scenes in which appearance says nothing, so that only place and speed can tell which car is the target."""

import pytest

import aerotrack
from aerotrack.core.boxes import overlap
from aerotrack.core.marks import Mark
from aerotrack.mot.marked import MarkedTargets
from aerotrack.pipeline.loop import run
from testbed.twins import Road, box_of, car, drive

CAR = car()


@pytest.fixture(params=["dartcf-lt", "nanotrack-lt", "lightfc-lt"])
def name(request, usable):
    return usable(request.param)


def tracked(name, frames, *boxes):
    marks = [Mark(0, key, box) for key, box in enumerate(boxes)]
    return list(run(frames, MarkedTargets(lambda: aerotrack.create(name), marks)))


@pytest.mark.parametrize("pace", [0, 1])
def test_a_twin_that_was_in_view_is_never_the_target(name, pace):
    path = drive((120, 160), (-5, 0), 34) + [(-90, 160)] * 60 + drive((640, 200), (-5, 0), 70)
    twin_path = drive((260, 70), (pace, 0), len(path))
    steps = tracked(name, Road().frames((CAR, twin_path), (CAR, path)), box_of(CAR, path[0]))
    assert {step.result.state for step in steps[38:94]} == {"lost"}
    assert overlap(steps[-1].result.box, box_of(CAR, path[-1])) > 0.7
    assert steps[-1].result.state == "tracking"


@pytest.mark.parametrize(("speed", "offset"), [(3, 6), (4, 14)])
def test_twins_that_pass_head_on_keep_their_ids(name, speed, offset):
    paths = drive((160, 160), (speed, 0), 300 // speed), drive((460, 160 + offset), (-speed, 0), 300 // speed)
    frames = Road(seed=1).frames((CAR, paths[0]), (CAR[:, ::-1], paths[1]))
    last = tracked(name, frames, *(box_of(CAR, path[0]) for path in paths))[-1]
    for target, path in zip(last.targets, paths, strict=True):
        assert overlap(target.result.box, box_of(CAR, path[-1])) > 0.7


@pytest.mark.parametrize("speed", [2, 4])
def test_the_guess_behind_an_occluder_keeps_the_speed_and_size_from_before_it(name, speed):
    path = drive((140, 160), (speed, 0), 200 // speed + 1)
    result = tracked(name, Road(bar=(260, 390)).frames((CAR, path)), box_of(CAR, path[0]))[-1].result
    assert result.state == "lost"
    assert result.box.centre == pytest.approx(box_of(CAR, path[-1]).centre, abs=10)
    assert result.box.size == pytest.approx((48, 24), rel=0.15)
