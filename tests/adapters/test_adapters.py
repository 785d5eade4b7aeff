"""Each adapter, inside the real package."""

import re
from pathlib import Path

import cv2
import numpy as np
import pytest
import supervision

import aerotrack
from aerotrack.adapters import got10k, opencv
from aerotrack.adapters.supervision import to_detections


@pytest.fixture
def files(images, tmp_path):
    paths = [str(tmp_path / f"{number + 1:08d}.png") for number in range(10)]
    for path, image in zip(paths, images, strict=False):
        cv2.imwrite(path, image)
    return paths


@pytest.fixture
def expected(files, scene, tmp_path):
    tracker = aerotrack.create("dartcf")
    frames = [cv2.imread(path) for path in files]
    return np.array([tracker.init(frames[0], scene.box(0)).box, *(tracker.update(frame).box for frame in frames[1:])])


def test_the_opencv_drop_in_draws_and_admits_failure(images, scene, expected):
    tracker = opencv.Tracker.create("dartcf")
    tracker.init(images[0], scene.box(0))
    found, box = tracker.update(images[1])
    assert (found, box) == (True, tuple(np.round(expected[1])))
    assert cv2.rectangle(np.zeros_like(images[1]), box, (255, 0, 0)).any()
    assert not [tracker.update(np.zeros_like(images[0]))[0] for _ in range(3)][-1]
    assert tracker.getTrackingScore() < 0.3


def test_got10k_runs_it(files, scene, expected):
    boxes, _ = got10k.Tracker("dartcf").track(files, np.array(scene.box(0)))
    np.testing.assert_allclose(boxes, expected)


VOT_ENTRY = re.search(r"```ini\n(.*?)```", (Path(__file__).parents[2] / "docs/python.md").read_text("utf-8"), re.S)[1]
VOT_RUN = """
    import json
    from vot.dataset import load_sequence
    from vot.tracker import ObjectStatus, Registry, TrackerException
    sequence = load_sequence(".")
    try:
        with Registry(["trackers.ini"])["aerotrack"].runtime() as runtime:
            found = [runtime.initialize(sequence.frame(0), ObjectStatus(sequence.groundtruth(0), {}))[0]]
            found += [runtime.update(sequence.frame(number))[0] for number in range(1, 10)]
    except TrackerException as error:
        print(json.dumps(str(error)))
    else:
        found = [each[0] if isinstance(each, list) else each for each in found]
        print(json.dumps([[*map(float, (r.x, r.y, r.width, r.height)), more["confidence"]] for r, more in found]))
"""


@pytest.fixture
def vot(files, elsewhere, tmp_path):
    """Runs the manual's entry in the toolkit. That also runs an installed wheel, outside the checkout, on OpenCV 4."""

    def run(region, tracker, *lines):
        entry = VOT_ENTRY.replace("nanotrack-lt", tracker)
        (tmp_path / "trackers.ini").write_text("\n".join([entry, "timeout = 200", *lines]))
        (tmp_path / "groundtruth.txt").write_text(f"{region}\n" * 10)
        (tmp_path / "sequence").write_text("channels.color=%08d.png\nfps=30\nformat=default\n")
        return elsewhere(VOT_RUN, cwd=tmp_path)

    return run


def test_the_vot_toolkit_runs_it(vot, scene, expected):
    rows = np.array(vot(scene.box(0), "dartcf"))
    np.testing.assert_allclose(rows[:, :4], expected, atol=1.5)  # OpenCV 4 resamples a little differently.
    assert rows[:, 4].min() > 0.5


@pytest.mark.parametrize("region", ["m100,50,40,20,0,800", "100,60,120,50,140,60,120,70"], ids=["mask", "polygon"])
def test_the_vot_entry_starts_on_any_region_and_types_its_settings(vot, region):
    rows = np.array(vot(region, "toy_trackers:Padded", "arg_padWidth = 6"))
    np.testing.assert_allclose(rows[0, :4], [100, 50, 40, 20], atol=1)
    np.testing.assert_allclose(rows[-1, :4] - rows[0, :4], [0, 0, 6, 0])


def test_the_vot_toolkit_shows_where_a_tracker_crashed(vot):
    assert re.search(r"toy_trackers.py, line \d+: ZeroDivisionError", vot("9,9,30,30", "toy_trackers:Raises"))


def test_supervision_annotates_it(video, scene):
    marks = [aerotrack.Mark(0, 5, scene.box(0), "car"), aerotrack.Mark(3, 5)]
    *_, step, gone = aerotrack.track(video, tracker="dartcf", targets=marks, end=3)
    found, (x, y, w, h) = to_detections(step), step.result.box
    assert (found.xyxy.tolist(), found.tracker_id, found["class_name"]) == ([[x, y, x + w, y + h]], [5], ["car"])
    for annotator in (supervision.BoxAnnotator(), supervision.LabelAnnotator()):
        assert (annotator.annotate(step.image.copy(), found) != step.image).any()
    assert to_detections(gone) == to_detections(gone.result) == supervision.Detections.empty()
    assert len(to_detections(step.result)) == 1
