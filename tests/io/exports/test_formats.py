"""Each export, read back by its ecosystem's own reader."""

import csv
import json
import subprocess
import sys

import numpy as np
import pytest
import supervision

import aerotrack
from aerotrack.core.boxes import Box
from aerotrack.core.frames import Frame
from aerotrack.core.results import Result, State
from aerotrack.core.steps import Step, Target
from aerotrack.io.exports.base import Context
from aerotrack.io.exports.sinks.jsonl import JsonLines
from aerotrack.io.sources.opening import open_source

LABEL = '=<b>"é" & co: #1'
NAMES = {"jsonl": "t.jsonl", "mot": "t.txt", "cvat": "t.xml", "yolo": "yolo", "coco": "t.json"}
OPTIONS = [word for kind, name in NAMES.items() for word in ("--export", f"{kind}={name}")]


@pytest.fixture(scope="module")
def folder(video, scene, tmp_path_factory):
    """Two targets over frames 2 to 24. The car is absent from 10 to 14."""
    folder = tmp_path_factory.mktemp("exports")
    marks = [
        (2, 1, "car", *scene.box(2)),
        (10, 1, *[""] * 5),
        (15, 1, "", *scene.box(15)),
        (5, 4, LABEL, 200, 60, 40, 40),
    ]
    with (folder / "marks.csv").open("w", encoding="utf-8") as file:
        csv.writer(file).writerows([("frame", "id", "label", *"xywh"), *marks])
    arguments = [
        video,
        "--targets",
        "marks.csv",
        "--end",
        "24",
        "--tracker",
        "dartcf",
        "-o",
        "t.csv",
        "--images",
        *OPTIONS,
    ]
    subprocess.run([sys.executable, "-m", "aerotrack", "track", *arguments], cwd=folder, check=True)
    return folder


@pytest.fixture(scope="module")
def expected(folder):
    """Rows of frame, id, x, y, w, h."""
    rows = [row for row in csv.DictReader((folder / "t.csv").read_text("utf-8").splitlines()) if row["state"] != "lost"]
    assert len(rows) == 18 + 20
    return np.array([[float(row[key]) for key in ("frame", "id", *"xywh")] for row in rows])


def assert_equal(found, expected, labels=None):
    np.testing.assert_allclose(sorted(map(list, found)), expected, atol=0.011)
    assert labels is None or set(labels) == {"car", LABEL}


def test_trackeval_reads_mot(folder, expected, elsewhere):
    code = """
        import json, pathlib, shutil, trackeval
        for place in ("gt/clip/gt/gt.txt", "runs/ours/data/clip.txt"):
            pathlib.Path(place).parent.mkdir(parents=True)
            shutil.copy("t.txt", place)
        config = dict(GT_FOLDER="gt", TRACKERS_FOLDER="runs", SEQ_INFO={"clip": 30},
                      SKIP_SPLIT_FOL=True, BENCHMARK="MOT15")
        raw = trackeval.datasets.MotChallenge2DBox(config).get_raw_seq_data("ours", "clip")
        frames = enumerate(zip(raw["tracker_ids"], raw["tracker_dets"]))
        print(json.dumps([[n, int(key), *box.tolist()] for n, pair in frames for key, box in zip(*pair)]))
    """
    assert_equal(elsewhere(code, cwd=folder), expected)


def test_datumaro_reads_cvat(folder, expected, elsewhere):
    code = """
        import json, datumaro
        data = datumaro.Dataset.import_from("t.xml", "cvat")
        names = data.categories()[datumaro.AnnotationType.label]
        boxes = [(item, box) for item in data for box in item.annotations]
        print(json.dumps([[i.attributes["frame"], b.attributes["track_id"], *map(float, b.get_bbox()),
                           b.attributes["outside"], names[b.label].name] for i, b in boxes]))
    """
    rows = elsewhere(code, cwd=folder)
    assert_equal([row[:6] for row in rows if not row[6]], expected, [row[7] for row in rows])
    assert sorted(row[:2] for row in rows if row[6]) == [[10, 1], [25, 1], [25, 4]]


def test_pycocotools_reads_coco(folder, expected, elsewhere):
    assert (folder / "t.json").read_bytes().isascii()
    code = """
        import json, os
        from pycocotools.coco import COCO
        data = COCO("t.json")
        assert all(os.path.exists("t-images/" + image["file_name"]) for image in data.imgs.values())
        print(json.dumps([[int(data.imgs[a["image_id"]]["file_name"][6:12]), a["track_id"], *a["bbox"],
                           data.cats[a["category_id"]]["name"]] for a in data.anns.values()]))
    """
    rows = elsewhere(code, cwd=folder)
    assert_equal([row[:6] for row in rows], expected, [row[6] for row in rows])


