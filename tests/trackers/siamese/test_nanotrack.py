import numpy as np
import pytest

import aerotrack
from aerotrack.core.boxes import overlap
from aerotrack.networks.architectures import nanotrack
from testbed.edits import edited


def test_its_confidence_falls_when_the_target_has_left(shared, usable):
    absent = []
    tracked = []
    for clip in ("boat4", "car16_1", "group1_4", "group2_2", "truck4_2", "wakeboard5", "wakeboard10"):
        first, *shots = edited(shared / "clips/aerial" / clip, "leaving")
        tracker = aerotrack.create(usable("nanotrack"))
        tracker.init(first.image, first.box)
        for shot in shots:
            result = tracker.update(shot.image)
            if np.isnan(shot.box[0]):
                absent.append(result.state)
            elif overlap(result.box, shot.box) > 0.5:
                tracked.append(result.state)
    assert len(absent) > 30
    assert absent.count("tracking") < 0.3 * len(absent)
    assert absent.count("lost") > 0.4 * len(absent)
    assert tracked.count("tracking") > 0.9 * len(tracked)


@pytest.mark.parametrize("name", ["nanotrack", "nanotrack-lt"])
def test_the_head_that_a_crowd_shares_gives_the_same_boxes(usable, images, scene, monkeypatch, name):
    def boxes(most_own_heads):
        monkeypatch.setattr(nanotrack, "_MOST_OWN_HEADS", most_own_heads)
        tracker = aerotrack.create(usable(name))
        tracker.init(images[0], scene.box(0))
        return [tracker.update(image).box for image in images[1:4]]

    np.testing.assert_allclose(boxes(0), boxes(10**6), atol=0.05)
