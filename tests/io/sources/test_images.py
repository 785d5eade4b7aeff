"""Folders and TIFFs: which images are frames, and what happens to those that are bad."""

import cv2
import numpy as np
import PIL.Image
import pytest
from footage import assert_reached_alike, named_frames, number_of, numbered, until_it_ends

import aerotrack
from aerotrack.io.sources.opening import open_source

FRAMES = [f"frame{number:04}" for number in range(1, 7)]
BARE = [f"{number:04}" for number in range(1, 7)]


def folder_of(path, names):
    path.mkdir(exist_ok=True)
    for number, name in enumerate(names):
        cv2.imwrite(path / f"{name}.png", numbered(number))
    return path


def stack(path, numbers=range(20), mode="RGB", **options):
    first, *rest = (PIL.Image.fromarray(numbered(number)).convert(mode) for number in numbers)
    first.save(path, "TIFF", save_all=True, append_images=rest, **options)
    return path


def at_rate(count, fps=30):
    return [number / fps for number in range(count)]


@pytest.mark.parametrize(
    ("frames", "strays"),
    [
        (FRAMES, ["cover2024"]),
        (BARE, ["cover2024"]),
        (FRAMES, ["cover", "cover1", "thumb_7"]),
        (BARE, ["2024_cover"]),
        (FRAMES, ["frame2024_poster", "Screenshot 2024-05-01 at 10.15.02"]),
        (["DJI_0001_W", "DJI_0002_W", "DJI_0003_W"], ["calibration_01"]),
    ],
)
def test_strays_are_skipped_and_named(tmp_path, caplog, frames, strays):
    source = open_source(folder_of(tmp_path, frames + strays))
    assert_reached_alike(source, at_rate(len(frames)))
    assert {path.stem for path in source.skipped} == set(strays)
    assert all(f"{name}.png" in caplog.text for name in strays)


@pytest.mark.parametrize(
    "names",
    [
        ["DJI_0001_W", "DJI_0002_W", "DJI_0003_Z", "DJI_0004_W", "DJI_0005_W", "DJI_0006_T"],
        ["DJI_20240501101500_0001_W", "DJI_20240501101502_0002_W", "DJI_20240501101504_0003_W", "DJI_20240501101509"],
        ["05-31T23-59-58", "05-31T23-59-59", "05-31T23-59-59.5", "06-01T00-00-00", "06-01T00-00-01"],
        ["1714558500", "1714558500.125", "1714558500.25", "1714558500.5", "1714558501.0"],
        ["Apr30_235957", "Apr30_235958", "Apr30_235959", "May01_000000"],
        ["0001_a3f9", "0002_77bc", "0003_e01d", "0004_9c2e", "0005_beef", "0006_1234"],
        ["f1", "f2", "f3_fixed", "f4", "f50", "f900"],
        ["G0010001", "G0010002", "G0010003", "GX0010004"],
        ["a1", "a2", "a3", "a4", "b1", "b2", "b3"],
        ["a1", "b2", "c3"],
        ["first", "second", "third"],
    ],
)  # fmt: skip
def test_a_sequence_whose_names_vary_is_whole(tmp_path, caplog, names):
    assert [number_of(frame.image) for frame in open_source(folder_of(tmp_path, names))] == list(range(len(names)))
    assert not caplog.text


@pytest.mark.parametrize(
    ("mode", "options"),
    [("RGB", {}), ("L", {"compression": "tiff_lzw"}), ("RGB", {"compression": "tiff_adobe_deflate"}),
     ("L", {"big_tiff": True})],
)  # fmt: skip
def test_each_page_of_a_tiff_is_a_frame(tmp_path, mode, options):
    path = stack(tmp_path / "vol d'été.TIF", mode=mode, **options)
    before = path.read_bytes()
    assert_reached_alike(open_source(path, fps=8), at_rate(20, 8))
    assert path.read_bytes() == before


