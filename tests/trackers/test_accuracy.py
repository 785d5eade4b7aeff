"""A ratchet on real clips. Raise a floor when accuracy rises; never lower one to pass."""

from functools import lru_cache
from itertools import islice, pairwise

import numpy as np
import pytest

import aerotrack
from aerotrack.core.boxes import Box
from aerotrack.evaluation.protocols import PROTOCOLS
from aerotrack.evaluation.starts import jittered
from aerotrack.io.sources.opening import open_source
from aerotrack.pipeline.tracking import follow
from aerotrack.trackers import catalogue

# Clips whose score does not flip with the start, so that a fall means a fault.
CLIPS = ["boat4", "building5", "car16_1", "truck4_2", "wakeboard7", "wakeboard10"]
FLOORS = {"dartcf": 0.60, "dartcf-lt": 0.64, "nanotrack": 0.68, "nanotrack-lt": 0.70}
"""The least mean success AUC on the whole of those clips."""

OPENING_FRAMES = 100
OPENING_FLOORS = {
    "lightfc-lt": {"car16_1": 0.69, "car16_2": 0.82, "wakeboard5": 0.68},
    "nanotrack-lt": {"car16_1": 0.69, "car16_2": 0.82, "wakeboard5": 0.68},
    "dartcf-lt": {"car16_1": 0.57, "car16_2": 0.82, "group1_3": 0.64},
    "sam2": {"car16_2": 0.84, "wakeboard7": 0.79},
    "dartcf": {"car16_1": 0.49, "car16_2": 0.75, "group1_3": 0.66},
    "kcf": {"car16_1": 0.31, "car16_2": 0.40, "group2_2": 0.74},
    "dsst": {"car16_1": 0.46, "car16_2": 0.71, "wakeboard5": 0.47},
    "fdsst": {"car16_1": 0.44, "car16_2": 0.70, "group2_2": 0.75},
    "samf": {"car16_1": 0.33, "car16_2": 0.70, "wakeboard5": 0.47},
    "kcc": {"car16_1": 0.60, "car16_2": 0.71, "group2_2": 0.74},
    "staple-ca": {"car16_1": 0.51, "car16_2": 0.72, "BMX3": 0.26},
    "srdcf": {"car16_1": 0.37, "car16_2": 0.66, "group1_3": 0.59},
    "bacf": {"car16_1": 0.37, "car16_2": 0.66, "group2_3": 0.39},
    "strcf": {"car16_1": 0.36, "car16_2": 0.73, "wakeboard5": 0.47},
    "csrdcf": {"car16_1": 0.37, "car16_2": 0.70, "group1_3": 0.59},
    "eco-hc": {"car16_1": 0.39, "car16_2": 0.69, "group2_3": 0.60},
    "arcf": {"car16_1": 0.51, "car16_2": 0.75, "group1_3": 0.66},
    "autotrack": {"car16_1": 0.51, "car16_2": 0.75, "wakeboard5": 0.53},
    "amcf": {"car16_1": 0.52, "car16_2": 0.73, "group1_4": 0.58},
    "dr2track": {"car16_1": 0.52, "car16_2": 0.75, "wakeboard5": 0.53},
    "meem": {"car16_1": 0.33, "car16_2": 0.40, "wakeboard5": 0.42},
    "muster": {"car16_1": 0.36, "car16_2": 0.58, "Gull1": 0.42},
    "deepstrcf": {"car16_1": 0.39, "car16_2": 0.72, "group1_3": 0.69},
    "eco": {"car16_1": 0.51, "car16_2": 0.74, "group1_3": 0.65},
    "ccot": {"car16_1": 0.57, "car16_2": 0.74, "group1_3": 0.66},
    "mcct": {"car16_1": 0.53, "car16_2": 0.74, "group1_3": 0.62},
    "asrcf": {"car16_1": 0.36, "car16_2": 0.69, "group2_3": 0.42},
    "tadt": {"car16_1": 0.53, "car16_2": 0.73, "group1_3": 0.62},
    "udt": {"car16_1": 0.54, "car16_2": 0.76, "group1_3": 0.61},
    "nanotrack": {"car16_1": 0.70, "car16_2": 0.84, "wakeboard5": 0.69},
}
"""The least success AUC on the opening frames of single clips.

A car grows fast in the first clip and shrinks in the second, which shows a fault of scale. The last is, where one
could be found, a clip on which that tracker is steady, and does worse if it stops learning. The slow `sam2` has two.

A floor is about 0.01 below the worst of 13 runs (6 for `sam2`), lone outliers apart. They were made with and without
AVX-512, with the first box moved by 0.01 pixel or one grey level changed in one pixel in twenty.
"""
WITHOUT_A_FLOOR = {
    "They need their authors' checkpoints, which the tests lack.": [
        "siamfc",
        "scsatt",
        "siamrpn",
        "dasiamrpn",
        "dasiamrpn-otb",
        "siamrpn++",
        "siamrpn++-mobile",
        "siamban",
        "rt-mdnet",
    ],
    "They are OpenCV's code, offered for comparison.": ["opencv-csrt", "opencv-kcf", "opencv-nano"],
}

NUDGES = 0, 0.01, -0.01
"""Pixels by which the first box is moved. Rounding can spoil one run, and a fault spoils all three."""


@pytest.mark.parametrize("name", FLOORS)
def test_accuracy_on_a_quick_subset(shared, name):
    scores = []
    for clip in CLIPS:
        folder = shared / "clips/aerial" / clip
        frames = list(open_source(folder / "video.mp4"))
        truth = np.loadtxt(folder / "groundtruth.txt", delimiter=",")
        for start in (1, 2, 3):
            steps = follow(frames, jittered(Box(*truth[0]), clip, start), aerotrack.create(name))
            scores.append(PROTOCOLS["official"].curves([step.result.box for step in steps], truth).auc)
    assert np.mean(scores) >= FLOORS[name]


def test_every_tracker_has_a_floor_or_a_reason_to_lack_one():
    with_a_floor = [name for name, floors in OPENING_FLOORS.items() if floors]
    excused = [name for names in WITHOUT_A_FLOOR.values() for name in names]
    assert sorted(with_a_floor + excused) == sorted(catalogue.TRACKERS | catalogue.PEERS)


@lru_cache(maxsize=1)
def opening(folder):
    """The clip's first frames, and their true boxes."""
    frames = list(islice(open_source(folder / "video.mp4"), OPENING_FRAMES))
    truth = np.loadtxt(folder / "groundtruth.txt", delimiter=",")
    return frames, truth[: len(frames)]


def success_auc(tracker, frames, truth, nudge):
    first_box = np.add(truth[0], (nudge, nudge, 0, 0))
    results = [tracker.init(frames[0].image, first_box)]
    for previous, frame in pairwise(frames):
        results.append(tracker.update(frame.image, elapsed=frame.time - previous.time))
    return PROTOCOLS["official"].curves([result.box for result in results], truth).auc


@pytest.mark.parametrize(
    ("clip", "name"),
    sorted((clip, name) for name, floors in OPENING_FLOORS.items() for clip in floors),  # So each is decoded once.
)
def test_accuracy_on_the_opening_of_a_clip(shared, usable, clip, name):
    frames, truth = opening(shared / "clips/aerial" / clip)
    tracker = aerotrack.create(usable(name))
    floor = OPENING_FLOORS[name][clip]
    scores = []
    for nudge in NUDGES:
        scores.append(success_auc(tracker, frames, truth, nudge))
        if scores[-1] >= floor:
            break
    assert max(scores) >= floor
