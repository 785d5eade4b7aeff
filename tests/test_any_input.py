"""Whatever users give, they get a result or an error that is theirs to read: never a crash, a hang or NaN.

Refusing everything would meet that promise, so each kind of input also has cases that must be accepted.
"""

import resource
import subprocess
import sys
import zlib

import cv2
import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import aerotrack
from aerotrack import AerotrackError
from aerotrack.cli.options import parse_assignments, parse_numbers
from aerotrack.detectors.detection_files import DetectionFile
from aerotrack.evaluation.experiments import read_experiment
from aerotrack.io.mark_files import read_marks
from aerotrack.io.saved_tracks import read_tracks
from aerotrack.io.sources.moments import parse_moment
from aerotrack.io.tables.boxes import read_boxes
from aerotrack.mot.settings import ScanSettings
from aerotrack.pipeline.batches import read_manifest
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
            (*t.result.box, t.result.confidence, s.time) for s in read_tracks(path).steps(None) for t in s.targets
        ],
    ),
    "manifest": ("source,x,y,w,h\na.mp4,1,2,3,4\nb.mp4,5,6,7,8\n", lambda path: [len(read_manifest(path))]),
    "detections": ("1,-1,1,2,3,4,0.5,-1,-1,-1\n2,-1,5,6,7,8,0.9,-1,-1,-1\n", lambda path: DetectionFile(path).all[:2]),
    "boxes": ("1,2,3,4\n5.5,6,7,8\n", lambda path: [read_boxes(path).shape]),
    "experiment": ('[a]\ntracker = "dartcf"\niterations = [1, 2]\n', lambda path: [len(read_experiment(path))]),
}
PIECES = st.sampled_from(
    [*',;\t "\n\r#.-e=[]<>/\x00é', "", "nan", "inf", "1e999", "9" * 30, "1,000", "x", "true", "\ufeff", "-1", "²"]
)
CONTENTS = {
    "marks": [1.5, 2, 30, 40, 0],
    "cvat": [0.754, 1.663, 8.492, 6.674],  # The upright box round one of 8 × 6 that is turned by 5°.
    "track": [1, 2, 3, 4, 0.5, 0, 1, 2, 3, 4, 1, 0.1],
    "manifest": [2],
    "detections": [1, 2, 3, 4, 5, 6, 7, 8, 0.5, 0.9],
    "boxes": [2, 4],
    "experiment": [2],
}
"""The numbers that each reader in `FORMATS` must give for its text."""
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
EDITS = st.lists(st.tuples(st.integers(0, 130), st.integers(0, 4), PIECES), min_size=1, max_size=4)
"""Each is a place in a text, how many characters to cut there, and what to put in."""
OPTION_TEXTS = st.lists(PIECES | st.sampled_from("0159:s"), max_size=7).map("".join)
NUMBERS = st.floats(-1e6, 1e6)
SEPARATORS = st.sampled_from([",", ", ", ";", " ", "\t"])


def numbers_read(kind, text, folder, encoding="utf-8"):
    """Save the text as `given.txt`, and return every number that the format's reader finds in it."""
    _, read = FORMATS[kind]
    path = folder / "given.txt"
    path.write_bytes(text.encode(encoding, "replace"))
    return [number for values in read(path) for number in np.ravel(values)]


def outcome_of(function, *arguments):
    """What the call returns, or the error for users that it raises. Any other error fails the test."""
    try:
        return function(*arguments)
    except AerotrackError as error:
        return error


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\n\n"])
def test_a_sound_file_is_read_however_it_was_saved(tmp_path, kind, encoding, line_end):
    text, _ = FORMATS[kind]
    numbers = numbers_read(kind, text.replace("\n", line_end), tmp_path, encoding)
    assert numbers == pytest.approx(CONTENTS[kind], abs=0.001)


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("fault", ["empty", "prose", "a word for a number"])
def test_an_unsound_file_is_refused_by_name(tmp_path, kind, fault):
    sound, _ = FORMATS[kind]
    texts = {"empty": "", "prose": "Notes of the flight\n", "a word for a number": sound.replace("2", "two", 1)}
    with pytest.raises(AerotrackError, match=r"given\.txt"):
        numbers_read(kind, texts[fault], tmp_path)


@pytest.mark.parametrize("kind", FORMATS)
@settings(max_examples=300)
@given(EDITS, st.sampled_from(ENCODINGS))
def test_any_damaged_file_gives_finite_numbers_or_is_refused_by_name(tmp_path, kind, edits, encoding):
    text, _ = FORMATS[kind]
    for place, length, piece in edits:
        start = place % (len(text) + 1)
        text = text[:start] + piece + text[start + length :]
    outcome = outcome_of(numbers_read, kind, text, tmp_path, encoding)
    if isinstance(outcome, AerotrackError):
        assert "given.txt" in str(outcome)
    else:
        assert np.isfinite(outcome).all()


@given(st.integers(0, 10**9))
def test_any_frame_number_is_a_moment(frame):
    assert parse_moment(str(frame)) == (frame, False)


@given(st.integers(0, 999), st.integers(0, 5999))
def test_any_time_is_a_moment(minutes, hundredths):
    seconds = hundredths / 100
    assert parse_moment(f"{seconds}s") == (seconds, True)
    assert parse_moment(f"{minutes}:{seconds:05.2f}") == (60 * minutes + seconds, True)


