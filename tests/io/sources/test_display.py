"""Frames come as a player shows them. CVAT and benchmarks keep to the stored pixels."""

import json
from fractions import Fraction
from xml.etree import ElementTree

import av
import cv2
import numpy as np
import pytest
from footage import X264, counting, film

import aerotrack
from aerotrack.core.boxes import Box
from aerotrack.io.exports.recording import record
from aerotrack.io.exports.request import Request, export_for
from aerotrack.io.mark_files import read_marks
from aerotrack.io.sources.opening import open_source
from aerotrack.io.sources.video import VideoFile

STORED = np.zeros((48, 96, 3), np.uint8)
STORED[8:20, 12:36] = 255


def shaped(path, shape=1, degrees=0, hflip=False, vflip=False, images=(STORED,) * 12):
    def setup(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(shape)
        if degrees or hflip or vflip:
            stream.set_display_rotation(degrees, hflip=hflip, vflip=vflip)

    return film(path, images, setup=setup, crf="5")


def bright(image):
    return cv2.boundingRect(np.uint8(image[..., 1] > 128))


def to_cvat(path, source, box, **options):
    steps = aerotrack.track(source, box, "kcf", **options)
    record(steps, Request([export_for(path, "cvat")]), recording=open_source(source))
    return ElementTree.parse(path)


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize(("hflip", "vflip"), [(False, False), (True, False), (False, True)])
def test_every_turn_and_mirror_with_wide_pixels(tmp_path, degrees, hflip, vflip):
    path = shaped(tmp_path / "a.mp4", "4/3", degrees, hflip, vflip)
    expected = np.rot90(cv2.resize(STORED, (128, 48)), degrees // 90)[:: -1 if vflip else 1, :: -1 if hflip else 1]
    source = open_source(path)
    for frame in next(iter(source)), next(source.forwards(2)), next(source.backwards(0, 1)):
        assert (frame.image.shape, bright(frame.image)) == (expected.shape, bright(expected))

    with av.open(path) as container:  # As CVAT reads it.
        stored = next(container.decode(video=0))
        in_cvat = np.rot90(stored.to_ndarray(format="bgr24"), stored.rotation // 90)
    xml = to_cvat(tmp_path / "t.xml", path, bright(expected), end=0)
    x, y, w, h = bright(in_cvat)
    corners = [float(xml.find("track/box").get(name)) for name in ("xtl", "ytl", "xbr", "ybr")]
    assert corners == [x, y, x + w, y + h]
    assert [int(side.text) for side in xml.find("meta//original_size")] == [in_cvat.shape[1], in_cvat.shape[0]]
    assert read_marks(tmp_path / "t.xml", source)[0].box == pytest.approx(bright(expected))
    assert bright(next(iter(VideoFile(path, verbatim=True))).image) == bright(in_cvat)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts", ".h264", ".flv"])
@pytest.mark.parametrize(("shape", "width"), [("4/3", 128), ("1/2", 48), ("201/200", 96)])
def test_pixels_are_made_square_at_the_same_height(tmp_path, suffix, shape, width):
    assert next(iter(open_source(shaped(tmp_path / f"a{suffix}", shape)))).size == (width, 48)


def test_angles_and_renders_are_those_of_the_square_pixels(tmp_path, command):
    shaped(tmp_path / "a.mp4", "4/3")
    line = "--box", "16,8,32,12", "--tracker", "kcf", "--fov", "90", "--format", "jsonl", "--render", "r.mp4"
    [target] = json.loads(command("track", "a.mp4", *line).stdout.splitlines()[0])["targets"]
    assert target["yaw"] == pytest.approx(-np.degrees(np.arctan(32 / 64)), abs=0.1)
    assert abs(target["pitch"]) == pytest.approx(np.degrees(np.arctan(10 / np.hypot(64, 32))), abs=0.1)
    assert next(iter(open_source(tmp_path / "r.mp4"))).size == (128, 48)


@pytest.mark.parametrize(
    ("size", "drawn"), [(None, (12, 8, 36, 20)), ((192, 96), (24, 16, 72, 40)), ((64, 24), (8, 4, 24, 10))]
)
def test_key_frames_of_a_stored_or_a_shown_copy_find_the_target(tmp_path, size, drawn):
    meta = "<meta><original_size><width>{}</width><height>{}</height></original_size></meta>".format(*size or (0, 0))
    box = '<track id="0"><box frame="0" xtl="{}" ytl="{}" xbr="{}" ybr="{}"/></track>'.format(*drawn)
    (tmp_path / "t.xml").write_text(f"<annotations>{meta if size else ''}{box}</annotations>")
    [mark] = read_marks(tmp_path / "t.xml", open_source(shaped(tmp_path / "a.mp4", "4/3")))
    assert mark.box == pytest.approx(Box(16, 8, 32, 12))


def trimmed(path):
    """As `ffmpeg -ss 0.2 -c copy` leaves it: five frames are stored, and hidden by an edit list."""
    with av.open(counting(path.with_stem("whole"), **X264)) as whole, av.open(path, "w") as cut:
        stream = cut.add_stream_from_template(whole.streams.video[0])
        for packet in filter(lambda packet: packet.size, whole.demux()):
            shift = round(0.2 / packet.time_base)
            packet.stream, packet.pts, packet.dts = stream, packet.pts - shift, packet.dts - shift
            cut.mux(packet)
    return path


@pytest.mark.parametrize(
    ("make", "name", "end", "size", "last"),
    [
        (trimmed, "a.mp4", None, 55, ("54", "0")),
        (trimmed, "a.mp4", 20, 55, ("21", "1")),
        (counting, "a.mkv", 20, 60, ("21", "1")),
        (counting, "a.ts", 59, 60, ("59", "0")),
        (counting, "a.h264", 58, 60, ("59", "1")),
    ],
)
def test_cvat_gets_the_true_length_and_a_closed_track(tmp_path, make, name, end, size, last):
    source = make(tmp_path / name)
    xml = to_cvat(tmp_path / "t.xml", source, (90, 10, 30, 30), end=end)
    box = xml.findall("track/box")[-1]
    assert (int(xml.findtext("meta/task/size")), (box.get("frame"), box.get("outside"))) == (size, last)
    assert open_source(source).length == size
