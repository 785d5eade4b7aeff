from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from aerotrack.core.errors import InputError
from aerotrack.io.renders.encoder import VideoWriter
from aerotrack.io.sources.opening import open_source


def save_image(path, image):
    path.write_bytes(cv2.imencode(path.suffix.lower(), image)[1])


def test_a_folder_reads_in_natural_order_without_strays(tmp_path):
    folder = tmp_path / "vol d'été"
    folder.mkdir()
    for number, name in enumerate(["f1.png", "F2.PNG", "f9.bmp", "f10.Png", "f100.tif"]):
        save_image(folder / name, np.full((8, 8, 3), number, np.uint8))
    save_image(folder / "cover.png", np.zeros((4, 4), np.uint8))
    for stray in ("notes.txt", "._f1.png", "Thumbs.db"):
        (folder / stray).write_text("stray")
    frames = list(open_source(folder, fps=10))
    assert [(f.number, f.time, f.image[0, 0, 0]) for f in frames] == [(n, n / 10, n) for n in range(5)]


def test_sixteen_bit_images_keep_their_depth(tmp_path):
    save_image(tmp_path / "1.png", np.full((8, 8), 7123, np.uint16))
    assert next(iter(open_source(tmp_path))).image[0, 0] == 7123


@pytest.mark.parametrize(
    ("files", "message"),
    [([], "no images"), (["1.png"], "1.png is damaged"), (["1.png", "01.jpg"], "the same frame")],
)
def test_a_bad_folder_is_named(tmp_path, files, message):
    for name in files:
        (tmp_path / name).write_bytes(b"not a picture")
    with pytest.raises(InputError, match=message):
        list(open_source(tmp_path))


@pytest.mark.parametrize("name", ["empty.mp4", "notes.txt", "missing.mp4"])
def test_what_is_not_a_video_is_named(tmp_path, name):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "notes.txt").write_text("Some words.\n" * 500)
    with pytest.raises(InputError, match=name):
        list(open_source(tmp_path / name))


def test_written_video_plays_in_browsers_and_keeps_times_and_colours(tmp_path):
    path, times = tmp_path / "a: b.mp4", [0, 0.04, 0.05, 0.3, 0.34]
    writer = VideoWriter(path, 25)
    for time in times:
        writer.write(np.full((45, 63, 3), (30, 160, 220), np.uint8), time)
    writer.close()
    with av.open(f"file:{path}") as container:
        codec = container.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt, codec.width, codec.height) == ("h264", "yuv420p", 64, 46)
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")
    frames = list(open_source(path))
    assert [frame.time for frame in frames] == pytest.approx(times)
    assert frames[-1].image[20, 20] == pytest.approx(np.array([30, 160, 220]), abs=4)


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_rotation_tag_is_applied(tmp_path, degrees):
    image = np.zeros((32, 64, 3), np.uint8)
    image[:16, :16] = 255
    with av.open(tmp_path / "turned.mp4", "w") as container:
        stream = container.add_stream("libx264", Fraction(30), width=64, height=32)
        stream.set_display_rotation(degrees)
        container.mux([*stream.encode(av.VideoFrame.from_ndarray(image, format="bgr24")), *stream.encode(None)])
    [frame] = open_source(tmp_path / "turned.mp4")
    assert np.array_equal(frame.image > 128, np.rot90(image, degrees // 90) > 128)
