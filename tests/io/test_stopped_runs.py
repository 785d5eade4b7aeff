"""However a run ends, it leaves files that open, and destroys nothing."""

import csv
import json
import os
import resource
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from xml.etree import ElementTree

import av
import cv2
import pytest

TRACK = ["track", "frames", "--box", "9,9,30,30", "--tracker", "kcf"]
EVERYTHING = ["-o", "t.xml", "--export", "coco=t.json", "--export", "csv=t.csv", "--render", "t.mp4"]


@pytest.fixture(autouse=True)
def frames(images, tmp_path):
    """A folder that takes far longer than any test waits."""
    (tmp_path / "frames").mkdir()
    for number in range(6):
        cv2.imwrite(tmp_path / f"frames/{number}.jpg", images[min(number, 6 - number)][:144, :256])
    for number in range(6, 6000):
        (tmp_path / f"frames/{number}.jpg").symlink_to(f"{number % 6}.jpg")


@contextmanager
def under_way(folder, *arguments, growing="t.csv", **options):
    """Yields the command's process once it has written some rows."""
    line = [sys.executable, "-m", "aerotrack", *TRACK, *arguments]
    with subprocess.Popen(line, cwd=folder, stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            while not ((folder / growing).exists() and (folder / growing).stat().st_size > 2000):
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.01)
            yield process
        finally:
            process.kill()


def frames_in(path):
    """As many as a player shows. A file that was cut short may end in the middle of one."""
    count = 0
    with av.open(path) as container, suppress(av.InvalidDataError):
        for _ in container.decode(video=0):
            count += 1
    return count


def rows_in(path):
    rows = list(csv.DictReader(path.read_text().splitlines()))
    assert {row["state"] for row in rows} <= {"tracking", "uncertain", "lost"}
    return len(rows)


@pytest.mark.parametrize("names", ["SIGHUP", "SIGHUP SIGHUP", "SIGTERM SIGHUP", "SIGINT"])
def test_a_signal_leaves_every_output_whole(tmp_path, names):
    with under_way(tmp_path, *EVERYTHING) as process:
        process.stderr.close()  # As when the terminal has gone.
        for name in names.split():
            process.send_signal(signal.Signals[name])
        assert process.wait(120) != 0
    rows = rows_in(tmp_path / "t.csv")
    assert len(ElementTree.parse(tmp_path / "t.xml").findall("track/box[@outside='0']")) == pytest.approx(rows, abs=1)
    assert len(json.loads((tmp_path / "t.json").read_text())["images"]) == pytest.approx(rows, abs=1)
    assert frames_in(tmp_path / "t.mp4") == pytest.approx(rows, abs=1)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["frames", "t.csv", "t.json", "t.mp4", "t.xml"]


def test_a_run_under_nohup_goes_on(tmp_path):
    with under_way(tmp_path, "-o", "t.csv", preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)) as process:
        process.send_signal(signal.SIGHUP)
        assert process.wait(200) == 0
    assert rows_in(tmp_path / "t.csv") == 6000


@pytest.mark.parametrize("video", ["t.mp4", "t.mov", "t.mkv"])
def test_a_killed_run_leaves_its_rows_and_a_video_that_plays(command, tmp_path, video):
    with under_way(tmp_path, "-o", "t.csv", "--render", video):
        pass
    assert frames_in(tmp_path / video) > rows_in(tmp_path / "t.csv") - 10
    assert command(*TRACK, "--end", 3, "-o", "t.csv", "--overwrite").returncode == 0  # Its claim has ended with it.


@pytest.mark.parametrize(
    "outputs", [EVERYTHING, ["-o", "t.xml"], ["-o", "t.json"], ["--render", "t.mkv", "-o", "t.xml"]]
)
def test_a_full_disk_leaves_files_that_open(command, tmp_path, outputs):
    done = command(*TRACK, *outputs, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000)))
    assert (done.returncode, "Cannot write t." in done.stderr) == (1, True)
    counts = {
        ".xml": lambda path: len(ElementTree.parse(path).findall("track/box")),
        ".json": lambda path: len(json.loads(path.read_text())["annotations"]),
        ".csv": rows_in,
        ".mp4": frames_in,
        ".mkv": frames_in,
    }
    written = [name.rpartition("=")[2] for name in outputs[1::2]]
    assert min(counts[(tmp_path / name).suffix](tmp_path / name) for name in written) > 5


@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_stopped_rerun_leaves_the_finished_files_and_its_own_beside_them(command, tmp_path, name):
    command(*TRACK, "--end", 5, *EVERYTHING)
    (tmp_path / "t.partial.csv").write_text("mine")
    finished = {path: path.read_bytes() for path in tmp_path.glob("t.*")}
    with under_way(tmp_path, *EVERYTHING, "--overwrite", growing="t.partial-2.csv") as process:
        process.send_signal(signal.Signals[name])
        said = process.communicate(timeout=120)[1]
    assert {path: path.read_bytes() for path in finished} == finished
    assert rows_in(tmp_path / "t.partial-2.csv") > 20
    assert name == "SIGKILL" or "t.partial-2.csv" in said


def test_a_finished_rerun_takes_the_place_and_keeps_the_link_and_the_permissions(command, tmp_path):
    (tmp_path / "real.csv").write_text("old")
    (tmp_path / "real.csv").chmod(0o600)
    (tmp_path / "t.csv").symlink_to("real.csv")
    assert command(*TRACK, "--end", 5, "-o", "t.csv", "--overwrite").returncode == 0
    assert (rows_in(tmp_path / "real.csv"), (tmp_path / "real.csv").stat().st_mode & 0o777) == (6, 0o600)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["frames", "real.csv", "t.csv"]


@pytest.mark.parametrize(
    "second", [["-o", "t.csv"], ["-o", "frames/../t.csv"], ["--render", "t.mp4"], ["--export", "yolo=set"]]
)
def test_a_second_run_on_an_output_is_refused(command, tmp_path, second):
    with under_way(tmp_path, "-o", "t.csv", "--render", "t.mp4", "--export", "yolo=set") as process:
        process.send_signal(signal.SIGSTOP)
        done = command(*TRACK, "--end", 3, *second, "--overwrite")
    assert (done.returncode, "Another run is writing" in done.stderr) == (1, True)
    assert rows_in(tmp_path / "t.csv") > 20


@pytest.mark.parametrize("kind", ["csv", "cvat", "coco"])
def test_a_pipe_or_a_device_is_written_as_it_is(command, kind):
    done = command(*TRACK, "--end", 2, "--format", kind, "-o", "/dev/stdout")
    assert done.returncode == 0
    assert {"csv": "2,0.0667,1,", "cvat": "</annotations>", "coco": "frame_000002.jpg"}[kind] in done.stdout


def test_a_closed_standard_output_is_named_and_harms_no_file(command, tmp_path):
    closed = {"preexec_fn": lambda: os.close(1)}
    assert "Standard output is closed" in command(*TRACK, "--end", 3, **closed).stderr
    assert command(*TRACK, "--end", 3, "-o", "t.csv", **closed).returncode == 0
    assert rows_in(tmp_path / "t.csv") == 4


def test_a_reader_that_leaves_ends_the_run_and_the_files_open(tmp_path):
    with under_way(tmp_path, "--format", "mot", "--export", "csv=t.csv", "--render", "t.mp4", stdout=-1) as process:
        process.stdout.close()
        assert "Traceback" not in process.stderr.read()
        assert process.wait() != 0
    assert frames_in(tmp_path / "t.mp4") > 20
