"""Time runs forwards, at the true rate, whatever the file's stamps do."""

from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from footage import X264, X265, assert_reached_alike, counting, encode, film, in_fields, joined, restamped

import aerotrack
from aerotrack.core.boxes import overlap
from aerotrack.core.errors import InputError
from aerotrack.io.sources.opening import open_source

WRAP = 2**33 / 90_000
MPEG2 = {"codec": "mpeg2video", "bf": "2", "g": "12"}


def steady(count, rate=25):
    return [number / rate for number in range(count)]


@pytest.mark.parametrize(
    ("suffix", "starts", "options"),
    [
        (".ts", (0, 0), X264),
        (".ts", (0, 0, 0), X265),
        (".ts", (5000, 0, 90_000), X264),
        (".ts", (0, 600), MPEG2),
        (".ts", (0, 1), {"bf": "0"}),
        (".ts", (0, 0), {"g": "1"}),
        (".ts", (WRAP - 0.6,), X264),
        (".ts", (0, WRAP - 0.6), X264),
        (".ts", (1, 2.2, 3.4), X264),
        (".m2ts", (0, 0), X264),
        (".mpg", (0, 0), MPEG2),
        (".mkv", (0, 0), X264),
        (".h264", (0, 0), X264),
    ],
)
def test_time_runs_on_through_joined_pieces(tmp_path, suffix, starts, options, caplog):
    pieces = [
        counting(tmp_path / f"{place}{suffix}", range(30 * place, 30 * place + 30), start=start, **options)
        for place, start in enumerate(starts)
    ]
    source = open_source(joined(tmp_path / f"all{suffix}", *pieces))
    assert_reached_alike(source, steady(30 * len(starts)))
    assert not caplog.text


def test_a_short_pause_between_pieces_is_real_time(tmp_path, caplog):
    pieces = counting(tmp_path / "a.ts", range(30), start=1), counting(tmp_path / "b.ts", range(30, 60), start=5)
    assert_reached_alike(open_source(joined(tmp_path / "c.ts", *pieces)), steady(30) + [4 + t for t in steady(30)])
    assert not caplog.text


@pytest.mark.parametrize("name", ["a.mkv", "a.ts"])
def test_a_time_lapse_keeps_its_long_steps(tmp_path, name):
    path = counting(tmp_path / name, range(5), rate=Fraction(1, 30))
    assert_reached_alike(open_source(path), [0, 30, 60, 90, 120])


def test_a_playlist_is_one_video(tmp_path, caplog):
    assert_reached_alike(open_source(counting(tmp_path / "a.m3u8", muxer={"hls_time": "1"}, g="12")), steady(60))
    assert not caplog.text


def test_a_joined_file_is_tracked_and_rendered_as_one(tmp_path, command, scene, images):
    halves = [film(tmp_path / f"{n}.ts", images[n : n + 15], rate=5, preset="ultrafast", crf="15") for n in (0, 15)]
    joined(tmp_path / "both.ts", *halves)
    line = "--start", "4s", "--both-ways", "--box", scene.box(20), "--tracker", "dartcf", "--render", "r.mp4"
    done = command("track", "both.ts", *line)
    rows = [row.split(",") for row in done.stdout.splitlines()[1:]]
    assert [float(row[1]) for row in rows] == pytest.approx(steady(30, 5))
    boxes = np.array([row[4:8] for row in rows], float)
    assert overlap(boxes, [scene.box(number) for number in range(30)]).min() > 0.5
    assert list(open_source(tmp_path / "r.mp4").times()) == pytest.approx(steady(30, 5))