def test_supervision_reads_yolo(folder, expected):
    places = (str(folder / "yolo" / name) for name in ("images/train", "labels/train", "data.yaml"))
    data = supervision.DetectionDataset.from_yolo(*places)
    rows = [
        [int(path[-10:-4]), 1 if data.classes[kind] == "car" else 4, x, y, right - x, bottom - y]
        for path, _, found in data
        for kind, (x, y, right, bottom) in zip(found.class_id, found.xyxy, strict=True)
    ]
    assert_equal(rows, expected, data.classes)


def test_json_lines_has_a_record_a_frame(folder, expected):
    records = [json.loads(line) for line in (folder / "t.jsonl").read_text().splitlines()]
    assert [record["frame"] for record in records] == list(range(2, 25))
    assert_equal(
        [[r["frame"], t["id"], *t["box"]] for r in records for t in r["targets"] if t["state"] != "lost"], expected
    )


def test_a_saved_track_exports_the_same(folder, command, video, tmp_path):
    assert command("export", folder / "t.csv", "--source", video, "--images", "-o", "t.csv", *OPTIONS).returncode == 0
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert len(files) == 6 + 3 * 23
    assert all(path.read_bytes() == (folder / path.relative_to(tmp_path)).read_bytes() for path in files)


def test_frames_without_rows_are_in_a_video_and_not_in_a_data_set(command, video, tmp_path):
    (tmp_path / "gaps.csv").write_text("frame,x,y,w,h\n2,10,10,30,20\n9,20,10,30,20\n")
    videos = "--render", "all.mp4", "--close-up", "near.mp4"
    assert command("export", "gaps.csv", "--source", video, "--export", "yolo=set", "--images", *videos).returncode == 0
    assert [len(list(open_source(tmp_path / name))) for name in videos[1::2]] == [8, 8]
    assert sorted(path.stem[-1] for path in tmp_path.glob("set/*/train/*")) == list("2299")


def test_our_cvat_file_serves_as_targets(folder, expected, video):
    steps = aerotrack.track(video, tracker="dartcf", targets=folder / "t.xml")
    assert_equal([[step.frame, key, *result.box] for step in steps for key, _, result in step.visible], expected)


def test_a_data_set_needs_the_size_and_cuts_boxes_to_it(command, tmp_path):
    (tmp_path / "short.csv").write_text("frame,x,y,w,h\n3,-10,5,20,20\n")
    options = ["--size", "640x360", "--format", "yolo", "-o", "set"]
    assert "--size" in command("export", "short.csv", *options[2:]).stderr
    command("export", "short.csv", *options)
    assert [path.read_text() for path in tmp_path.rglob("*.txt")] == ["0 0.007812 0.041667 0.015625 0.055556\n"]


@pytest.mark.parametrize(
    ("centre", "angles"), [((640, 180), (45, 0)), ((320, 0), (0, 29.358)), ((0, 360), (-45, -21.69))]
)
def test_angles_follow_a_pinhole_camera(capsys, images, centre, angles):
    result = Result(Box.around(centre, (10, 10)), 1.0, State.TRACKING)
    JsonLines(None, Context(fov=(90, None))).add(Step(Frame(0, 0.0, images[0]), [Target(1, "", result)]))
    [target] = json.loads(capsys.readouterr().out)["targets"]
    assert (target["yaw"], target["pitch"]) == pytest.approx(angles, abs=0.01)
    assert target["offset"] == [centre[0] - 320, centre[1] - 180]


def test_the_close_up_holds_the_target_still_under_shake(command, scene, images, tmp_path, rng):
    import cv2

    for number, image in enumerate(images):
        cv2.imwrite(str(tmp_path / f"{number}.bmp"), np.roll(image, rng.integers(-9, 9, 2) * (number > 0), axis=(0, 1)))
    assert command("track", ".", "--box", scene.box(0), "--close-up", "near.mp4").returncode == 0
    centres = []
    for frame in open_source(tmp_path / "near.mp4"):
        blue, _, red = cv2.split(frame.image[200:440].astype(int))
        centres.append(np.mean(np.nonzero(red > blue + 100), axis=1))
    assert len(centres) == 30
    assert np.abs(np.subtract(centres, (120, 320))).max() < 45
    assert np.median(np.abs(np.diff(centres, axis=0))) < 5  # The shake alone would be 30.
