"""Writing H.264 that a browser plays."""

from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import av
import cv2
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from av.video.stream import VideoStream

from aerotrack.core.arrays import Image
from aerotrack.core.errors import OutputError
from aerotrack.io.outputs import replacing

# FFmpeg's name for the container, by the file's suffix.
_FORMATS = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov", ".mkv": "matroska"}

# MPEG's usual clock, into which the common frame rates divide evenly.
_TICKS_A_SECOND = 90_000
_TIME_BASE = Fraction(1, _TICKS_A_SECOND)
# Large enough for the NTSC rates, such as 30000/1001.
_LARGEST_RATE_DENOMINATOR = 1001

_PIXEL_FORMAT = "yuv420p"  # Browsers need 4:2:0.
# FFmpeg's code for BT.709, as a colour matrix, as primaries and as a transfer curve.
_BT709 = 1

# Both put each frame on the disk as it comes.
_FRAGMENTED_OPTIONS = {"movflags": "+empty_moov+frag_every_frame", "flush_packets": "1"}
_MATROSKA_OPTIONS = {"cluster_time_limit": "100", "flush_packets": "1"}

_X264_OPTIONS = {
    "preset": "superfast",
    "crf": "21",  # The quality. Lower is better, and x264's default is 23.
    "tune": "zerolatency",  # No look-ahead or B-frames: they would hold many frames in memory.
}


class VideoWriter:
    """Takes 8-bit BGR frames with their times. The file plays up to its last frame, even if it is never closed.

    An MP4's index is usually written at its end. Here each frame goes in a fragment with its own, and `close` rewrites
    the file in the usual form, which more programs can seek in.
    """

    def __init__(self, path: Path, fps: float) -> None:
        self._path = path
        self._fps = fps
        self._converter = VideoReformatter()
        self._stream: VideoStream | None = None
        self._first_time: float | None = None
        self._last_stamp = -1
        self._format = _FORMATS[path.suffix.lower()]
        options = _MATROSKA_OPTIONS if self._format == "matroska" else _FRAGMENTED_OPTIONS
        self._container = av.open(f"file:{path}", "w", self._format, container_options=options)

    def write(self, image: Image, time: float) -> None:
        """Add a frame. Its time is in seconds, and the video starts at the first frame's."""
        image = _with_even_sides(image)
        if self._stream is None:
            self._stream = self._add_stream(image)
        frame = self._converter.reformat(
            av.VideoFrame.from_ndarray(image, format="bgr24"),
            format=_PIXEL_FORMAT,
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
        )
        frame.pts = self._next_stamp(time)
        frame.time_base = _TIME_BASE
        self._container.mux(self._stream.encode(frame))

    def close(self) -> None:
        """Write what the encoder still holds, and finish the file."""
        with self._container:
            if self._stream is not None:
                self._container.mux(self._stream.encode(None))
        if self._stream is not None and self._format != "matroska" and self._path.is_file():
            # Without room for a copy, the fragments stay, and play.
            with suppress(OutputError, av.FFmpegError):
                self._join_the_fragments()

    def _join_the_fragments(self) -> None:
        # The index goes first, so that playing can begin before all has loaded.
        options = {"movflags": "+faststart"}
        with (
            replacing(self._path) as scratch,
            av.open(f"file:{self._path}") as fragments,
            av.open(f"file:{scratch}", "w", self._format, container_options=options) as joined,
        ):
            stream = joined.add_stream_from_template(fragments.streams.video[0])
            for packet in fragments.demux():
                if packet.size:
                    packet.stream = stream
                    joined.mux(packet)

    def _add_stream(self, image: Image) -> VideoStream:
        """Start the video stream, at the size of this image."""
        rate = Fraction(self._fps).limit_denominator(_LARGEST_RATE_DENOMINATOR)
        stream = self._container.add_stream("libx264", rate, _X264_OPTIONS)
        codec = stream.codec_context
        codec.height, codec.width = image.shape[:2]
        codec.pix_fmt = _PIXEL_FORMAT
        codec.time_base = _TIME_BASE
        codec.colorspace = _BT709
        codec.color_primaries = _BT709
        codec.color_trc = _BT709
        return stream

    def _next_stamp(self, time: float) -> int:
        """Turn a time into ticks since the first frame. Stamps must rise, even where times do not."""
        if self._first_time is None:
            self._first_time = time
        stamp = round((time - self._first_time) * _TICKS_A_SECOND)
        self._last_stamp = max(stamp, self._last_stamp + 1)
        return self._last_stamp


def _with_even_sides(image: Image) -> Image:
    """Repeat the last row or column where their number is odd, which 4:2:0 cannot hold."""
    extra_rows = image.shape[0] % 2
    extra_columns = image.shape[1] % 2
    if extra_rows or extra_columns:
        return cv2.copyMakeBorder(image, 0, extra_rows, 0, extra_columns, cv2.BORDER_REPLICATE)
    return image
