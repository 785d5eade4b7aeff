"""Inputs that break trackers. Every registered tracker must pass."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from footage import textured
from hypothesis import given, settings
from hypothesis import strategies as st
from numba.core import event
from stand_ins import narrow_mdnet, replace_siamese_networks

import aerotrack
from aerotrack.core.boxes import Box, overlap
from aerotrack.core.errors import InputError
from aerotrack.trackers.catalogue import DEEP_FEATURES, HAND_CRAFTED, TRACKERS

SMALL = {"min_resolution": 120, "max_resolution": 120}
LIGHTER = {
    "asrcf": SMALL,
    **dict.fromkeys(["eco", "ccot"], SMALL | {"samples": 3, "first_iterations": 40}),
    "rt-mdnet": {
        "first_samples": 60,
        "first_iterations": 30,
        "iterations": 3,
        "candidates": 192,
        "learning_rate": 3e-3,
    },
}
"""Settings that keep the networks quick."""
LOOSENESS = {"rt-mdnet": 2}
"""Its boxes are random draws, scored here by a narrow random network."""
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
    frames = iter(frames)
    return [tracker.init(next(frames), box), *map(tracker.update, frames)]


def assert_follows(results, scene, name):
    assert min(overlap(result.box, scene.box(number)) for number, result in enumerate(results)) > 0.55 / LOOSENESS.get(
        name, 1
    )
    assert all(result.state != "lost" for result in results)


def test_results_have_the_documented_form(make, images, scene):
    results = run(make(), images, scene.box(0))
    assert_follows(results, scene, make().name)
    assert results[0].box == scene.box(0)
    assert all(type(value) is float for result in results for value in (*result.box, result.confidence))
    assert all(0.5 < result.confidence <= 1 and result.state == "tracking" for result in results)


@pytest.mark.parametrize(
    "box",
    [(200.37, 120.81, 40.5, 30.25), (300, 200, 2, 2), (60, 200, 500, 4), (300, 20, 4, 300), (0, 0, 640, 360),
     (-15, -12, 60, 50), (600, 320, 60, 60)],
    ids=["fractional", "2x2", "500x4", "4x300", "whole frame", "partly before", "partly beyond"],
)  # fmt: skip
def test_odd_first_boxes_are_tracked(make, box):
    ground, way = textured(800, 480), 1 if box[0] < 600 else -1
    slack, cell = 1, 0
    if make().name not in (
        *HAND_CRAFTED,
        "dartcf-lt",
    ):  # A network follows objects, not patches, and judges their size itself.
        x, y, w, h = np.round(box).astype(int)
        ground, slack = ground // 4 + 90, 2.5
        ground[60 + y : 60 + y + h, 60 + x : 60 + x + w] = textured(800, 480)[:h, :w] // 2 + (0, 0, 127)
    if make().name in COARSE and max(box[2:]) > 100:
        way, cell = 4 * way, max(box[2:]) / 20
    corners = [(60 - way * step, 60 - way * step) for step in range(13)]
    last = run(make(), (ground[y : y + 360, x : x + 640] for x, y in corners), box)[-1].box
    if make().name in LOOSENESS:
        assert np.isfinite(last).all()
        return
    expected = Box(box[0] + 12 * way, box[1] + 12 * way, *box[2:])
    sides = np.maximum(expected.size, max(expected.size) / 32)  # A thin box is followed with its surroundings.
    assert np.all(abs(np.subtract(last.centre, expected.centre)) < cell + slack * (1.5 + 0.1 * sides))
    assert last.size == pytest.approx(expected.size, rel=0.3 * slack)


@pytest.mark.parametrize("way", [(1, 0), (-1, 0), (0, 1), (0, -1)])
def test_a_target_is_followed_across_each_edge(make, way):
    ground = textured(720, 720) // 4 + 90
    ground[340:380, 340:380] = textured(40, 40)
    shifts = [np.multiply(way, 4 * step) for step in range(34)]
    results = run(make(), (ground[260 - y : 460 - y, 260 - x : 460 - x] for x, y in shifts), (80, 80, 40, 40))
    step = 12 if make().name in LOOSENESS else 24  # By then the target is half out.
    assert np.hypot(*np.subtract(results[step].box.centre, 100 + shifts[step])) < 12
    assert np.isfinite([result.box for result in results]).all()


@pytest.mark.parametrize(
    ("box", "fault"),
    [((10, 10, 0, 5), "no area"), ((10, 10, 5, -5), "no area"), ((np.nan, 10, 5, 5), "not finite"),
     ((10, 10, np.inf, 5), "not finite"), ((640, 10, 5, 5), "outside"), ((10, -5, 5, 5), "outside"),
     ((0, 0, 1e9, 5), "as large")],
)  # fmt: skip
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
    deep = grey(image).astype(np.uint16) * (1 if number < 6 else 3) + (7000 if number < 6 else 21000)
    deep[200, 360], deep[210, 370] = 0, 65535
    return deep


LOSSLESS = {
    "BGRA": lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2BGRA),
    "column-major": np.asfortranarray,
    "reversed channels": lambda image: image[..., ::-1].copy()[..., ::-1],
    "reversed rows": lambda image: image[::-1].copy()[::-1],
    "cropped view": lambda image: np.pad(image, [(3, 3), (3, 3), (0, 0)])[3:-3, 3:-3],
    "read-only": read_only,
}
LOSSY = {
    "grey": lambda image, _: grey(image),
    "grey with an axis": lambda image, _: grey(image)[..., None],
    "16-bit colour": lambda image, _: image.astype(np.uint16) * 257,
    "16-bit thermal": thermal,
}


@pytest.mark.parametrize("layout", LOSSLESS)
def test_the_array_layout_changes_nothing(make, images, scene, layout):
    frames = [LOSSLESS[layout](image) for image in images[:3]]
    found, expected = ([result.box for result in run(make(), x, scene.box(0))] for x in (frames, images[:3]))
    np.testing.assert_allclose(found, expected, atol=0.05)


@pytest.mark.parametrize("kind", [*LOSSY, "BGR"])
def test_each_kind_of_frame_is_tracked_untouched_and_without_compiling(make, images, scene, kind):
    frames = [LOSSY.get(kind, lambda image, _: image)(image, number) for number, image in enumerate(images[:12])]
    copies, tracker = [frame.copy() for frame in frames], make()
    with event.install_recorder("numba:compile") as compilations:
        assert_follows(run(tracker, frames, scene.box(0)), scene, tracker.name)
    assert not compilations.buffer
    assert np.array_equal(frames, copies)


def test_a_repeated_frame_keeps_the_box(make, images, scene):
    results = run(make(), [images[0]] * 30, scene.box(0))
    assert overlap(results[-1].box, scene.box(0)) > 0.9
    assert all(result.state == "tracking" for result in results)


@pytest.mark.parametrize("level", [np.uint8(0), np.uint8(128), np.uint8(255), np.uint16(9000)])
def test_a_flat_picture_keeps_the_box(make, level):
    results = run(make(), [np.full((240, 320, 3), level)] * 30, (100, 80, 40, 30))
    assert results[-1].box == pytest.approx((100, 80, 40, 30), abs=0.5)
    assert all(0 <= result.confidence <= 1 for result in results)


def test_black_frames_are_not_a_success(make, images, scene):
    results = run(make(), [*images[:5], *[np.zeros_like(images[0])] * 30], scene.box(0))
    assert {result.state for result in results[7:]} == {"lost"}


@pytest.mark.parametrize(
    ("frame", "cause"),
    [(None, "NoneType"), (np.zeros((180, 320, 3), np.uint8), "from 640x360 to 320x180"),
     (np.zeros((360, 640, 3)), "float64"), (np.zeros((360, 640, 2), np.uint8), "shape"),
     (np.zeros((0, 0), np.uint8), "shape"), (np.zeros((2, 20000), np.uint8), "limit")],
)  # fmt: skip
def test_a_bad_frame_is_named_and_does_no_harm(make, images, scene, frame, cause):
    tracker = make()
    tracker.init(images[0], scene.box(0))
    with pytest.raises(InputError, match=cause):
        tracker.update(frame)
    assert tracker.update(images[1]) == run(make(), images[:2], scene.box(0))[1]


def test_a_correction_is_followed(make, images, scene):
    tracker = make()
    run(tracker, images[:5], scene.box(0))
    frames = [np.roll(image, -150, axis=1) for image in images[5:12]]
    boxes = [scene.box(number)._replace(x=scene.box(number).x - 150) for number in (5, 11)]
    assert tracker.correct(frames[0], boxes[0]).box == boxes[0]
    last = [tracker.update(frame) for frame in frames[1:]][-1]
    assert overlap(last.box, boxes[1]) > 0.6
    assert last.state == "tracking"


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
    used, images = make(), images[:7]
    run(used, [image[::2, ::2] for image in images], (30, 40, 90, 20))
    assert run(used, images, scene.box(0)) == run(make(), images, scene.box(0))


def test_trackers_in_two_threads_are_independent(make, images, scene):
    def follow(box):
        return run(make(), images[:7], box)

    boxes = [scene.box(0), (100, 60, 40, 22)]
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(follow, boxes)) == [follow(box) for box in boxes]


@settings(max_examples=10)
@given(st.integers(1, 90), st.integers(1, 90), st.tuples(*[st.floats(-20, 100)] * 2, *[st.floats(0, 150)] * 2))
def test_any_box_on_noise_gives_finite_results_or_a_clear_error(make, width, height, box):
    frames = np.random.default_rng(0).integers(0, 256, (5, height, width, 3), np.uint8)
    tracker = make()
    try:
        tracker.init(frames[0], box)
    except InputError:
        return
    for result in map(tracker.update, frames[1:]):
        assert np.isfinite(result.box).all()
        assert min(result.box.size) > 0
        assert 0 <= result.confidence <= 1
