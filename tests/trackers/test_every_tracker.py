"""Inputs that break trackers. Every registered tracker must pass, within its own bounds in `bounds.toml`."""

import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import pytest
from footage import textured
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numba.core import event
from stand_ins import narrow_mdnet, replace_siamese_networks

import aerotrack
from aerotrack.core.boxes import Box, overlap
from aerotrack.core.errors import InputError
from aerotrack.trackers.catalogue import DEEP_FEATURES, HAND_CRAFTED, TRACKERS

BOUNDS = tomllib.loads(Path(__file__).with_name("bounds.toml").read_text("utf-8"))

SMALL = {"min_resolution": 120, "max_resolution": 120}
SHORT_TRAINING = {"samples": 3, "first_iterations": 40}
LIGHTER = {
    "asrcf": SMALL,
    "eco": SMALL | SHORT_TRAINING,
    "ccot": SMALL | SHORT_TRAINING,
    "rt-mdnet": {
        "first_samples": 200,
        "first_iterations": 100,
        "iterations": 10,
        "candidates": 192,
        "learning_rate": 3e-3,
    },
}
"""Settings that keep the networks quick."""
FOLLOWS_PATCHES = *HAND_CRAFTED, "dartcf-lt"
"""These follow any patch of texture. A network follows only an object that stands out."""
COARSE = "kcf", "samf", "meem", *DEEP_FEATURES
"""These move by whole cells, or have large ones."""


@pytest.fixture(params=[name for name in TRACKERS if name != "sam2"])  # Too slow for these: see test_sam2.py.
def make(request, usable, monkeypatch):
    """Trackers that need their authors' checkpoints get stand-ins."""
    name = request.param
    if name == "rt-mdnet":
        monkeypatch.setenv("AEROTRACK_MODELS", str(request.getfixturevalue("narrow_models")))
    elif TRACKERS[name].needs.startswith("checkpoint"):
        replace_siamese_networks(monkeypatch)
    return lambda: aerotrack.create(usable(name), **LIGHTER.get(name, {}))


@pytest.fixture(scope="session")
def narrow_models(tmp_path_factory):
    from safetensors.torch import save_file

    folder = tmp_path_factory.mktemp("models")
    (folder / "rt-mdnet").mkdir()
    save_file(narrow_mdnet(), folder / "rt-mdnet/weights.safetensors")
    return folder


def run(tracker, frames, box):
    """The result for each frame, the first included."""
    first, *others = frames
    return [tracker.init(first, box), *map(tracker.update, others)]


def bound(measure, tracker):
    return BOUNDS[measure].get(tracker.name, BOUNDS[measure]["default"])


def assert_at_least(measure, tracker, value):
    assert value >= bound(measure, tracker), measure


def assert_at_most(measure, tracker, value):
    assert value <= bound(measure, tracker), measure


def least_overlap(results, scene):
    return min(overlap(result.box, scene.box(number)) for number, result in enumerate(results))


def test_the_bounds_name_only_trackers_that_exist():
    for bounds in BOUNDS.values():
        assert bounds.keys() <= {"default", *TRACKERS}


def test_results_have_the_documented_form(make, images, scene):
    tracker = make()
    results = run(tracker, images, scene.box(0))
    assert results[0].box == scene.box(0)
    for result in results:
        assert {type(value) for value in (*result.box, result.confidence)} == {float}
        assert result.confidence <= 1
        assert result.state == "tracking"
    assert_at_least("overlap", tracker, least_overlap(results, scene))
    assert_at_least("confidence", tracker, min(result.confidence for result in results))


class OddBox(NamedTuple):
    """A first box in a frame of 640 × 360, and the measures that bound the errors of the last."""

    box: Box
    x_measure: str
    y_measure: str
    size_measure: str = "size_error"
    way: int = 1
    """1 if the target moves right and down, and -1 if left and up."""


