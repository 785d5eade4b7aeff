"""What users stored with a release opens whole. Each folder here was written by `store.py`, with that release."""

import csv
import json
import shutil
from pathlib import Path

import pytest

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/track.csv"))
VIDEO = "clips/clip0/video.mp4"


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def stored(request, tmp_path):
    """The release's own folder. A copy of it is in the folder where commands run."""
    shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)
    return request.param


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("csv", "track.csv"),
        ("jsonl", "track.jsonl"),
        ("mot", "track.txt"),
        ("cvat", "track.xml"),
        ("coco", "track.json"),
    ],
)
def test_a_track_exports_as_it_did(stored, command, tmp_path, kind, name):
    assert command("export", "track.csv", "--source", VIDEO, "--export", f"{kind}=again").returncode == 0
    assert (tmp_path / "again").read_bytes() == (stored / name).read_bytes()


def flattened(value, path=()):
    if isinstance(value, list):
        value = dict(enumerate(value))
    if not isinstance(value, dict):
        return {path: value}
    return {key: leaf for name, inner in value.items() for key, leaf in flattened(inner, (*path, name)).items()}


def measures(printed):
    """Without the intervals, which are not stored but estimated, by a method that may improve."""
    return {path: value for path, value in flattened(json.loads(printed)).items() if "interval" not in str(path)}


def test_a_run_gives_its_scores_and_a_report(stored, command, tmp_path):
    scores = measures(command("score", "clips", "run", "--json").stdout)
    assert scores == pytest.approx(measures((stored / "scores.json").read_text()))
    assert command("report", "run").returncode == 0
    page = (tmp_path / "run/report/index.html").read_text("utf-8")
    assert "dartcf-lt" in page
    assert "not scored" not in page


def test_a_run_takes_another_tracker_and_keeps_its_own(stored, command, tmp_path):
    done = command("bench", "clips", "--tracker", "dsst", "-o", "run", "--jobs", 1)
    assert {"dsst", "kcf", "dartcf", "dartcf-lt"} <= set(done.stdout.split())
    for path in (stored / "run/clips").rglob("*.*"):
        assert (tmp_path / path.relative_to(stored)).read_bytes() == path.read_bytes()


def test_a_batch_knows_its_own_tracks_from_edited_ones(stored, command, tmp_path):
    def resume():
        return command("batch", "manifest.csv", "--tracker", "dartcf", "-o", "batch", "--jobs", 1)

    (track,) = (tmp_path / "batch").glob("*.csv")
    rows = track.read_bytes()
    track.write_bytes(rows + b"\n")
    assert "was edited" in resume().stderr
    track.write_bytes(rows)
    assert resume().returncode == 0
    assert list((tmp_path / "batch").glob("*.csv")) == [track]


def test_studio_work_opens_with_its_marks_tracks_and_history(stored, studio):
    saved = json.loads((stored / "work.json").read_text())
    for _ in range(2):  # The second opening reads what the first may have migrated.
        server = studio(VIDEO, "--work", "work.aerotrack")
        assert flattened(saved["state"]).items() <= flattened(server.state()).items()
        assert flattened(saved["frame 8"]).items() <= flattened(server.picture(8)[0]).items()
        assert "iterations=2" in server.state()["command"]
        assert server.export("csv") == (stored / "work-export.csv").read_bytes()
        assert server.send("redo")["targets"][0]["label"] == "undone"
        server.send("undo")
        server.kill()


def test_a_batchs_track_is_kept_when_another_video_of_its_name_comes(stored, command, tmp_path):
    (tmp_path / "other.csv").write_text("source,x,y,w,h\nclips/clip1/video.mp4,20,20,30,30\n")
    assert command("batch", "other.csv", "--tracker", "dartcf", "-o", "batch", "--jobs", 1).returncode == 0
    tracks = [path.read_bytes() for path in (tmp_path / "batch").rglob("*.csv")]
    assert len(tracks) == 2
    assert (stored / "batch/video.csv").read_bytes() in tracks


def rows_of(text):
    return {(int(row["frame"]), row["id"]): row for row in csv.DictReader(text.decode().splitlines())}


@pytest.mark.parametrize(
    ("source", "number", "box"),
    [
        ("wide.mp4", lambda old: old, lambda x, y, w, h: (1.5 * x, y, 1.5 * w, h)),
        ("mirrored.mp4", lambda old: old, lambda x, y, w, h: (x, 48 - y - h, w, h)),  # It was turned by 180°.
        ("cut.mkv", lambda old: old if old < 29 else None, None),  # The last frame follows one that is torn.
        ("lossy.ts", lambda old: old + (old >= 6), None),  # Frame 6 is lost.
        ("strays", lambda old: old - 1 if old else None, None),  # A cover sorts first.
        ("stacks", lambda old: old + 3 * (old > 5), None),  # File 5 has four pages.
    ],
)
def test_format_1_work_stays_with_its_pictures(studio, tmp_path, source, number, box):
    shutil.copytree(Path(__file__).parent / "154f143", tmp_path, dirs_exist_ok=True)
    files = set(tmp_path.glob("*.aerotrack"))
    saved = rows_of((tmp_path / f"{Path(source).stem}-export.csv").read_bytes())
    saved = {(number(frame), key): row for (frame, key), row in saved.items() if number(frame) is not None}
    for _ in range(2):  # It is found under its default name, and converted only once.
        server = studio(f"odd/{source}")
        keys = [[key["frame"] for key in target["keys"]] for target in server.state()["targets"]]
        assert keys == [[0], [number(13), number(16)]]
        rows = rows_of(server.export("csv"))
        assert {place for place, row in rows.items() if row["state"] != "lost"} <= saved.keys()
        for place, row in saved.items():
            sides = [float(row[side]) for side in "xywh"]
            shown = box(*sides) if box else sides
            assert [float(rows[place][side]) for side in "xywh"] == pytest.approx(shown, abs=0.02)
            assert (rows[place]["confidence"], rows[place]["state"]) == (row["confidence"], row["state"])
        server.kill()
    assert set(tmp_path.glob("*.aerotrack")) == files

    server = studio(f"odd/{source}")
    assert server.send("redo")["targets"][2]["keys"][0]["box"] == list(box(4, 4, 10, 10) if box else (4, 4, 10, 10))
    server.send("track")
    assert server.settled()["pending"] == 0  # The frames that it did not count are tracked too.


def test_format_1_work_is_refused_for_another_source(command, tmp_path):
    shutil.copytree(Path(__file__).parent / "154f143", tmp_path, dirs_exist_ok=True)
    [work] = tmp_path.glob("wide-*.aerotrack")
    before = work.read_bytes()
    assert "another source" in command("studio", "odd/mirrored.mp4", "--work", work).stderr
    assert work.read_bytes() == before
