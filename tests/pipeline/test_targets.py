import resource

import cv2
import numpy as np
import pytest
from conftest import write_video

import aerotrack
from aerotrack import Mark
from aerotrack.core.boxes import Box, overlap
from aerotrack.core.errors import InputError
from aerotrack.core.frames import Frame
from aerotrack.imaging import camera
from aerotrack.imaging.click import box_at
from aerotrack.imaging.picture import Picture
from aerotrack.io.mark_files import read_marks
from aerotrack.io.sources.opening import open_source
from aerotrack.io.sources.scene import Scene
from aerotrack.mot.marked import MarkedTargets
from aerotrack.pipeline.loop import run
from aerotrack.pipeline.plans import plan
from aerotrack.pipeline.tracking import carry_out


def track(video, *arguments, **options):
    return list(aerotrack.track(video, *arguments, tracker="dartcf-lt", **options))


def assert_on_the_car(steps, scene, numbers):
    assert [step.frame for step in steps] == list(numbers)
    assert min(overlap(step.result.box, scene.box(step.frame)) for step in steps) > 0.6


@pytest.mark.parametrize(
    "span", [{"start": 9, "end": 21}, {"start": "0.3s", "end": "0:00.7"}, {"at": 9, "end": "0.72s"}]
)
def test_start_and_end_are_exact(video, scene, span):
    assert_on_the_car(track(video, scene.box(9), **span), scene, range(9, 22))


@pytest.mark.parametrize(("span", "first"), [({"start": 17}, 0), ({"at": 17, "start": 4}, 4)])
def test_both_ways_gives_every_frame_in_order(video, scene, span, first):
    steps = track(video, scene.box(17), both_ways=True, **span)
    assert_on_the_car(steps, scene, range(first, 30))
    assert steps[17 - first].result.box == scene.box(17)


@pytest.mark.parametrize("span", [{"start": 17}, {"at": 17, "start": 4, "end": 9}, {"start": 29, "deblur": True}])
def test_both_ways_gives_the_same_track_without_images(video, scene, span):
    planned = plan(open_source(video), scene.box(17), both_ways=True, **span)
    runs = (carry_out(planned, lambda: aerotrack.create("dartcf"), images) for images in (True, False))
    with_images, without = ([(step.frame, step.time, step.size, step.targets) for step in steps] for steps in runs)
    assert with_images == without


@pytest.mark.parametrize(
    ("span", "cause"),
    [({"start": 30}, "no frame 30"), ({"start": "9s"}, "no frame"), ({"start": 9, "end": 3}, "no frame from"),
     ({"start": 40, "both_ways": True}, "no frame 40"), ({"label": ["a", "b"]}, "2 labels for 1")],
)  # fmt: skip
def test_an_impossible_span_is_named(video, scene, span, cause):
    with pytest.raises(InputError, match=cause):
        track(video, scene.box(0), **span)


def test_later_marks_correct_a_target_or_mark_it_absent(video, scene):
    marks = [Mark(0, 7, (20, 20, 40, 20), "car"), Mark(5, 7, scene.box(5)), Mark(12, 7), Mark(20, 7, scene.box(20))]
    steps = track(video, targets=[*marks, Mark(25, 2, (100, 60, 40, 40), "field")])
    assert_on_the_car(steps[5:12], scene, range(5, 12))
    assert [step.frame for step in steps if not step.visible] == list(range(12, 20))
    assert [target[:2] for target in steps[-1].targets] == [(2, "field"), (7, "car")]
    assert overlap(steps[-1].targets[1].result.box, scene.box(29)) > 0.6
    assert_on_the_car(track(video, targets=marks, start=8, end=10), scene, range(8, 11))


def test_targets_share_the_camera_motion_and_get_what_they_would_alone(video, scene, monkeypatch):
    boxes, calls, motion = [scene.box(0), (100, 60, 40, 40), (500, 280, 30, 50)], [], camera._motion
    alone = [[step.result for step in track(video, box)] for box in boxes]
    monkeypatch.setattr(camera, "_motion", lambda *arguments: calls.append(1) or motion(*arguments))
    steps = track(video, boxes)
    assert [[step.targets[n].result for step in steps] for n in range(3)] == alone
    assert len(calls) == 29


@pytest.mark.parametrize("name", ["dartcf", "dartcf-lt", "nanotrack-lt", "lightfc-lt"])
def test_two_tracks_do_not_settle_on_one_object(usable, name, rng):
    """Two identical things meet, and only one comes out."""
    ground = cv2.resize(rng.integers(90, 130, (30, 50, 3), np.uint8), (500, 300), interpolation=cv2.INTER_CUBIC)
    thing = cv2.resize(rng.integers(0, 256, (4, 4, 3), np.uint8), (32, 32), interpolation=cv2.INTER_NEAREST)
    frames = []
    for number in range(70):
        image, lefts = ground.copy(), [100 + 4 * number] + [300 - 4 * number] * (number < 25)
        for left in lefts:
            image[130:162, left : left + 32] = thing
        frames.append(Frame(number, number / 10, image))
    marks = [Mark(0, 0, Box(100, 130, 32, 32)), Mark(0, 1, Box(300, 130, 32, 32))]
    steps = list(run(frames, MarkedTargets(lambda: aerotrack.create(usable(name)), marks)))
    assert [len(step.visible) for step in steps[:15] + steps[-20:]] == [2] * 15 + [1] * 20
    assert overlap(steps[-1].visible[0].result.box, (376, 130, 32, 32)) > 0.5


def test_a_click_starts_a_track(command, tmp_path):
    scene = Scene(length=10)
    done = command("track", write_video(tmp_path / "v.mp4", scene), "--point", "{},{}".format(*scene.box(0).centre))
    assert overlap([float(cell) for cell in done.stdout.splitlines()[-1].split(",")[4:8]], scene.box(9)) > 0.5