ODD_BOXES = {
    "fractional": OddBox(Box(200.37, 120.81, 40.5, 30.25), "drift", "drift"),
    "2x2": OddBox(Box(300, 200, 2, 2), "drift", "drift", "size_error_of_slivers"),
    "500x4": OddBox(Box(60, 200, 500, 4), "drift_along", "drift_across_wide", "size_error_of_slivers"),
    "4x300": OddBox(Box(300, 20, 4, 300), "drift_across_tall", "drift_along", "size_error_of_slivers"),
    "whole frame": OddBox(Box(0, 0, 640, 360), "drift_of_whole_frame", "drift_of_whole_frame"),
    "partly before": OddBox(Box(-15, -12, 60, 50), "drift_from_outside", "drift_from_outside"),
    "partly beyond": OddBox(Box(600, 320, 60, 60), "drift_from_outside", "drift_from_outside", way=-1),
}
LONG_SIDE = 100
"""Pixels. On a longer box, a coarse tracker's cell is too large to notice a pixel a frame."""


def sliding_views(box, speed, count, as_an_object):
    """Frames of a ground that moves right and down by `speed` pixels a frame. The box is the target in the first."""
    margin = 60
    ground = textured(800, 480)
    if as_an_object:
        x, y, w, h = np.round(box).astype(int)
        red_object = ground[:h, :w] // 2 + (0, 0, 127)
        ground = ground // 4 + 90
        ground[margin + y : margin + y + h, margin + x : margin + x + w] = red_object
    corners = [margin - speed * step for step in range(count)]
    return [ground[corner : corner + 360, corner : corner + 640] for corner in corners]


@pytest.mark.parametrize("case", ODD_BOXES.values(), ids=ODD_BOXES)
def test_odd_first_boxes_are_tracked(make, case):
    tracker = make()
    steps = 12
    speed = case.way
    if tracker.name in COARSE and max(case.box.size) > LONG_SIDE:
        speed *= 4
    frames = sliding_views(case.box, speed, steps + 1, as_an_object=tracker.name not in FOLLOWS_PATCHES)
    last = run(tracker, frames, case.box)[-1].box

    true_centre = np.add(case.box.centre, steps * speed)
    x_error, y_error = abs(last.centre - true_centre)
    size_errors = abs(np.divide(last.size, case.box.size) - 1)
    assert_at_most(case.x_measure, tracker, x_error)
    assert_at_most(case.y_measure, tracker, y_error)
    assert_at_most(case.size_measure, tracker, size_errors.max())


@pytest.mark.parametrize("way", [(1, 0), (-1, 0), (0, 1), (0, -1)])
def test_a_target_is_followed_across_each_edge(make, way):
    """A target of 40 pixels starts in the middle of a frame of 200, and leaves at 4 pixels a frame."""
    tracker = make()
    ground = textured(720, 720) // 4 + 90
    ground[340:380, 340:380] = textured(40, 40)
    travels = 4 * np.arange(34)
    shifts = np.outer(travels, way)
    frames = [ground[260 - y : 460 - y, 260 - x : 460 - x] for x, y in shifts]
    results = run(tracker, frames, (80, 80, 40, 40))
    assert np.isfinite([result.box for result in results]).all()

    centres = np.array([result.box.centre for result in results])
    errors = np.linalg.norm(centres - (100 + shifts), axis=1)
    pixels_outside = travels - 80
    must_be_held = pixels_outside <= bound("held_outside", tracker)
    assert_at_most("drift_at_the_edge", tracker, errors[must_be_held].max())


@pytest.mark.parametrize(
    ("box", "fault"),
    [
        ((10, 10, 0, 5), "no area"),
        ((10, 10, 5, -5), "no area"),
        ((np.nan, 10, 5, 5), "not finite"),
        ((10, 10, np.inf, 5), "not finite"),
        ((640, 10, 5, 5), "outside"),
        ((10, -5, 5, 5), "outside"),
        ((0, 0, 1e9, 5), "as large"),
    ],
)
def test_a_bad_box_is_named_with_the_frame_size(make, images, box, fault):
    with pytest.raises(InputError, match=f"{fault}.*640x360") as caught:
        make().init(images[0], box)
    assert str(Box(*box)) in str(caught.value)


