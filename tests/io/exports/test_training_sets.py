"""Training sets hold only what can be trusted, and an earlier set loses nothing that the run does not write."""

import csv
import json
from pathlib import Path

import cv2
import numpy as np
import pytest
import yaml
from conftest import write_video

from aerotrack.core.errors import InputError
from aerotrack.io.exports.request import export_for
from aerotrack.io.sources.opening import open_source
from aerotrack.io.sources.scene import Scene

HEADER = "frame,id,label,x,y,w,h,confidence,state\n"
YOLO = "--format", "yolo", "-o", "set"


def save(folder, name, label, frames):
    (folder / name).write_text(HEADER + "".join(f"{frame},1,{label},10,10,30,20,1,tracking\n" for frame in frames))


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def earlier(command, video, tmp_path):
    """A set of six frames of a car, with files of the user's own in it."""
    save(tmp_path, "car.csv", "car", range(6))
    command("export", "car.csv", "--source", video, "--images", *YOLO)
    (tmp_path / "set/labels/train/frame_000020.txt").write_text("0 0.5 0.5 0.1 0.1\n")
    (tmp_path / "set/notes.md").write_text("mine")
    return contents(tmp_path / "set")


@pytest.fixture
def other_clip(tmp_path):
    return write_video(tmp_path / "other.mp4", Scene(length=4, seed=5))


@pytest.mark.parametrize("more", [["--images"], []])
def test_only_what_a_run_rewrites_is_replaced(command, video, tmp_path, earlier, other_clip, more):
    save(tmp_path, "van.csv", "van", [2, 3])
    (tmp_path / "set/labels/train.cache").write_text("stale")
    assert "--overwrite" in command("export", "van.csv", "--source", video, *YOLO).stderr
    done = command("export", "van.csv", "--source", other_clip if more else video, *more, *YOLO, "--overwrite")
    assert "earlier export" in done.stderr
    now = contents(tmp_path / "set")
    assert now.keys() == earlier.keys()
    rewritten = {f"labels/train/frame_00000{n}.txt" for n in (2, 3)}
    rewritten |= {f"images/train/frame_00000{n}.jpg" for n in (2, 3) if more}
    assert {name for name in now if now[name] != earlier[name]} == {"data.yaml", *rewritten}
    assert yaml.safe_load(now["data.yaml"])["names"] == {0: "car", 1: "van"}
    assert now["labels/train/frame_000002.txt"].startswith(b"1 ")


def test_labels_are_not_paired_with_the_images_of_another_clip(command, tmp_path, earlier, other_clip):
    save(tmp_path, "van.csv", "van", [2, 3])
    assert "another clip" in command("export", "van.csv", "--source", other_clip, *YOLO, "--overwrite").stderr
    assert contents(tmp_path / "set").items() >= earlier.items()


def test_cocos_earlier_images_stay(command, video, tmp_path):
    for name, frames in ("long.csv", range(6)), ("short.csv", [1]):
        save(tmp_path, name, "car", frames)
        assert command("export", name, "--source", video, "--images", "-o", "t.json", "--overwrite").returncode == 0
    assert len(list((tmp_path / "t-images").iterdir())) == 6


def test_frames_with_a_doubtful_target_are_left_out_and_counted(command, video, tmp_path):
    seconds = ["1,tracking", "0.5,uncertain", "0.2,lost", "0.000,lost", ",absent", "0.9,Tracking"]
    rows = [f"{n},1,car,10,10,30,20,1,tracking\n{n},2,van,90,10,30,20,{second}\n" for n, second in enumerate(seconds)]
    (tmp_path / "t.csv").write_text(HEADER + "".join(rows))
    done = command("export", "t.csv", "--source", video, "--images", *YOLO, "--export", "coco=t.json")
    assert "leaves out 2 of 6 frames" in done.stderr
    labels = {int(path.stem[-1]): len(path.read_text().splitlines()) for path in tmp_path.glob("set/labels/train/*")}
    assert labels == {0: 2, 3: 1, 4: 1, 5: 2}
    assert [image["id"] - 1 for image in json.loads((tmp_path / "t.json").read_text())["images"]] == [0, 3, 4, 5]
    for folder in ("set/images/train", "t-images"):
        assert {int(path.stem[-1]) for path in (tmp_path / folder).iterdir()} == labels.keys()


def test_a_target_lost_with_no_confidence_is_not_taken_for_absent(command, video, tmp_path):
    command("track", video, "--box", "9,9,30,30", "--tracker", "toy_trackers:GivesUp", "--end", 4, "-o", "t.csv")
    assert "leaves out 4 of 5 frames" in command("export", "t.csv", "--source", video, *YOLO).stderr


