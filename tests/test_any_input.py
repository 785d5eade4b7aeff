"""Whatever users give, they get a result or an error that is theirs to read: never a crash, a hang or NaN."""

import resource
import subprocess
import sys
import zlib
from contextlib import suppress

import cv2
import msgspec
import numpy as np
import pytest
from aerotrack.io.exports.csv_file import SavedTrack
from hypothesis import given, settings
from hypothesis import strategies as st

import aerotrack
from aerotrack import AerotrackError
from aerotrack.cli.options import parse_assignments, parse_numbers
from aerotrack.detectors.detection_files import DetectionFile
from aerotrack.evaluation.experiments import read_experiment
from aerotrack.io.mark_files import read_marks
from aerotrack.io.sources.moments import parse_moment
from aerotrack.io.tables.boxes import read_boxes
from aerotrack.mot.settings import ScanSettings
from aerotrack.pipeline.batches import _read_manifest
from aerotrack.trackers.catalogue import HAND_CRAFTED
from aerotrack.trackers.registry import tracker_class

CVAT = '<annotations><track id="1" label="a">'
CVAT += '<box frame="0" xtl="1" ytl="2" xbr="9" ybr="8" rotation="5"/></track></annotations>'
FORMATS = {
    "marks": (
        "frame,id,label,x,y,w,h\n0,1,car,1.5,2,30,40\n5,1,,,,,\n",
        lambda path: [m.box or 0 for m in read_marks(path)],
    ),
    "cvat": (CVAT, lambda path: [mark.box or 0 for mark in read_marks(path)]),
    "track": (
        "frame,time,id,label,x,y,w,h,confidence,state\n0,0.0,1,a,1,2,3,4,0.5,lost\n1,0.1,1,a,1,2,3,4,1,tracking\n",
        lambda path: [
            (*t.result.box, t.result.confidence, s.time) for s in SavedTrack(path).steps((9, 9)) for t in s.targets
        ],
    ),
    "manifest": ("source,x,y,w,h\na.mp4,1,2,3,4\nb.mp4,5,6,7,8\n", lambda path: [len(_read_manifest(path))]),
    "detections": ("1,-1,1,2,3,4,0.5,-1,-1,-1\n2,-1,5,6,7,8,0.9,-1,-1,-1\n", lambda path: DetectionFile(path).all[:2]),
    "boxes": ("1,2,3,4\n5.5,6,7,8\n", lambda path: [read_boxes(path).shape]),
    "experiment": ('[a]\ntracker = "dartcf"\niterations = [1, 2]\n', lambda path: [len(read_experiment(path))]),
}
PIECES = st.sampled_from(
    [*',;\t "\n\r#.-e=[]<>/\x00é', "", "nan", "inf", "1e999", "9" * 30, "1,000", "x", "true", "\ufeff", "-1", "²"]
)


@pytest.mark.parametrize("kind", FORMATS)
@settings(max_examples=300)
@given(
    st.lists(st.tuples(st.integers(0, 130), st.integers(0, 4), PIECES), max_size=4),
    st.sampled_from(["utf-8", "utf-16", "cp1252"]),
)
def test_any_text_file(tmp_path, kind, edits, encoding):
    text, read = FORMATS[kind]
    for place, length, piece in edits:
        text = text[: place % (len(text) + 1)] + piece + text[place % (len(text) + 1) + length :]
    (tmp_path / "file").write_bytes(text.encode(encoding, "replace"))
    try:
        assert all(np.isfinite(values).all() for values in read(tmp_path / "file"))
    except AerotrackError:
        assert edits


@settings(max_examples=300)
@given(st.lists(PIECES | st.sampled_from("0159:s"), max_size=7).map("".join))
def test_any_option_text(text):
    for parse in (
        parse_moment,
        lambda x: parse_numbers("--box", x, "", 4),
        lambda x: aerotrack.create("kcf", **parse_assignments([f"cell={x}"])),
    ):
        with suppress(AerotrackError):
            assert "nan" not in repr(getattr(parse(text), "settings", ""))


def extremes(kind):
    """Up to three settings, each at an end of its range or at another of its choices."""
    choices = []
    for field in msgspec.inspect.type_info(kind).fields:
        plain = getattr(field.type, "type", field.type)
        values = getattr(plain, "values", None) or ((plain.ge, plain.le) if hasattr(plain, "ge") else (True, False))
        choices += [(field.name, value) for value in values]
    return st.lists(st.sampled_from(choices), min_size=1, max_size=3).map(dict)


@pytest.mark.parametrize("name", [*HAND_CRAFTED, "dartcf-lt", "nanotrack-lt"])
@settings(max_examples=12)
@given(st.data())
def test_any_settings(usable, images, scene, name, data):
    with suppress(AerotrackError):
        tracker = aerotrack.create(usable(name), **data.draw(extremes(tracker_class(name).settings_class)))
        for result in [tracker.init(images[0], scene.box(0)), *map(tracker.update, images[1:3])]:
            assert np.isfinite([*result.box, result.confidence]).all()


@given(
    extremes(ScanSettings),
    st.lists(st.tuples(*[st.floats(-50, 700)] * 2, *[st.floats(0, 1e4)] * 2, st.floats(-1, 2)), max_size=6),
)
def test_any_scan_settings_and_detections(images, chosen, rows):
    with suppress(AerotrackError):
        scanner = aerotrack.Scanner(**chosen)
        for image in images[:4]:
            assert all(
                np.isfinite([*t.result.box, t.result.confidence]).all() for t in scanner.update(image[:90, :160], rows)
            )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("track wide --box 1,1,9,9", "limit is 16384"),
        ("scan wide", "limit is 16384"),
        ("track VIDEO --targets many.csv", "limit is 1000"),
        ("track VIDEO --targets huge", "limit of 64 MB"),
        ("export huge", "limit of 256 MB"),
        ("scan VIDEO --detections huge", "limit of 64 MB"),
        ("batch huge -o out", "limit of 64 MB"),
        ("track vast --box 1,1,9,9", "limit"),
        ("scan VIDEO --ignore vast/0.png", "limit"),
        ("track VIDEO --box 1,1,1e7,9", "four times"),
    ],
)
def test_limits_refuse_within_two_gigabytes(tmp_path, video, vast_image, line, cause):
    (tmp_path / "wide").mkdir()
    (tmp_path / "vast").mkdir()
    (tmp_path / "vast/0.png").write_bytes(vast_image)
    cv2.imwrite(tmp_path / "wide/0.png", np.zeros((16, 17000), np.uint8))
    (tmp_path / "many.csv").write_text("x,y,w,h\n" + "1,1,9,9\n" * 1001)
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(3 * 2**30)
    done = subprocess.run(
        [sys.executable, "-m", "aerotrack", *line.replace("VIDEO", str(video)).split()],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=120,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31)),
    )
    assert (done.returncode, cause in done.stderr, "Traceback" in done.stderr) == (1, True, False), done.stderr


@pytest.fixture(scope="session")
def vast_image():
    """A PNG that claims 30,000 pixels a side."""
    data = bytearray(cv2.imencode(".png", np.zeros((9, 9, 3), np.uint8))[1])
    data[16:24] = (30_000).to_bytes(4) * 2
    data[29:33] = zlib.crc32(data[12:29]).to_bytes(4)
    return bytes(data)