@pytest.mark.parametrize("box", [None, (1, 2, 3), "1234", (1, 2, 3, "wide")])
def test_a_box_is_four_numbers(make, images, box):
    with pytest.raises(InputError, match="four numbers"):
        make().init(images[0], box)


def grey(image):
    return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def read_only(image):
    image = image.copy()
    image.flags.writeable = False
    return image


def thermal(image, number):
    """A narrow band, a gain jump, and a dead and a hot pixel beside the target."""
    deep = grey(image).astype(np.uint16) + 7000
    if number >= 6:
        deep *= 3
    deep[200, 360] = 0
    deep[210, 370] = 65535
    return deep


LOSSLESS = {
    "BGRA": lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2BGRA),
    "column-major": np.asfortranarray,
    "reversed channels": lambda image: image[..., ::-1].copy()[..., ::-1],
    "reversed rows": lambda image: image[::-1].copy()[::-1],
    "cropped view": lambda image: np.pad(image, [(3, 3), (3, 3), (0, 0)])[3:-3, 3:-3],
    "read-only": read_only,
}
KINDS = {
    "BGR": lambda image, _: image,
    "grey": lambda image, _: grey(image),
    "grey with an axis": lambda image, _: grey(image)[..., None],
    "16-bit colour": lambda image, _: image.astype(np.uint16) * 257,
    "16-bit thermal": thermal,
}


@pytest.mark.parametrize("layout", LOSSLESS)
def test_the_array_layout_changes_nothing(make, images, scene, layout):
    frames = [LOSSLESS[layout](image) for image in images[:3]]
    found = run(make(), frames, scene.box(0))
    expected = run(make(), images[:3], scene.box(0))
    np.testing.assert_allclose([result.box for result in found], [result.box for result in expected], atol=0.001)


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_frame_is_tracked_untouched_and_without_compiling(make, images, scene, kind):
    frames = [KINDS[kind](image, number) for number, image in enumerate(images[:12])]
    copies = [frame.copy() for frame in frames]
    tracker = make()
    with event.install_recorder("numba:compile") as compilations:
        results = run(tracker, frames, scene.box(0))
    assert not compilations.buffer
    assert np.array_equal(frames, copies)
    assert all(result.state != "lost" for result in results)
    assert_at_least("overlap_on_each_kind", tracker, least_overlap(results, scene))


def test_a_repeated_frame_keeps_the_box(make, images, scene):
    results = run(make(), [images[0]] * 30, scene.box(0))
    assert {result.box for result in results} == {scene.box(0)}
    assert {result.state for result in results} == {"tracking"}


@pytest.mark.parametrize("level", [np.uint8(0), np.uint8(128), np.uint8(255), np.uint16(9000)])
def test_a_flat_picture_keeps_the_box(make, level):
    box = 100, 80, 40, 30
    results = run(make(), [np.full((240, 320, 3), level)] * 30, box)
    assert {result.box for result in results} == {box}
    assert all(0 <= result.confidence <= 1 for result in results)


def test_black_frames_are_not_a_success(make, images, scene):
    results = run(make(), [*images[:5], *[np.zeros_like(images[0])] * 30], scene.box(0))
    assert {result.state for result in results[5:]} == {"lost"}


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (None, "NoneType"),
        (np.zeros((180, 320, 3), np.uint8), "from 640x360 to 320x180"),
        (np.zeros((360, 640, 3), bool), "bool"),
        (np.zeros((360, 640, 2), np.uint8), "shape"),
        (np.zeros((0, 0), np.uint8), "shape"),
        (np.zeros((2, 20000), np.uint8), "limit"),
    ],
)
def test_a_bad_frame_is_named_and_does_no_harm(make, images, scene, frame, cause):
    tracker = make()
    tracker.init(images[0], scene.box(0))
    with pytest.raises(InputError, match=cause):
        tracker.update(frame)
    assert tracker.update(images[1]) == run(make(), images[:2], scene.box(0))[1]


