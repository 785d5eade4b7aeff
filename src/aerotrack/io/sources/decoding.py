"""What files and live streams share: choosing the stream, and turning its frames into arrays."""

import math
from typing import Any

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.format import Flags
from av.stream import Disposition
from av.video.frame import VideoFrame
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream

from aerotrack.core.arrays import Image
from aerotrack.core.errors import InputError
from aerotrack.imaging.levels import in_whole_levels
from aerotrack.io.sources.display import Display, Size
from aerotrack.io.sources.memory import reuse_freed_frames
from aerotrack.io.sources.source import check_pixels

# Options for `av.open`. Cameras write tags that are not UTF-8. PyAV 19 bears them, and no longer has this option.
_PYAV_VERSION = int(av.__version__.split(".")[0])
TOLERATE_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if _PYAV_VERSION < 19 else {}

# Pixels in a frame. One thread cannot decode more in real time.
_LARGE_PIXELS = 2048 * 1536

# By the rotation that a frame asks for, in degrees anticlockwise.
_ROTATIONS = {
    90: cv2.ROTATE_90_COUNTERCLOCKWISE,
    180: cv2.ROTATE_180,
    270: cv2.ROTATE_90_CLOCKWISE,
}

# Scaling a video to even sides leaves its pixels out of square by up to this share, which is not worth a resampling.
_NEARLY_SQUARE = 0.01

# Beside those that FFmpeg marks as having no time stamps, these formats are pictures put end to end.
_PICTURE_SERIES = ("_pipe", "mpjpeg")


def main_stream(container: InputContainer, name: object) -> VideoStream:
    """Choose the largest moving picture, so not a thumbnail or a preview. Errors call the source by this name."""
    reuse_freed_frames()
    streams = [stream for stream in container.streams.video if _is_decodable_video(stream)]
    is_text_file = container.format.name == "tty"  # FFmpeg would draw it, as a terminal does.
    if is_text_file or not streams:
        raise InputError(f"{name} holds no video that can be decoded.")
    stream = max(streams, key=_preference)
    check_pixels(pixel_count(stream), name)
    return stream


def pixel_count(stream: VideoStream) -> int:
    """Return the number of pixels in a frame."""
    return stream.codec_context.width * stream.codec_context.height


def is_large(stream: VideoStream) -> bool:
    """Say whether it is too large for one thread to decode in real time."""
    return pixel_count(stream) > _LARGE_PIXELS


def use_threads(stream: VideoStream, count: int) -> None:
    """Decode on this many threads. Call it before the first packet is decoded."""
    stream.codec_context.thread_count = count
    stream.codec_context.thread_type = "AUTO"


def is_bare(container: InputContainer) -> bool:
    """Say whether this is a codec's stream with no container round it, so that any time stamps are FFmpeg's guess."""
    kind = container.format
    if kind.name == "m4v":  # MPEG-4 keeps times in the stream itself.
        return False
    return bool(kind.flags & Flags.no_timestamps.value) or kind.name.endswith(_PICTURE_SERIES)


class Presenter:
    """Turns decoded frames into arrays, as a player shows them. The first frame settles how, for all that follow."""

    def __init__(self, stream: VideoStream, first: VideoFrame, name: object) -> None:
        self._name = name
        self._first_size = first.width, first.height
        degrees = round(first.rotation) % 360
        self._rotation = _ROTATIONS.get(degrees)
        on_its_side = degrees in (90, 270)
        shown_size = _with_square_pixels(self._first_size, stream)
        check_pixels(math.prod(shown_size), name)
        # FFmpeg takes the rotation from where the rows point, so a mirror is left over along the stored columns.
        mirrored = _is_mirrored(first)
        if on_its_side:
            self.display = Display(self._first_size[::-1], shown_size[::-1], mirrored_across=mirrored)
        else:
            self.display = Display(self._first_size, shown_size, mirrored_down=mirrored)

    def has_first_size(self, frame: VideoFrame) -> bool:
        return (frame.width, frame.height) == self._first_size

    def shown(self, frame: VideoFrame, converter: VideoReformatter) -> Image:
        """Upright, with square pixels, and of the first frame's size."""
        return self.display.shown_image(self.stored(frame, converter))

    def stored(self, frame: VideoFrame, converter: VideoReformatter) -> Image:
        """Only rotated. It is 8-bit BGR, or 16-bit grey if it is deep grey, as thermal cameras write."""
        check_pixels(frame.width * frame.height, self._name)
        image = in_whole_levels(converter.reformat(frame, format=_array_format(frame), threads=1).to_ndarray())
        return image if self._rotation is None else cv2.rotate(image, self._rotation)


def _array_format(frame: VideoFrame) -> str:
    if frame.format.name.startswith("grayf"):  # FFmpeg would clip the values to between 0 and 1.
        return "grayf32le"
    components = frame.format.components
    is_deep_grey = len(components) == 1 and components[0].bits > 8
    return "gray16le" if is_deep_grey else "bgr24"


def _with_square_pixels(size: Size, stream: VideoStream) -> Size:
    """The height is kept. A live stream may state its pixels' shape only once a frame is decoded."""
    pixel_shape = float(stream.sample_aspect_ratio or stream.codec_context.sample_aspect_ratio or 1)
    if abs(pixel_shape - 1) <= _NEARLY_SQUARE:
        return size
    return max(round(size[0] * pixel_shape), 1), size[1]


def _is_mirrored(frame: VideoFrame) -> bool:
    side_data = frame.side_data.get("DISPLAYMATRIX")
    if side_data is None:
        return False
    matrix = np.frombuffer(bytes(side_data), np.int32).reshape(3, 3)
    return bool(np.linalg.det(matrix[:2, :2]) < 0)


def _is_decodable_video(stream: VideoStream) -> bool:
    is_cover_art = Disposition.attached_pic in stream.disposition
    return not is_cover_art and stream.codec_context is not None


def _preference(stream: VideoStream) -> tuple[bool, int]:
    """Rank any moving picture above a still one, and then by size."""
    is_moving = stream.frames != 1
    return is_moving, pixel_count(stream)
