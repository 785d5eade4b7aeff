"""Temperatures, radiances and counts, in files and in arrays."""

import cv2
import numpy as np
import pytest

import aerotrack
from aerotrack.core.boxes import Box, overlap
from aerotrack.core.errors import InputError
from aerotrack.io.sources.opening import open_source
from aerotrack.studio.pictures import Viewer

COUNT = 16


def body(number):
    return Box(40 + 2 * number, 50 + number, 8, 8)


def warmth(number):
    """From about 0 to 1: a warm body that crosses smooth ground."""
    ground = cv2.resize(np.random.default_rng(0).random((4, 5)), (160, 128), interpolation=cv2.INTER_CUBIC)
    rows, columns = np.indices(ground.shape) + 0.5
    x, y = body(number).centre
    spot = np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / 8)
    return 0.2 * ground + 0.7 * spot + np.random.default_rng(number).normal(0.05, 0.004, ground.shape)


def with_holes(values, mark):
    values = values.astype(np.float32)
    values[np.random.default_rng(1).random(values.shape) < 0.01] = mark
    values[:, -12:] = mark
    return values


def with_border(values, mark):
    values[-10:] = mark
    return values.astype(np.float32)


KINDS = {
    "celsius": lambda values: (18 + 19 * values).astype(np.float32),
    "zero-to-one": lambda values: values.astype(np.float32),
    "narrow-kelvin": lambda values: (293 + 0.3 * values).astype(np.float32),
    "frost": lambda values: -40 + 9 * values,
    "radiance": lambda values: 1e-9 * values,
    "int16": lambda values: (-300 + 900 * values).astype(np.int16),
    "int32": lambda values: (293_000 + 9000 * values).astype(np.int32),
    "nan": lambda values: with_holes(20 + 9 * values, np.nan),
    "infinite": lambda values: with_holes(20 + 9 * values, -np.inf),
    "no-data": lambda values: with_border(20 + 9 * values, -9999),
    "lowest-float": lambda values: with_border(20 + 9 * values, np.finfo(np.float32).min),
}


@pytest.fixture(params=KINDS, scope="module")
def arrays(request):
    return [KINDS[request.param](warmth(number)) for number in range(COUNT)]


def assert_found(targets):
    assert [np.hypot(*np.subtract(t.result.box.centre, body(COUNT - 1).centre)) < 2 for t in targets] == [True]


def test_arrays_are_tracked_and_left_as_they_were(arrays):
    before = arrays[0].copy()
    tracker = aerotrack.create("dartcf")
    tracker.init(arrays[0], body(0))
    *_, last = map(tracker.update, arrays[1:])
    assert (last.state, overlap(last.box, body(COUNT - 1)) > 0.6) == ("tracking", True)
    assert np.array_equal(arrays[0], before, equal_nan=True)


def test_arrays_are_scanned(arrays):
    *_, last = map(aerotrack.Scanner().update, arrays)
    assert_found(last)


def test_motion_is_found_as_it_is_in_counts(arrays):
    counts = [(7000 + 900 * warmth(number)).astype(np.uint16) for number in range(COUNT)]
    *_, [expected] = map(aerotrack.Scanner("motion").update, counts)
    *_, [found] = map(aerotrack.Scanner("motion").update, arrays)
    assert overlap(found.result.box, expected.result.box) > 0.7


@pytest.mark.parametrize("stacked", [False, True], ids=["folder", "pages"])
def test_tiffs_are_tracked_scanned_and_shown(arrays, tmp_path, stacked):
    path = tmp_path / "all.tif" if stacked else tmp_path
    if stacked:
        cv2.imwritemulti(str(path), arrays)
    else:
        for number, values in enumerate(arrays):
            cv2.imwrite(tmp_path / f"{number}.tiff", values)
    assert_found(list(aerotrack.track(path, body(0), "dartcf"))[-1].visible)
    assert_found(list(aerotrack.scan(path))[-1].visible)
    shown = cv2.imdecode(np.frombuffer(Viewer(open_source(path)).jpeg(0), np.uint8), cv2.IMREAD_GRAYSCALE)
    assert shown[54, 44] > 240
    assert shown[:100, :140].std() > 25


def test_temperatures_are_rendered(tmp_path, command):
    cv2.imwritemulti(str(tmp_path / "a.tif"), [KINDS["nan"](warmth(number)) for number in range(5)])
    done = command("track", "a.tif", "--box", body(0), "--tracker", "dartcf", "--deblur", "--render", "r.mp4")
    assert (done.returncode, "Warning" in done.stderr) == (0, False)
    assert [np.ptp(frame.image[80:, :140]) > 60 for frame in open_source(tmp_path / "r.mp4")] == [True] * 5


@pytest.mark.parametrize(
    "convert", [lambda image: image / 255, np.float32, np.int64, lambda image: (image / 255).astype(np.float16)]
)
def test_colour_pictures_in_other_types_keep_their_colour(images, scene, convert):
    tracker = aerotrack.create("dartcf")
    tracker.init(convert(images[0]), scene.box(0))
    *_, last = (tracker.update(convert(image)) for image in images[1:6])
    assert overlap(last.box, scene.box(5)) > 0.7
    scanner = aerotrack.Scanner()
    scanner.update(convert(images[0]))
    assert scanner.detector == "motion"


@pytest.mark.parametrize("value", [np.nan, np.inf, 0.0, 21.5])
def test_a_frame_of_one_value_is_a_blank_frame(value):
    tracker = aerotrack.create("dartcf")
    tracker.init(warmth(0), body(0))
    assert tracker.update(np.full((128, 160), value)).state != "tracking"
    assert overlap(tracker.update(warmth(1)).box, body(1)) > 0.6


@pytest.mark.parametrize("kind", [bool, complex, object])
def test_what_is_no_number_is_refused(kind):
    with pytest.raises(InputError, match=kind.__name__):
        aerotrack.create("dartcf").init(np.zeros((64, 64), kind), (9, 9, 9, 9))