def test_a_correction_is_followed(make, images, scene):
    tracker = make()
    run(tracker, images[:5], scene.box(0))
    jump = -150
    frames = [np.roll(image, jump, axis=1) for image in images[5:12]]
    boxes = [scene.box(number)._replace(x=scene.box(number).x + jump) for number in range(5, 12)]
    assert tracker.correct(frames[0], boxes[0]).box == boxes[0]
    results = [tracker.update(frame) for frame in frames[1:]]
    assert results[-1].state == "tracking"
    assert_at_least("overlap_after_a_correction", tracker, overlap(results[-1].box, boxes[-1]))


@pytest.mark.parametrize("elapsed", [-1, np.nan, np.inf, "soon"])
def test_a_bad_elapsed_time_is_named(make, images, scene, elapsed):
    tracker = make()
    tracker.init(images[0], scene.box(0))
    with pytest.raises(InputError, match="elapsed"):
        tracker.update(images[1], elapsed)


def test_update_needs_init(make, images):
    with pytest.raises(InputError, match="init"):
        make().update(images[0])


def test_a_second_init_starts_afresh(make, images, scene):
    used = make()
    images = images[:7]
    run(used, [image[::2, ::2] for image in images], (30, 40, 90, 20))
    assert run(used, images, scene.box(0)) == run(make(), images, scene.box(0))


def test_trackers_in_two_threads_are_independent(make, images, scene):
    def follow(box):
        return run(make(), images[:7], box)

    boxes = [scene.box(0), (100, 60, 40, 22)]
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(follow, boxes)) == [follow(box) for box in boxes]


def can_mark_a_target(box, width, height):
    """Whether the box must be accepted in a frame of this size. All others must be refused."""
    has_area = box.w > 0 and box.h > 0
    is_in_view = box.x < width and box.y < height and box.x + box.w > 0 and box.y + box.h > 0
    is_oversized = box.w > 4 * width or box.h > 4 * height
    is_in_shares = min(box) >= 0 and max(box) <= 1 and max(box.size) < 1
    return has_area and is_in_view and not is_oversized and not is_in_shares


@st.composite
def boxes_about_a_frame(draw):
    """A frame's width and height, and a box that is in proportion to it, so that most are accepted."""
    width = draw(st.integers(1, 90))
    height = draw(st.integers(1, 90))
    x = draw(st.floats(-0.25 * width, 1.05 * width))
    y = draw(st.floats(-0.25 * height, 1.05 * height))
    w = draw(st.floats(0, 4.2 * width, exclude_min=True))
    h = draw(st.floats(0, 4.2 * height, exclude_min=True))
    return width, height, Box(x, y, w, h)


@settings(max_examples=10)
@given(boxes_about_a_frame())
@example((1, 1, Box(0, 0, 1, 1)))
@example((90, 2, Box(-20, 1.5, 150, 0.01)))
@example((40, 40, Box(0.2, 0.2, 0.5, 0.5)))
def test_on_noise_any_usable_box_gives_finite_results_and_any_other_is_refused(make, case):
    width, height, box = case
    frames = np.random.default_rng(0).integers(0, 256, (5, height, width, 3), np.uint8)
    if can_mark_a_target(box, width, height):
        for result in run(make(), frames, box):
            assert np.isfinite(result.box).all()
            assert min(result.box.size) > 0
            assert 0 <= result.confidence <= 1
    else:
        with pytest.raises(InputError, match="The box"):
            make().init(frames[0], box)
