"""`--hindsight`, from files."""

import csv
import tracemalloc

import cv2
import numpy as np
import pytest

import aerotrack
from aerotrack.core.boxes import overlap
from aerotrack.core.marks import Mark
from testbed.twins import Road, box_of, car, drive

CAR = car()


def saved(frames, folder):
    folder.mkdir()
    for frame in frames:
        cv2.imwrite(str(folder / f"{frame.number}.bmp"), frame.image)
    return folder


def on_path(steps, path):
    return np.array([overlap(step.result.box, box_of(CAR, path[step.frame])) > 0.5 for step in steps])


def states(steps):
    return np.array([str(step.result.state) for step in steps])


def test_a_gap_is_closed_up_to_where_the_target_reappears(tmp_path):
    """It turns while it is hidden, and the forward run, which may not search, misses it until the user's last box."""
    path = drive((140, 160), (4, 0), 35) + drive((280, 160), (0, 10), 15) + drive((280, 310), (6, 0), 50)
    marks = [Mark(number, 1, box_of(CAR, path[number])) for number in (0, 99)]
    folder = saved(Road(bar=(260, 390)).frames((CAR, path)), tmp_path / "frames")
    forward, revised = (
        list(aerotrack.track(folder, tracker="dartcf-lt", targets=marks, hindsight=each, search_budget=1))
        for each in (False, True)
    )
    clear_again = 69
    assert set(states(forward)[clear_again:-1]) == {"lost"}
    assert "lost" not in states(revised)[clear_again:]
    assert on_path(revised, path)[clear_again:].all()
    assert set(states(revised)[32:58]) == {"lost"}


def test_a_swap_to_a_look_alike_is_undone_and_the_target_found(tmp_path, usable):
    path = drive((120, 160), (-5, 0), 34) + [(-90, 160)] * 60 + drive((640, 200), (-5, 0), 70)
    folder = saved(Road().frames((CAR, drive((260, 70), (1, 0), len(path))), (CAR, path)), tmp_path / "frames")
    forward, revised = (
        list(aerotrack.track(folder, box_of(CAR, path[0]), usable("nanotrack-lt"), hindsight=each, alibi=False))
        for each in (False, True)
    )
    assert states(forward)[-1] == "tracking"
    assert not on_path(forward, path)[-1]
    assert set(states(revised)[38:94]) == {"lost"}
    assert on_path(revised, path)[-20:].all()


def test_marks_spans_and_both_ways_are_kept(video, scene):
    marks = [Mark(10, 1, scene.box(10), "car"), Mark(15, 1), Mark(20, 1, scene.box(20)), Mark(12, 7, (9, 9, 40, 40))]
    options = {"tracker": "dartcf-lt", "targets": marks, "both_ways": True, "start": 3, "end": 26}
    plain, revised = (list(aerotrack.track(video, hindsight=each, **options)) for each in (False, True))
    for before, after in zip(plain, revised, strict=True):
        assert (before.frame, before.time) == (after.frame, after.time)
        assert np.array_equal(before.image, after.image)
        assert [target[:2] for target in before.targets] == [target[:2] for target in after.targets]
        assert after.result.absent == (15 <= after.frame < 20)
        assert after.result.absent or overlap(after.result.box, scene.box(after.frame)) > 0.7
    assert [revised[number - 3].result.box for number in (10, 20)] == [scene.box(10), scene.box(20)]


def test_the_command_writes_what_python_yields(command, video, scene, tmp_path):
    box = ",".join(map(str, scene.box(0)))
    assert command("track", video, "--box", box, "--tracker", "kcf", "--hindsight", "-o", "t.csv").returncode == 0
    with (tmp_path / "t.csv").open() as file:
        written = [[float(row[name]) for name in "xywh"] for row in csv.DictReader(file)]
    yielded = [step.result.box for step in aerotrack.track(video, scene.box(0), "kcf", hindsight=True)]
    assert np.array(written) == pytest.approx(np.array(yielded), abs=0.006)


def test_a_stream_is_refused():
    with pytest.raises(aerotrack.AerotrackError, match="--hindsight needs a file"):
        aerotrack.track("rtsp://127.0.0.1:1/none", (9, 9, 30, 30), "kcf", hindsight=True)


def test_the_frames_before_a_fault_are_still_revised(video, scene):
    marks = [Mark(0, 1, scene.box(0)), Mark(12, 1, (9000, 9, 30, 30))]
    steps = []
    with pytest.raises(aerotrack.AerotrackError, match=r"Frame 12.*outside"):
        steps.extend(aerotrack.track(video, tracker="kcf", targets=marks, hindsight=True))
    assert [step.frame for step in steps] == list(range(12))


def test_memory_does_not_grow_with_the_pixels(tmp_path):
    def peak(count):
        folder = saved(Road().frames((CAR, drive((100, 160), (2, 0), count))), tmp_path / str(count))
        tracemalloc.start()
        for _ in aerotrack.track(folder, box_of(CAR, (100, 160)), "kcf", hindsight=True):
            pass
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(2)
    frame_bytes = 640 * 360 * 3
    assert peak(150) < peak(30) + 5 * frame_bytes
