"""A ratchet on real clips. Raise a floor when accuracy rises; never lower one to pass."""

import numpy as np
import pytest

import aerotrack
from aerotrack.core.boxes import Box
from aerotrack.evaluation.protocols import PROTOCOLS
from aerotrack.evaluation.starts import jittered
from aerotrack.io.sources.opening import open_source
from aerotrack.pipeline.tracking import follow

# Clips whose score does not flip with the start, so that a fall means a fault.
CLIPS = ["boat4", "building5", "car16_1", "truck4_2", "wakeboard7", "wakeboard10"]
FLOORS = {"dartcf": 0.60, "dartcf-lt": 0.64, "nanotrack": 0.68, "nanotrack-lt": 0.70}


@pytest.mark.parametrize("name", FLOORS)
def test_accuracy_on_a_quick_subset(shared, name):
    scores = []
    for clip in CLIPS:
        folder = shared / "clips/aerial" / clip
        frames, truth = (
            list(open_source(folder / "video.mp4")),
            np.loadtxt(folder / "groundtruth.txt", delimiter=","),
        )
        for start in (1, 2, 3):
            steps = follow(frames, jittered(Box(*truth[0]), clip, start), aerotrack.create(name))
            scores.append(PROTOCOLS["official"].curves([step.result.box for step in steps], truth).auc)
    assert np.mean(scores) >= FLOORS[name]