def test_a_tiff_with_its_high_bytes_first(tmp_path):
    first, *rest = (PIL.Image.fromarray(np.full((8, 8), 7000 + n, ">u2")) for n in range(5))
    first.save(tmp_path / "a.tif", save_all=True, append_images=rest)
    assert (tmp_path / "a.tif").read_bytes()[:2] == b"MM"
    assert [frame.image[0, 0] for frame in open_source(tmp_path / "a.tif")] == list(range(7000, 7005))


def test_a_tiff_too_large_for_memory_is_read_by_name(tmp_path, monkeypatch):
    monkeypatch.setattr("aerotrack.io.sources.folder.images._MOST_BYTES", 0)
    assert_reached_alike(open_source(stack(tmp_path / "a.tif")), at_rate(20))


def test_a_recording_split_into_several_tiffs_is_one(tmp_path):
    stack(tmp_path / "part1.tif", range(8))
    stack(tmp_path / "part2.tif", range(8, 20))
    assert_reached_alike(open_source(tmp_path), at_rate(20))


def test_a_thumbnail_is_no_frame(tmp_path):
    for number in range(3):
        cv2.imwritemulti(str(tmp_path / f"{number}.tif"), [numbered(number), numbered(number)[::4, ::4]])
    assert_reached_alike(open_source(tmp_path), at_rate(3))


def test_a_tiff_cut_short_gives_its_pages_and_the_cause(tmp_path):
    path = stack(tmp_path / "a.tif", compression="tiff_lzw")
    with PIL.Image.open(path) as pages:
        pages.seek(9)
        tenth = pages.tag_v2.offset
    path.write_bytes(path.read_bytes()[: tenth + 20])
    frames, cause = until_it_ends(open_source(path))
    assert [number_of(frame.image) for frame in frames] == list(range(9))
    assert "a.tif is cut short" in cause


@pytest.mark.parametrize("bad", [[0], [3], [2, 3, 5]])
@pytest.mark.parametrize("keep", [0, 60], ids=["empty", "truncated"])
def test_the_last_good_image_stands_in_for_a_bad_one(tmp_path, caplog, bad, keep):
    folder_of(tmp_path, FRAMES)
    for path in (tmp_path / f"{FRAMES[number]}.png" for number in bad):
        path.write_bytes(path.read_bytes()[:keep])
    shown = [max((n for n in range(number + 1) if n not in bad), default=1) for number in range(6)]
    assert_reached_alike(open_source(tmp_path), at_rate(6), shown, firsts=bad)
    assert named_frames(caplog.text) == set(bad)
    assert f"{FRAMES[bad[0]]}.png" in caplog.text


def test_an_image_of_another_size_is_scaled_and_named(tmp_path, caplog):
    cv2.imwrite(folder_of(tmp_path, FRAMES) / "frame0004.png", cv2.resize(numbered(3), (301, 77)))
    steps = list(aerotrack.track(tmp_path, (9, 9, 30, 30), "kcf"))
    assert [(step.size, number_of(step.image)) for step in steps] == [((128, 48), n) for n in range(6)]
    assert "another size at frame 3 (frame0004.png)" in caplog.text


def test_images_that_vanish_end_the_run(tmp_path):
    source = open_source(folder_of(tmp_path, FRAMES))
    (tmp_path / "frame0004.png").unlink()
    frames, cause = until_it_ends(source)
    assert (len(frames), "Cannot read" in cause) == (3, True)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_bytes(b""), "0004.png is damaged"),
        (lambda path: path.unlink(), "image 4 is missing"),
        (lambda path: cv2.imwrite(path, numbered(3)[:30]), "size changed"),
    ],
)
def test_a_benchmark_refuses_a_bad_image(tmp_path, monkeypatch, spoil, cause):
    monkeypatch.setattr("aerotrack.evaluation.bench.executor_for", lambda *_: lambda f, jobs: ((j, f(j)) for j in jobs))
    (tmp_path / "clips").mkdir()
    clip = folder_of(tmp_path / "clips/clip", BARE)
    (clip / "groundtruth.txt").write_text("9,9,30,30\n" * 6)
    spoil(clip / "0004.png")
    outcome = aerotrack.bench(tmp_path / "clips", output=tmp_path / "run", trackers=["kcf"])
    assert outcome.computed == 0
    assert cause in str(outcome.failures)
