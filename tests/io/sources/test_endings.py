"""A file that ends early gives its frames and then says so. A whole one never does."""

import csv

import pytest
from footage import X264, X265, counting, encode, joined, number_of, restamped, stored_packets, until_it_ends

from aerotrack.io.sources.opening import open_source

KINDS = {
    "plain.mkv": X264,
    "live.mkv": {"muxer": {"live": "1"}, **X264},
    "vp8.webm": {"codec": "libvpx", "g": "12", "deadline": "realtime"},
    "mpeg4.avi": {"codec": "mpeg4"},
    "jpeg.avi": {"codec": "mjpeg", "pixels": "yuvj420p"},
    "plain.flv": X264,
    "index-first.mp4": {"muxer": {"movflags": "faststart"}, **X264},
    "fragments.mp4": {"muxer": {"movflags": "frag_keyframe+empty_moov"}, **X264},
    "h264.ts": X264,
    "hevc.ts": X265,
    "h264.m2ts": X264,
    "mpeg2.mxf": {"codec": "mpeg2video"},
    "raw.mjpeg": {"codec": "mjpeg", "pixels": "yuvj420p"},
}


@pytest.fixture(params=KINDS, scope="module")
def whole(request, tmp_path_factory):
    return counting(tmp_path_factory.mktemp("whole") / request.param, **KINDS[request.param])


def assert_whole(path, count, caplog):
    frames, cause = until_it_ends(open_source(path))
    assert (len(frames), cause) == (count, None)
    assert "damaged" not in caplog.text


def test_a_whole_file_raises_no_alarm(whole, caplog):
    assert_whole(whole, 60, caplog)


@pytest.mark.parametrize("share", [0.37, 0.5, 0.83])
@pytest.mark.parametrize("filled", [False, True], ids=["cut", "zeros"])
def test_a_part_gives_its_frames_and_the_cause(whole, tmp_path, share, filled):
    data = whole.read_bytes()
    part = data[: int(len(data) * share) | 1]
    path = tmp_path / whole.name
    path.write_bytes(part.ljust(len(data), b"\0") if filled else part)
    frames, cause = until_it_ends(open_source(path))
    assert whole.name in cause
    assert "cut short" in cause
    assert 60 * share - 15 < len(frames) < 60
    assert [(frame.number, number_of(frame.image)) for frame in frames] == [(n, n) for n in range(len(frames))]

    source = open_source(path)
    assert (len(source.times()), source.length) == (len(frames), None)
    assert until_it_ends(source.forwards(5))[1] == until_it_ends(source.forwards(59))[1] == cause
    assert [frame.number for frame in source.backwards(3, 5)] == [5, 4, 3]


def test_a_matroska_file_cut_between_two_clusters(tmp_path):
    data = counting(tmp_path / "a.mkv", muxer={"cluster_time_limit": "400"}, **X264).read_bytes()
    (tmp_path / "a.mkv").write_bytes(data[: data.rindex(b"\x1f\x43\xb6\x75")])
    assert "cut short" in until_it_ends(open_source(tmp_path / "a.mkv"))[1]


def test_a_transport_stream_cut_between_two_packets_of_a_frame(tmp_path):
    path = counting(tmp_path / "a.ts", bf="0", g="12")
    path.write_bytes(path.read_bytes()[: stored_packets(path)[36][0] + 5 * 188])
    assert "cut short" in until_it_ends(open_source(path))[1]


@pytest.mark.parametrize("other", [{"muxer": {"mpegts_start_pid": "999"}}, X265], ids=["id", "codec"])
def test_a_joined_piece_that_cannot_be_read_is_not_left_out_silently(tmp_path, other):
    path = joined(tmp_path / "both.ts", counting(tmp_path / "a.ts"), counting(tmp_path / "b.ts", **other))
    assert "both.ts" in until_it_ends(open_source(path))[1]


@pytest.mark.parametrize("suffix", [".mkv", ".flv", ".mp4", ".ts", ".avi"])
def test_sound_may_outlast_the_picture(tmp_path, suffix, caplog):
    assert_whole(counting(tmp_path / f"a{suffix}", range(20), sound=5), 20, caplog)


@pytest.mark.parametrize("suffix", [".mkv", ".flv", ".mp4", ".ts", ".avi"])
def test_the_rate_may_vary_and_the_picture_may_pause(tmp_path, suffix, caplog):
    stamps = [0, 40, 80, 400, 440, 3000, 3040, 3200, 9000]
    assert_whole(encode(tmp_path / f"a{suffix}", stamps), len(stamps), caplog)


def test_a_matroska_file_may_start_late(tmp_path, caplog):
    early = counting(tmp_path / "a.mkv", bf="0")
    assert_whole(restamped(early, tmp_path / "b.mkv", lambda _, stamp: stamp + 500), 60, caplog)


@pytest.mark.parametrize("name", ["plain.mkv", "mpeg4.avi", "index-first.mp4", "fragments.mp4"])
@pytest.mark.parametrize("trailer", [bytes(5000), b"\xfe\x01 a maker's notes" * 300], ids=["zeros", "notes"])
def test_anything_may_follow_a_file_that_states_its_end(tmp_path, name, trailer, caplog):
    path = counting(tmp_path / name, **KINDS[name])
    path.write_bytes(path.read_bytes() + trailer)
    assert_whole(path, 60, caplog)


def test_half_of_a_matroska_file_keeps_its_rows_and_fails(tmp_path, command):
    data = counting(tmp_path / "half.mkv", **X264).read_bytes()
    (tmp_path / "half.mkv").write_bytes(data[: len(data) // 2])
    done = command("track", "half.mkv", "--box", "9,9,30,30", "--tracker", "kcf", "-o", "t.csv")
    assert done.returncode == 1
    assert "half.mkv is cut short" in done.stderr
    with (tmp_path / "t.csv").open() as rows:
        assert 20 < len(list(csv.DictReader(rows))) < 35


def test_whoever_lists_the_times_is_told_of_the_early_end(tmp_path, caplog):
    path = counting(tmp_path / "a.mkv")
    path.write_bytes(path.read_bytes()[:20_000])
    open_source(path).times()
    assert "a.mkv is cut short" in caplog.text