def test_clicks_on_real_targets_find_their_boxes(shared):
    overlaps = []
    for folder in sorted((shared / "clips/aerial").iterdir()):
        truth, source = np.loadtxt(folder / "groundtruth.txt", delimiter=","), open_source(folder / "video.mp4")
        for number in (0, 30, 60):
            box = Box(*truth[number])
            overlaps.append(overlap(box_at(Picture(next(source.forwards(number)).image), box.centre), box))
    assert np.median(overlaps) >= 0.5


@pytest.mark.parametrize(
    ("point", "cause"), [((50, 50), "Nothing stands out"), ((500, 5), "outside"), ("5,5", "two numbers")]
)
def test_a_useless_click_is_named(point, cause):
    with pytest.raises(InputError, match=cause):
        box_at(Picture(np.zeros((100, 100), np.uint8)), point)


CLEAN = "frame,id,label,x,y,w,h\n0,1,red car,10.5,20,30,40\n8,1,,,,,\n"
SAVED = [
    CLEAN,
    "\ufeffFlight 7\r\n\r\nID;Frame;Label;X;Y;Width;Height;Notes\r\n"
    "1;0;red car;10,5;20;30;40;ok\r\n;;;;;;;\r\n1;8;;;;;;\r\n",
    'frame\tid\tlabel\tx\ty\tw\th\tstate\n0.0\t1\t"red car"\t 10.5\t20\t30\t40\t\n8\t1\t\t1\t1\t1\t1\tAbsent',
    '<annotations><track id="1" label="red car"><box frame="0" keyframe="1" xtl="10.5" ytl="20" xbr="40.5" ybr="60"/>'
    '<box frame="1" keyframe="0" xtl="1" ytl="1" xbr="5" ybr="5"/><box frame="8" outside="1"/></track></annotations>',
]


@pytest.mark.parametrize("text", SAVED)
def test_a_file_of_targets_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "t").write_bytes(text.encode())
    assert [mark[:3] for mark in read_marks(tmp_path / "t")] == [(0, 1, (10.5, 20, 30, 40)), (8, 1, None)]
    assert read_marks(tmp_path / "t")[0].label == "red car"


@pytest.mark.parametrize(
    ("text", "cause"),
    [("0,1,car,1,2,3,4", "header"), (CLEAN + "9,1,,1,2,,4", "line 4: a box needs"), (CLEAN + "1.5,1,,1,2,3,4", "whole"),
     (CLEAN + "9,1,,1,5,2,3,4", "line 4: 8 values"), (CLEAN + "0,1,,1,2,3,4", "twice"),
     (CLEAN + "9,1,van,1,2,3,4", "both"),
     (CLEAN + "9,1,,a,2,3,4", "x is 'a'"), (CLEAN + "99,1,,1,2,3,4", "no frame 99"), ("<a><image/></a>", "for video"),
     ('<!DOCTYPE a [<!ENTITY b "c">]><a/>', "document type"), ("<a>", "XML"), ("x,y,w,h\n", "no box")],
)  # fmt: skip
def test_a_bad_file_of_targets_is_named(video, tmp_path, text, cause):
    (tmp_path / "t").write_text(text)
    with pytest.raises(InputError, match=cause):
        track(video, targets=tmp_path / "t")


@pytest.mark.parametrize("corrected", [[1], [2], [1, 2]])
def test_boxes_given_overlapping_are_both_followed_after_a_correction(video, scene, corrected):
    marks = [Mark(0, 1, scene.box(0)), Mark(0, 2, scene.box(0).with_rim())]
    marks += [Mark(5 + 4 * order, key, scene.box(5 + 4 * order)) for order, key in enumerate(corrected)]
    assert {len(step.visible) for step in track(video, targets=marks)} == {2}


def test_both_ways_keeps_masks_and_signals(video, scene, usable):
    steps = list(aerotrack.track(video, scene.box(2), usable("sam2"), at=2, end=2, both_ways=True))
    for step in steps[:2]:
        assert step.result.mask.in_frame(step.image.shape).sum() > 0.4 * np.prod(scene.box(step.frame).size)
        assert "identity" in step.result.diagnostics


@pytest.mark.parametrize("label", [3, np.int64(3), [3]])
def test_a_label_may_be_a_number(video, scene, label):
    assert track(video, scene.box(0), label=label, end=0)[0].targets[0].label == "3"


@pytest.mark.parametrize("marks", [[(0, 1, (9, 9, 9, 9))], [Mark("0", 1, (9, 9, 9, 9))], [Mark(0.5, 1, (9, 9, 9, 9))]])
def test_marks_of_another_type_are_named(video, marks):
    with pytest.raises(InputError, match=r"Mark|count from 0"):
        track(video, targets=marks)


def test_a_step_without_a_target_says_that_it_has_no_result(video):
    with pytest.raises(InputError, match="Frame 0 has no target"):
        _ = next(aerotrack.scan(video)).result


@pytest.mark.parametrize("name", ["dartcf-lt", "nanotrack-lt"])
def test_the_most_targets_fit_in_four_gigabytes(command, video, tmp_path, usable, name):
    rows = [f"{20 + n % 40 * 15},{10 + n // 40 * 13},12,11\n" for n in range(1000)]
    (tmp_path / "all.csv").write_text("x,y,w,h\n" + "".join(rows))
    arguments = "track", video, "--targets", "all.csv", "--end", 0, "--tracker", usable(name)
    done = command(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**32 * 3 // 4,) * 2))
    assert (done.returncode, done.stdout.count("\n")) == (0, 1001)
