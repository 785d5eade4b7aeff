"""Writing H.264 that a browser plays."""

from fractions import Fraction
from pathlib import Path

import av
import cv2
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from av.video.stream import VideoStream

from aerotrack.core.arrays import Image
from aerotrack.core.errors import OutputError
from aerotrack.io.outputs import writing

_FORMATS = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov", ".mkv": "matroska"}
_TICKS = 90_000
_BT709 = 1


def check_video_name(path: Path) -> None:
    if path.suffix.lower() not in _FORMATS:
        raise OutputError(f"Cannot write a video to {path}: end its name with {', '.join(_FORMATS)}.")


class VideoWriter:
    """Takes 8-bit BGR frames with their times. The file is valid once closed, however early."""

    def __init__(self, path: Path, fps: float) -> None:
        check_video_name(path)
        self._path, self._fps = path, fps
        self._converter = VideoReformatter()
        self._stream: VideoStream | None = None
        self._tick = -1
        self._origin: float | None = None
        with writing(path):
            options = {} if path.suffix.lower() == ".mkv" else {"movflags": "+faststart"}
            self._container = av.open(f"file:{path}", "w", _FORMATS[path.suffix.lower()], container_options=options)

    def write(self, image: Image, time: float) -> None:
        height, width = image.shape[:2]
        if height % 2 or width % 2:  # Browsers need 4:2:0, and that needs even sides.
            image = cv2.copyMakeBorder(image, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
        stream = self._stream or self._add_stream(image)
        frame = self._converter.reformat(
            av.VideoFrame.from_ndarray(image, format="bgr24"),
            format="yuv420p",
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
        )
        self._origin = time if self._origin is None else self._origin
        self._tick = max(round((time - self._origin) * _TICKS), self._tick + 1)
        frame.pts, frame.time_base = self._tick, Fraction(1, _TICKS)
        with writing(self._path):
            self._container.mux(stream.encode(frame))

    def close(self) -> None:
        with writing(self._path), self._container:
            if self._stream is not None:
                self._container.mux(self._stream.encode(None))

    def _add_stream(self, image: Image) -> VideoStream:
        # No look-ahead or B-frames: they would hold many frames in memory.
        options = {"preset": "superfast", "crf": "21", "tune": "zerolatency"}
        rate = Fraction(self._fps).limit_denominator(1001)
        self._stream = stream = self._container.add_stream("libx264", rate, options)
        codec = stream.codec_context
        codec.height, codec.width = image.shape[:2]
        codec.pix_fmt = "yuv420p"
        codec.time_base = Fraction(1, _TICKS)
        codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
        return stream
