"""Damage is passed over and named. Every frame keeps its number and its time."""

import numpy as np
import pytest
from footage import (
    X264,
    X265,
    assert_reached_alike,
    counting,
    film,
    grainy,
    joined,
    named_frames,
    number_of,
    stored_packets,
)

import aerotrack
from aerotrack.core.boxes import overlap
from aerotrack.core.errors import InputError
from aerotrack.io.sources.opening import open_source
from aerotrack.io.sources.video import VideoFile

TIMES = [number / 25 for number in range(60)]
CLOSED = {"x264-params": X264["x264-params"].replace("open-gop=1", "open-gop=0")}


def without(path, start, count=188):
    data = path.read_bytes()
    path.write_bytes(data[:start] + data[start + count :])
    return path


def overwritten(path, start, count):
    data = bytearray(path.read_bytes())
    data[start : start + count] = bytes(count)
    path.write_bytes(data)
    return path


def sure_outside(first, stop):
    """The numbers that the pictures show, but for those that the damage may have touched."""
    return [None if first <= number < stop else number for number in range(60)]


@pytest.mark.parametrize("options", [CLOSED, X265, {"codec": "mpeg2video", "bf": "2"}], ids=["h264", "hevc", "mpeg2"])
@pytest.mark.parametrize("frame", [23, 24, 26, 28, 52])
@pytest.mark.parametrize("packet", [0, 1], ids=["start", "middle"])
def test_a_transport_stream_that_lacks_one_packet(tmp_path, caplog, options, frame, packet):
    path = counting(tmp_path / "a.ts", **options)
    source = open_source(without(path, stored_packets(path)[frame][0] + 188 * packet))
    nearby = range(frame - 6, frame + 13)  # From the frame that is stored before it, to the next key frame.
    assert_reached_alike(source, TIMES, sure_outside(nearby.start, nearby.stop), firsts=[frame - 1, frame, frame + 1])
    assert frame in named_frames(caplog.text) <= set(nearby)


@pytest.mark.parametrize(("suffix", "stride"), [(".ts", 188), (".m2ts", 192)])
def test_a_packet_that_is_missing_from_the_first_frame(tmp_path, caplog, suffix, stride):
    path = counting(tmp_path / f"a{suffix}", **X265)
    start, size = stored_packets(path)[0]
    assert len(list(open_source(without(path, start + stride * (size // 188 - 1), stride)))) == 60
    assert 0 in named_frames(caplog.text)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", CLOSED),
        ("a.mkv", {"muxer": {"cluster_time_limit": "400"}, **CLOSED}),
        ("a.avi", {"codec": "mpeg4", "g": "12"}),
        ("a.avi", {"codec": "mjpeg", "pixels": "yuvj420p"}),
    ],
)
def test_a_stretch_of_zeros_in_the_middle(tmp_path, caplog, name, options):
    path = counting(tmp_path / name, **options)
    start, size = stored_packets(path)[28]
    source = open_source(overwritten(path, start - 20, size + 40))
    assert_reached_alike(source, TIMES, sure_outside(24, 36), firsts=range(24, 38))
    assert 28 in named_frames(caplog.text) <= set(range(24, 36))


@pytest.mark.parametrize("lost", [[0], [30], [29, 30, 31], [59]])
def test_the_last_good_picture_stands_in_however_it_is_reached(tmp_path, caplog, lost):
    path = counting(tmp_path / "a.mov", codec="mjpeg", pixels="yuvj420p")
    for start, size in [stored_packets(path)[number] for number in lost]:
        path.write_bytes(path.read_bytes()[:start] + b"\1" * size + path.read_bytes()[start + size :])
    shown = [abs(lost[0] - 1) if number in lost else number for number in range(60)]
    assert_reached_alike(open_source(path), TIMES, shown, firsts=lost)
    assert named_frames(caplog.text) == set(lost)
    assert len(caplog.records) == 1


def test_much_damage_is_named_briefly(tmp_path, caplog):
    path = counting(tmp_path / "a.mov", codec="mjpeg", pixels="yuvj420p")
    for start, size in stored_packets(path)[1:-1:2]:
        overwritten(path, start, size)
    assert len(list(open_source(path))) == 60
    [record] = caplog.records
    assert "at frames 1, 3, 5, 7, 9, 11 and 23 more, 29 frames in all." in record.message


def test_a_file_that_starts_between_key_frames_says_what_it_lacks(tmp_path, caplog):
    path = counting(tmp_path / "a.ts", bf="0", g="12", sc_threshold="0")
    source = open_source(without(path, 3 * 188, stored_packets(path)[7][0] - 3 * 188))
    assert_reached_alike(source, TIMES[:48], range(12, 60))
    assert "5 frames before its first key frame" in caplog.text


def test_a_picture_that_is_built_up_over_many_frames_is_reached(tmp_path, caplog):
    path = counting(tmp_path / "a.ts", **{"x264-params": "intra-refresh=1:keyint=8:bframes=0"})
    assert_reached_alike(open_source(path), TIMES)
    assert not caplog.text


def test_tracking_goes_on_past_a_lost_packet(tmp_path, command, scene, images):
    path = film(tmp_path / "a.ts", images, preset="ultrafast", g="10", crf="15")
    without(path, stored_packets(path)[15][0] + 188)
    done = command("track", path, "--box", scene.box(0), "--tracker", "dartcf")
    assert done.returncode == 0
    assert named_frames(done.stderr) == {15}
    last = done.stdout.splitlines()[-1].split(",")
    assert last[0] == "29"
    assert overlap(np.array(last[4:8], float), scene.box(29)) > 0.5


def test_a_benchmark_refuses_a_damaged_video(tmp_path):
    path = counting(tmp_path / "a.mp4", bf="0")
    overwritten(path, *stored_packets(path)[28])
    with pytest.raises(InputError, match="damaged at frame 28"):
        list(VideoFile(path, verbatim=True))


@pytest.mark.parametrize("size", [(256, 96), (64, 24), (128, 96)])
@pytest.mark.parametrize(
    ("suffix", "options"), [(".ts", X264), (".h264", X264), (".ts", X265), (".ts", {"codec": "mpeg2video", "bf": "2"})]
)
def test_a_file_whose_size_changes_keeps_its_first(tmp_path, caplog, size, suffix, options):
    later = film(tmp_path / f"b{suffix}", [grainy(number, *size) for number in range(30, 60)], **options)
    source = open_source(
        joined(tmp_path / f"c{suffix}", counting(tmp_path / f"a{suffix}", range(30), **options), later)
    )
    assert next(source.forwards(45)).size == (128, 48)
    caplog.clear()
    assert {(frame.size, number_of(frame.image) - frame.number) for frame in source} == {((128, 48), 0)}
    assert "another size at frames 30 to 44, 46 to 59" in caplog.text
    assert_reached_alike(source, TIMES)
    assert "damaged" not in caplog.text


def test_a_target_is_followed_through_a_change_of_size(tmp_path, scene, images):
    halved = [image[::2, ::2].copy() for image in images[15:]]
    pieces = [
        film(tmp_path / name, part, preset="ultrafast") for name, part in [("a.ts", images[:15]), ("b.ts", halved)]
    ]
    *_, last = aerotrack.track(joined(tmp_path / "c.ts", *pieces), scene.box(0), "dartcf")
    assert overlap(last.result.box, scene.box(29)) > 0.5
