"""The tracks of look-alikes: on their own, and under a tracker that would otherwise swap to one."""

from typing import NamedTuple

import cv2
import numpy as np
import pytest

import aerotrack
from aerotrack.core.boxes import Box, overlap
from aerotrack.core.similarity import Similarity
from aerotrack.trackers.longterm.lookalikes.distractors import Distractors

SPAN = 40
FRAME_SECONDS = 0.1
STILL = Similarity()
TARGET = Box(100, 100, 20, 20)
LOOK_ALIKE = Box(100, 140, 20, 20)


class View(NamedTuple):
    boxes: np.ndarray
    scores: np.ndarray


def show(distractors, others, *, target=TARGET, camera=STILL, may_start=True, score=0.9):
    """One frame, whose candidates are the target, unless it is None, and the others."""
    boxes = others if target is None else [target, *others]
    view = View(np.array(boxes, float), np.full(len(boxes), score))
    distractors.predict(camera, FRAME_SECONDS)
    distractors.observe(view, target, SPAN, may_start)


def watched(others, frames=5, **options):
    """New distractors, after so many frames that are all alike."""
    distractors = Distractors()
    for _ in range(frames):
        show(distractors, others, **options)
    return distractors


def claim(distractors, box):
    return distractors.claims(np.array([complex(*box.centre)]), SPAN)[0]


def moved(box, across):
    return box._replace(x=box.x + across)


def test_a_look_alike_claims_its_own_place_and_no_other():
    distractors = watched([LOOK_ALIKE])
    assert claim(distractors, LOOK_ALIKE) == pytest.approx(1)
    assert claim(distractors, moved(LOOK_ALIKE, SPAN / 4)) == pytest.approx(0.5)
    assert claim(distractors, TARGET) < 0.01


def test_the_claim_grows_with_each_sighting_until_it_is_whole():
    claims = [claim(watched([LOOK_ALIKE], frames), LOOK_ALIKE) for frames in range(1, 7)]
    assert claims == pytest.approx([0, 0.25, 0.5, 0.75, 1, 1])


def test_a_track_is_started_only_when_allowed_but_goes_on_regardless():
    distractors = watched([LOOK_ALIKE], may_start=False)
    assert claim(distractors, LOOK_ALIKE) == 0

    show(distractors, [LOOK_ALIKE], may_start=True)
    for _ in range(20):
        show(distractors, [LOOK_ALIKE], target=None, may_start=False)
    assert claim(distractors, LOOK_ALIKE) == pytest.approx(1)


def test_a_weak_candidate_starts_no_track():
    assert claim(watched([LOOK_ALIKE], score=0.2), LOOK_ALIKE) == 0


def test_a_second_box_on_the_target_starts_no_track():
    on_target = moved(TARGET, 8)
    assert claim(watched([on_target]), on_target) == 0


def test_two_boxes_on_one_look_alike_make_one_track():
    duplicate = moved(LOOK_ALIKE, SPAN / 4)
    assert claim(watched([LOOK_ALIKE, duplicate]), duplicate) == pytest.approx(0.5)


def test_a_candidate_far_from_a_track_does_not_continue_it():
    distractors = watched([LOOK_ALIKE])
    stranger = moved(LOOK_ALIKE, SPAN)
    show(distractors, [stranger])
    assert claim(distractors, LOOK_ALIKE) > 0.8
    assert claim(distractors, stranger) < 0.05


def test_a_moving_look_alike_is_followed_and_carried_on_while_unseen():
    step = 10
    distractors = Distractors()
    for frame in range(10):
        last_seen = moved(LOOK_ALIKE, step * frame)
        show(distractors, [last_seen])
    assert claim(distractors, last_seen) == pytest.approx(1)
    assert claim(distractors, LOOK_ALIKE) < 0.01

    for _ in range(4):
        show(distractors, [])
    assert claim(distractors, moved(last_seen, 4 * step)) > 0.6
    assert claim(distractors, last_seen) < 0.1


def test_a_track_moves_with_the_camera():
    distractors = watched([LOOK_ALIKE])
    show(distractors, [], camera=Similarity(shift=2 * SPAN))
    assert claim(distractors, moved(LOOK_ALIKE, 2 * SPAN)) > 0.8
    assert claim(distractors, LOOK_ALIKE) < 0.01


def test_an_unseen_track_fades_and_ends_after_a_second():
    distractors = watched([LOOK_ALIKE])
    for _ in range(9):
        show(distractors, [])
    assert 0.3 < claim(distractors, LOOK_ALIKE) < 0.5
    for _ in range(2):
        show(distractors, [])
    assert claim(distractors, LOOK_ALIKE) == 0


def test_a_crowd_leaves_only_eight_tracks():
    crowd = [moved(LOOK_ALIKE, 2 * SPAN * place) for place in range(12)]
    distractors = watched(crowd, frames=1)
    for _ in range(4):
        show(distractors, crowd, may_start=False)
    assert [claim(distractors, box) > 0.9 for box in crowd] == [False] * 4 + [True] * 8


def twins(seed):
    """Yield each image, with the boxes of the target and of its exact copy.

    They travel side by side. Then the target darts aside, and leaves the copy nearer to where it was heading.
    """
    side = 32
    random = np.random.default_rng(seed)
    ground = cv2.resize(random.integers(90, 130, (24, 48, 3), np.uint8), (480, 240), interpolation=cv2.INTER_CUBIC)
    sprite = cv2.resize(random.integers(0, 256, (4, 4, 3), np.uint8), (side, side), interpolation=cv2.INTER_NEAREST)
    for frame in range(35):
        left = 100 + 4 * frame
        tops = (100, 140) if frame < 20 else (56, 136)
        image = ground.copy()
        for top in tops:
            image[top : top + side, left : left + side] = sprite
        yield image, *(Box(left, top, side, side) for top in tops)


def ending(seed, rivals):
    """Which of the twins the tracker is on in the last frame."""
    (first_image, first_box, _), *later = twins(seed)
    tracker = aerotrack.create("dartcf-lt", rivals=rivals)
    tracker.init(first_image, first_box)
    results = [tracker.update(image, 1 / 15) for image, _, _ in later]
    _, target, copy = later[-1]
    if overlap(results[-1].box, target) > 0.5:
        return "target"
    if overlap(results[-1].box, copy) > 0.5:
        return "copy"
    return "neither"


def test_distractor_tracks_prevent_a_swap_to_an_exact_copy():
    """Without them it is a near tie, which the textures tip towards the copy in about two scenes of five."""
    seeds = range(20)
    without_tracks = [ending(seed, rivals=False) for seed in seeds]
    with_tracks = [ending(seed, rivals=True) for seed in seeds]
    assert without_tracks.count("copy") >= 5
    assert set(with_tracks) == {"target"}