@pytest.mark.parametrize("text", ["", "s", "-1", "1e3", "nan", "1,5s", "1:", "1:2:3:4", "²"])
def test_what_is_neither_a_frame_nor_a_time_is_refused(text):
    with pytest.raises(AerotrackError, match="neither a frame's number"):
        parse_moment(text)


def parse_box(text):
    return parse_numbers("--box", text, "X,Y,W,H", 4)


@given(st.tuples(NUMBERS, NUMBERS, NUMBERS, NUMBERS), SEPARATORS, st.sampled_from(["{}", "({})", "[{}]", " {} "]))
def test_any_four_numbers_are_parsed_as_a_box(numbers, separator, wrapping):
    text = separator.join(map(str, numbers))
    assert parse_box(wrapping.format(text)) == numbers


@pytest.mark.parametrize("text", ["", "1,2,3", "1,2,3,4,5", "1,2,,4", "1,2,3,wide", "1234"])
def test_what_is_not_four_numbers_is_refused_as_a_box(text):
    with pytest.raises(AerotrackError, match="--box takes X,Y,W,H"):
        parse_box(text)


@pytest.mark.parametrize("parse", [parse_moment, parse_box])
@settings(max_examples=300)
@given(OPTION_TEXTS)
def test_any_option_text_gives_numbers_or_is_quoted_in_its_refusal(parse, text):
    outcome = outcome_of(parse, text)
    if isinstance(outcome, AerotrackError):
        assert repr(text) in str(outcome)
    else:
        assert all(isinstance(value, int | float) for value in outcome)


def number_in(text):
    """As Python reads it, or NaN."""
    try:
        return float(text.strip())
    except ValueError:
        return np.nan


@settings(max_examples=300)
@given(OPTION_TEXTS | st.floats(-1, 2).map(str))
def test_a_setting_takes_any_text_of_a_number_in_its_range_and_no_other(text):
    assigned = parse_assignments([f"learning_rate={text}"])
    if 0 <= number_in(text) <= 1:
        assert aerotrack.create("kcf", **assigned).settings.learning_rate == number_in(text)
    else:
        with pytest.raises(AerotrackError, match="learning_rate must be a number from 0 to 1"):
            aerotrack.create("kcf", **assigned)


def extremes(settings_class):
    """Up to three of the settings that users are offered, each at an end of its range or at any of its choices."""
    choices = []
    for field in msgspec.inspect.type_info(settings_class).fields:
        if field.name not in settings_class.unused:
            choices += [(field.name, value) for value in extreme_values(field.type.type)]
    return st.lists(st.sampled_from(choices), min_size=1, max_size=3).map(dict)


def extreme_values(field_type):
    if isinstance(field_type, msgspec.inspect.LiteralType):
        return field_type.values
    if isinstance(field_type, msgspec.inspect.BoolType):
        return True, False
    return field_type.ge, field_type.le


def contradiction_in(settings_class, chosen):
    """The words of the refusal, if two settings are out of order. No other values in range may be refused."""
    defaults = msgspec.structs.asdict(settings_class())
    values = defaults | chosen
    for lower, upper in ("min_resolution", "max_resolution"), ("weak", "strong"):
        if lower in values and values[lower] > values[upper]:
            return f"{lower} must not exceed {upper}"
    return None


def assert_finite(results):
    for result in results:
        assert np.isfinite([*result.box, result.confidence]).all()


@pytest.mark.parametrize("name", [*HAND_CRAFTED, "dartcf-lt", "nanotrack-lt", "lightfc-lt"])
@settings(max_examples=12)
@given(st.data())
def test_any_settings_in_range_track_unless_they_contradict(usable, images, scene, name, data):
    settings_class = tracker_class(usable(name)).settings_class
    chosen = data.draw(extremes(settings_class))
    if contradiction := contradiction_in(settings_class, chosen):
        with pytest.raises(AerotrackError, match=contradiction):
            aerotrack.create(name, **chosen)
    else:
        tracker = aerotrack.create(name, **chosen)
        tracker.init(images[0], scene.box(0))
        assert_finite(tracker.update(image) for image in images[1:3])


PLACES = st.floats(-50, 700)
SIDES = st.floats(0, 1e4)
SCORES = st.floats(-1, 2)


@given(extremes(ScanSettings), st.lists(st.tuples(PLACES, PLACES, SIDES, SIDES, SCORES), max_size=6))
def test_any_scan_settings_in_range_take_any_detections_unless_they_contradict(images, chosen, detections):
    if contradiction := contradiction_in(ScanSettings, chosen):
        with pytest.raises(AerotrackError, match=contradiction):
            aerotrack.Scanner(**chosen)
    else:
        scanner = aerotrack.Scanner(**chosen)
        for image in images[:4]:
            assert_finite(target.result for target in scanner.update(image[:90, :160], detections))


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
    assert "Traceback" not in done.stderr
    assert cause in done.stderr
    assert done.returncode == 1


@pytest.fixture(scope="session")
def vast_image():
    """A PNG that claims 30,000 pixels a side."""
    data = bytearray(cv2.imencode(".png", np.zeros((9, 9, 3), np.uint8))[1])
    data[16:24] = (30_000).to_bytes(4) * 2
    data[29:33] = zlib.crc32(data[12:29]).to_bytes(4)
    return bytes(data)