@pytest.mark.parametrize(
    "stamp_of",
    [
        lambda place, stamp: stamp - Fraction(1, 25) if place == 20 else stamp,
        lambda place, stamp: Fraction(place // 2 * 2, 25),
        lambda place, stamp: 0,
    ],
    ids=["one", "pairs", "all"],
)
def test_repeated_stamps_are_spread_out(tmp_path, stamp_of):
    path = restamped(counting(tmp_path / "a.mkv", bf="0", g="12"), tmp_path / "b.mkv", stamp_of)
    assert_reached_alike(open_source(path), steady(60))


def test_stamps_in_the_order_of_storing_do_not_shuffle_the_frames(tmp_path, caplog):
    """A raw stream with B-frames gets these when it is wrapped without decoding."""
    path = restamped(counting(tmp_path / "a.mp4", **X264), tmp_path / "b.mp4", lambda place, _: Fraction(place, 25))
    assert_reached_alike(open_source(path), steady(60), firsts=range(60))
    assert not caplog.text


@pytest.mark.parametrize(
    ("name", "rate", "options"),
    [
        ("a.h264", 30, X264),
        ("a.h264", Fraction(60_000, 1001), {"bf": "0"}),
        ("a.hevc", 50, X265),
        ("a.m2v", 30, MPEG2),
        ("a.m4v", 15, {"codec": "mpeg4"}),
    ],
)
def test_a_raw_stream_runs_at_its_own_rate(tmp_path, name, rate, options, caplog):
    source = open_source(counting(tmp_path / name, rate=rate, **options))
    assert source.fps == pytest.approx(float(rate))
    assert_reached_alike(source, steady(60, float(rate)))
    assert not caplog.text


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mjpeg", {"codec": "mjpeg", "pixels": "yuvj420p"}),
        ("a.hevc", {"codec": "libx265", "x265-params": X265["x265-params"] + ":vui-timing-info=0"}),
    ],
)
def test_a_raw_stream_without_a_rate_takes_the_users(tmp_path, name, options, caplog):
    path = counting(tmp_path / name, rate=12, **options)
    assert_reached_alike(open_source(path, fps=12), steady(60, 12))
    assert not caplog.text
    assert open_source(path).fps == 25
    assert "--fps" in caplog.text


def test_the_users_rate_overrules_a_raw_streams_but_not_a_containers(tmp_path):
    steps = aerotrack.track(counting(tmp_path / "a.h264", range(3)), (9, 9, 30, 30), "kcf", fps=10)
    assert [step.time for step in steps] == pytest.approx([0, 0.1, 0.2])
    with pytest.raises(InputError, match="its own times"):
        open_source(counting(tmp_path / "a.mp4", range(3)), fps=10)


def test_two_fields_are_one_frame(tmp_path, caplog):
    source = open_source(in_fields(tmp_path / "a.h264", 40))
    assert list(source.times()) == pytest.approx(steady(40))
    assert all(later > earlier for earlier, later in pairwise(frame.image.mean() for frame in source))
    assert not caplog.text


def test_the_length_is_counted_and_decides_whether_detections_fit(tmp_path):
    (tmp_path / "found.txt").write_text("1,-1,9,9,9,9,0.9\n25,-1,9,9,9,9,0.9\n")
    with pytest.raises(InputError, match="the source has 20"):
        aerotrack.scan(counting(tmp_path / "a.mkv", range(20)), detections=tmp_path / "found.txt")


def test_an_edit_list_that_ends_before_the_frames_do_is_no_cut(tmp_path):
    data = bytearray(counting(tmp_path / "a.mp4", bf="0", g="12").read_bytes())
    at = data.index(b"elst") + 12
    data[at : at + 4] = (int.from_bytes(data[at : at + 4]) // 3).to_bytes(4)
    (tmp_path / "a.mp4").write_bytes(data)
    assert_reached_alike(open_source(tmp_path / "a.mp4"), steady(20))


@pytest.mark.parametrize("suffix", [".mkv", ".mp4", ".flv"])
@pytest.mark.parametrize("after", [1, 2, 3, 4, 22, 23, 24, 30])
def test_a_long_pause_among_reordered_frames(tmp_path, suffix, after):
    milliseconds = [40 * number + 60_000 * (number >= after) for number in range(50)]
    source = open_source(encode(tmp_path / f"a{suffix}", milliseconds, **X264))
    assert_reached_alike(source, [stamp / 1000 for stamp in milliseconds])


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_av1_gives_every_frame_after_a_seek(tmp_path, caplog, suffix):
    source = open_source(encode(tmp_path / f"a{suffix}", range(0, 2400, 40), "libsvtav1"))
    assert_reached_alike(source, steady(60))
    assert not caplog.text
