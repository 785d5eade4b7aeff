"""What files and live streams share: choosing the stream, and turning its frames into arrays."""

from typing import Any

import av
import cv2
from av.container import InputContainer
from av.stream import Disposition
from av.video.frame import VideoFrame
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream

from aerotrack.core.arrays import Image
from aerotrack.core.errors import InputError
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


def upright_image(frame: VideoFrame, converter: VideoReformatter) -> Image:
    """Convert to 8-bit BGR, or to 16-bit grey if it is deep grey, as thermal cameras write. Then turn it upright."""
    components = frame.format.components
    is_deep_grey = len(components) == 1 and components[0].bits > 8
    pixel_format = "gray16le" if is_deep_grey else "bgr24"
    image = converter.reformat(frame, format=pixel_format, threads=1).to_ndarray()
    rotation = _ROTATIONS.get(round(frame.rotation) % 360)
    return image if rotation is None else cv2.rotate(image, rotation)


def _is_decodable_video(stream: VideoStream) -> bool:
    is_cover_art = Disposition.attached_pic in stream.disposition
    return not is_cover_art and stream.codec_context is not None


def _preference(stream: VideoStream) -> tuple[bool, int]:
    """Rank any moving picture above a still one, and then by size."""
    is_moving = stream.frames != 1
    return is_moving, pixel_count(stream)
