"""What drones and editors write: every frame, with its stored time, from any place and in either direction."""

from itertools import islice

import av
import numpy as np
import pytest
from footage import X264, X265, encode, number_of

from aerotrack.core.errors import InputError
from aerotrack.io.sources.moments import parse_moment
from aerotrack.io.sources.opening import open_source

STEADY = list(range(0, 4000, 40))
UNEVEN = np.cumsum([0, *np.random.default_rng(0).choice([20, 40, 130], 99)]).tolist()
KINDS = {
    "open-gop.mp4": (STEADY, X264),
    "variable-rate.mp4": (UNEVEN, X264),
    "variable-rate.mkv": (UNEVEN, X264),
    "late-start.ts": ([stamp + 5000 for stamp in STEADY], X264),
    "raw.h264": (STEADY, {}),
    "b-frames.avi": (STEADY, {"codec": "mpeg4", "bf": "2", "g": "12"}),
    "h264-b-frames.avi": (STEADY, X264),
    "b-frames.mpg": (STEADY, {"codec": "mpeg2video", "bf": "2", "g": "12"}),
    "h264.avi": (STEADY, {"g": "12", "bf": "0"}),
    "motion-jpeg.avi": (STEADY, {"codec": "mjpeg", "pixels": "yuvj420p"}),
    "ten-bit-hevc.mp4": (STEADY, {"pixels": "yuv420p10le", **X265}),
    "odd-width.mkv": (STEADY, {"pixels": "yuv444p", "width": 131}),
    "thumbnail-sound-data.mp4": (STEADY, {"extras": True, **X264}),
}


@pytest.fixture(params=KINDS, scope="module")
def filmed(request, tmp_path_factory):
    stamps, options = KINDS[request.param]
    path = encode(tmp_path_factory.mktemp("files") / request.param, stamps, **options)
    return open_source(path), [(stamp - stamps[0]) / 1000 for stamp in stamps]


def assert_are(frames, numbers, times):
    frames = list(frames)
    assert [(frame.number, number_of(frame.image)) for frame in frames] == [(n, n) for n in numbers]
    assert [frame.time for frame in frames] == pytest.approx([times[n] for n in numbers], abs=1e-4)


def test_every_frame_comes_with_its_time(filmed):
    source, times = filmed
    assert_are(source, range(100), times)


def test_any_frame_is_reached_exactly(filmed):
    source, times = filmed
    for first in [*range(10, 27), 60, 98, 99, 100, 500]:
        assert_are(islice(source.forwards(first), 3), range(first, min(first + 3, 100)), times)
    assert_are(source.forwards(37), range(37, 100), times)


def test_a_time_finds_the_first_frame_at_or_after_it(filmed):
    source, times = filmed
    asked = [0, times[31], times[31] - 0.01, times[31] + 0.01, times[99], 999]
    assert [source.number_at(seconds) for seconds in asked] == [0, 31, 31, 32, 99, 100]


def test_backwards_holds_a_few_frames_at_a_time(filmed, monkeypatch):
    monkeypatch.setattr("aerotrack.io.sources.video.file._BACKWARDS_BYTES", 7 * 2 * 131 * 48 + 99)
    source, times = filmed
    assert_are(open_source(source.files[0]).backwards(3, 70), range(70, 2, -1), times)


def test_a_file_trimmed_between_key_frames_is_numbered_as_it_plays(tmp_path):
    with av.open(encode(tmp_path / "whole.mp4", STEADY, **X264)) as whole, av.open(tmp_path / "cut.mp4", "w") as cut:
        stream = cut.add_stream_from_template(whole.streams.video[0])
        for packet in filter(lambda packet: packet.size, whole.demux()):
            shift = round(0.2 / packet.time_base)
            packet.stream, packet.pts, packet.dts = stream, packet.pts - shift, packet.dts - shift
            cut.mux(packet)
    source = open_source(tmp_path / "cut.mp4")
    assert [number_of(frame.image) for frame in source] == list(range(5, 100))
    assert [(frame.number, number_of(frame.image)) for frame in source.forwards(93)] == [(93, 98), (94, 99)]


def test_sixteen_bit_video_keeps_its_values(tmp_path):
    image = np.arange(7000, 7000 + 32 * 64, dtype=np.uint16).reshape(32, 64)
    with av.open(tmp_path / "thermal.mkv", "w") as container:
        stream = container.add_stream("ffv1", 30, width=64, height=32, pix_fmt="gray16le")
        container.mux([*stream.encode(av.VideoFrame.from_ndarray(image, format="gray16le")), *stream.encode(None)])
    [frame] = open_source(tmp_path / "thermal.mkv")
    assert np.array_equal(frame.image, image)


@pytest.mark.parametrize(
    ("text", "expected"),
    [(7, (7, False)), ("250", (250, False)), ("2S", (2, True)), ("2.5", (2.5, True)), ("1:02.5", (62.5, True)),
     ("01:00:03", (3603, True))],
)  # fmt: skip
def test_moments_are_frames_or_times(text, expected):
    assert parse_moment(text) == expected


@pytest.mark.parametrize("text", [-1, "-1", "", "soon", "1e9", 2.0, "1:2:3:4"])
def test_a_bad_moment_is_named(text):
    with pytest.raises(InputError, match="neither"):
        parse_moment(text)
