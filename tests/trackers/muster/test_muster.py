import numpy as np
from footage import textured

import aerotrack
from aerotrack.core.boxes import overlap
from aerotrack.trackers.muster.key_points import KeyPointStore

SIDE = 64
GROUND = textured(400, 300) // 16 + 120
TARGET = textured(400, 300, seed=2)[:SIDE, :SIDE]


def frame_with_target(x, y, brightening=0):
    frame = GROUND + brightening
    frame[y : y + SIDE, x : x + SIDE] = TARGET
    return frame


def box_after_a_jump(capacity):
    tracker = aerotrack.create("muster", capacity=capacity)
    tracker.init(frame_with_target(40, 40), (40, 40, SIDE, SIDE))
    for step in range(1, 4):
        tracker.update(frame_with_target(40 + step, 40))
    for step in range(25):
        # The ground flickers, because a frame that repeats the last is skipped.
        result = tracker.update(frame_with_target(290, 200, brightening=step % 2))
    return result.box


def test_muster_finds_its_target_again_by_key_points():
    assert overlap(box_after_a_jump(capacity=1000), (290, 200, SIDE, SIDE)) > 0.7
    assert overlap(box_after_a_jump(capacity=0), (290, 200, SIDE, SIDE)) == 0


def test_the_key_point_store_forgets_what_is_not_recalled():
    store = KeyPointStore(3)
    store.update(np.array([], int), np.zeros((2, 128), np.float32), np.array([[0, 0], [1, 1]]))
    for step in range(2, 6):
        matched = np.flatnonzero(store.positions[:, 0] == 1)
        store.update(matched, np.zeros((1, 128), np.float32), np.array([[step, step]]))
    assert sorted(store.positions[:, 0]) == [1, 4, 5]