def test_a_real_clip_gives_labels_only_for_frames_that_are_tracked(command, shared, tmp_path):
    clip = shared / "clips/aerial/S0310"
    box = (clip / "groundtruth.txt").read_text().split()[0]
    done = command("track", clip / "video.mp4", "--box", box, *YOLO, "--export", "csv=t.csv")
    states = [row["state"] for row in csv.DictReader((tmp_path / "t.csv").read_text().splitlines())]
    labelled = sorted(int(path.stem[-6:]) for path in tmp_path.glob("set/labels/train/*"))
    assert labelled == [frame for frame, state in enumerate(states) if state == "tracking"]
    assert f"leaves out {len(states) - len(labelled)} of" in done.stderr


def test_classes_keep_their_numbers_from_the_detections_to_the_sets(command, video, tmp_path):
    files = {
        "visdrone.txt": ("", "{},-1,10,10,30,20,0.9,3,0,0", "3"),
        "named.csv": ("frame,x,y,w,h,class_id,class_name\n", "{},10,10,30,20,3,van", "van"),
    }
    for name, (header, row, label) in files.items():
        (tmp_path / name).write_text(header + "\n".join(map(row.format, range(1, 31))))
        command("scan", video, "--detections", name, "--set", "camera_motion=off", "-o", f"{label}.csv")
        command("export", f"{label}.csv", "--source", video, "--export", f"yolo={label}", "-o", f"{label}.json")
        names = yaml.safe_load((tmp_path / label / "data.yaml").read_text())["names"]
        assert (list(names), names[3]) == ([0, 1, 2, 3], label)
        assert (tmp_path / label / "labels/train/frame_000009.txt").read_text().startswith("3 ")
        categories = json.loads((tmp_path / f"{label}.json").read_text())["categories"]
        assert [(each["id"], each["name"]) for each in categories] == [(3, label)]


@pytest.mark.parametrize("output", [YOLO, ["-o", "t.json"], ["-o", "t.xml"], ["--render", "t.mp4"]])
@pytest.mark.parametrize(("row", "cause"), [("3,900,500,30,20", "larger video"), ("30,9,9,30,20", "has a frame 30")])
def test_a_track_of_another_video_is_refused(command, video, tmp_path, output, row, cause):
    (tmp_path / "t.csv").write_text(f"frame,x,y,w,h\n1,9,9,30,20\n{row}\n")
    done = command("export", "t.csv", "--source", video, *output)
    assert (done.returncode, cause in done.stderr) == (1, True)
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]


@pytest.mark.parametrize("name", ["t.kml", "t.GeoJSON", "t.xlsx", "t.tsv", "t.png", "t.csv.gz", "t.html", "t.webm"])
def test_a_suffix_of_another_format_is_refused(command, tmp_path, name):
    save(tmp_path, "t.csv", "car", [0])
    assert command("export", "t.csv", "-o", name).returncode == 1
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize(
    ("name", "cause"), [("t.srt", "does not write"), ("t.mot", "--format mot"), ("t.COCO", "--format coco")]
)
def test_subtitles_and_our_other_formats_do_not_get_csv_by_their_suffix(name, cause):
    with pytest.raises(InputError, match=cause):
        export_for(Path(name), None)


@pytest.mark.parametrize("output", [["track"], ["t.txt"], ["flight.07"], ["t.result"], ["t.kml", "--format", "csv"]])
def test_other_names_get_csv(command, tmp_path, output):
    save(tmp_path, "in.csv", "car", [0])
    command("export", "in.csv", "-o", *output)
    assert (tmp_path / output[0]).read_text().startswith("frame,time")


def test_a_lone_absent_target_is_not_drawn(command, tmp_path):
    for number in range(8):
        cv2.imwrite(tmp_path / f"{number}.png", np.full((120, 160, 3), 100 + number, np.uint8))
    (tmp_path / "marks.csv").write_text("frame,x,y,w,h\n0,50,50,30,30\n3,,,,\n")
    command(
        "track", ".", "--targets", "marks.csv", "--tracker", "toy_trackers:Still", "-o", "t.csv", "--render", "a.mp4"
    )
    command("export", "t.csv", "--source", ".", "--render", "b.mp4")
    for name in ("a.mp4", "b.mp4"):
        drawn = [np.ptp(frame.image, axis=2).max() > 60 for frame in open_source(tmp_path / name)]
        assert drawn == [True] * 3 + [False] * 5
