import cv2
import numpy as np
import pytest

import aerotrack
from aerotrack.core.boxes import Box, overlap
from aerotrack.core.frames import Frame
from aerotrack.evaluation.starts import jittered
from aerotrack.io.sources.opening import open_source
from aerotrack.io.sources.scene import Scene
from aerotrack.pipeline.tracking import follow
from testbed import edits


@pytest.fixture(params=["dartcf-lt", "nanotrack-lt", "lightfc-lt"])
def name(request, usable):
    return usable(request.param)


def run(tracker, images, box, elapsed):
    return [tracker.init(images[0], box), *(tracker.update(image, elapsed) for image in images[1:])]


def sprite(seed):
    return cv2.resize(np.random.default_rng(seed).integers(0, 256, (4, 4, 3), np.uint8), (36, 36), interpolation=0)


def test_a_hidden_car_is_flagged_and_regained(name):
    scene = Scene(length=190, occluder_width=2.5)
    results = [step.result for step in follow(scene, scene.box(0), aerotrack.create(name))]
    assert np.mean([result.state == "lost" for n, result in enumerate(results) if scene.hidden(n)]) > 0.8
    assert overlap(results[-1].box, scene.box(189)) > 0.5
    assert results[-1].state == "tracking"


def test_a_target_that_returns_on_the_other_side_is_preferred_to_a_look_alike(name, rng):
    ground = cv2.resize(rng.integers(90, 130, (30, 80, 3), np.uint8), (840, 360), interpolation=cv2.INTER_CUBIC)
    ground[280:316, 300:336] = cv2.addWeighted(sprite(1), 0.7, sprite(51), 0.3, 0)  # Too far off to be a rival.
    lefts, images = [*range(500, 790, 10), *[790] * 15, *range(40, 300, 6)], []
    for left in lefts:
        image = ground.copy()
        image[140:176, left : left + 36] = sprite(1)
        images.append(image[:, 100:740])
    results = run(aerotrack.create(name), images, (400, 140, 36, 36), 0.1)
    assert {result.state for result in results[28:46]} == {"lost"}
    assert overlap(results[-1].box, (lefts[-1] - 100, 140, 36, 36)) > 0.5
    assert results[-1].state == "tracking"


@pytest.mark.parametrize("edit", edits.EDITS)
def test_an_edited_real_clip_ends_on_the_target(name, shared, edit):
    # The brown truck under a brown occluder is a known failure, which benchmarks/edited_clips.py counts.
    shots = edits.edited(shared / "clips/aerial" / ("car16_2" if edit == "occluder" else "truck4_2"), edit)
    frames = [Frame(number, shot.time, shot.image) for number, shot in enumerate(shots)]
    results = [step.result for step in follow(frames, shots[0].box, aerotrack.create(name))]
    flagged = [result.state == "lost" for result, shot in zip(results, shots, strict=True) if np.isnan(shot.box[0])]
    assert sum(flagged) >= 0.85 * len(flagged)
    assert overlap(results[-1].box, shots[-1].box) > 0.4


@pytest.mark.parametrize("clip", ["car14", "group2_1"])
def test_the_papers_failure_cases_are_regained_from_most_starts(shared, clip):
    folder = shared / "clips/aerial" / clip
    frames, truth = list(open_source(folder / "video.mp4")), np.loadtxt(folder / "groundtruth.txt", delimiter=",")
    regained = 0
    for start in (1, 2, 3):
        steps = list(follow(frames, jittered(Box(*truth[0]), clip, start), aerotrack.create("nanotrack-lt")))
        regained += overlap([step.result.box for step in steps[-50:]], truth[-50:]).mean() > 0.4
    assert regained >= 2


@pytest.mark.parametrize("budget", [1, 4, 6])
def test_a_frame_never_takes_more_views_than_its_budget(name, images, scene, budget, rng):
    tracker, looks, results = aerotrack.create(name, search_budget=budget), [], []
    tracker.init(images[0], scene.box(0))
    core = tracker._target_tracker._inner._local_tracker
    look = core.propose
    core.propose = lambda *arguments: looks.append(len(results)) or look(*arguments)
    for _ in range(60):
        results.append(tracker.update(np.roll(images[0], rng.integers(100, 300), axis=1)))
        assert max(results[-1].box.size) < 4 * scene.box(0).w
    assert min(budget, 3) <= np.bincount(looks).max() <= budget


def test_a_correction_keeps_what_was_learnt(name, images, scene):
    """The corrected box shows bare ground, so only the earlier memory can know the car."""
    tracker = aerotrack.create(name)
    run(tracker, images[:20], scene.box(0), 0.1)
    tracker.correct(np.full_like(images[0], 100), (60, 60, *scene.box(20).size))
    results = [tracker.update(images[20], 0.1) for _ in range(40)]
    assert overlap(results[-1].box, scene.box(20)) > 0.5


def test_the_frame_rate_is_followed(name, images, scene):
    """The same frames, said to be further apart, are coasted over for longer: the velocity has died sooner."""
    black, travel = np.zeros_like(images[0]), []
    for elapsed in (1 / 30, 1.0):
        tracker = aerotrack.create(name, camera_motion=False)
        results = run(
            tracker, [np.roll(images[0], 4 * n, axis=1) for n in range(15)] + [black] * 15, scene.box(0), elapsed
        )
        travel.append(results[-1].box.centre[0] - results[14].box.centre[0])
    assert travel[0] > 35 > 15 > travel[1]


def test_a_setting_that_the_layer_replaces_is_refused():
    assert aerotrack.create("bacf", scaling="none").settings.scaling == "none"
    with pytest.raises(aerotrack.AerotrackError, match="no setting 'scaling'"):
        aerotrack.create("bacf-lt", scaling="none")
