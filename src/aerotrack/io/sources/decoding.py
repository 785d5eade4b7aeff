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

# Cameras write tags that are not UTF-8. PyAV 19 bears them, and no longer has this option.
ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
_TURNS = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}


def main_stream(container: InputContainer, name: object) -> VideoStream:
    """The largest moving picture, so not a thumbnail or a preview."""
    reuse_freed_frames()
    streams = [s for s in container.streams.video if Disposition.attached_pic not in s.disposition]
    streams = [s for s in streams if s.codec_context is not None and container.format.name != "tty"]
    if not streams:
        raise InputError(f"{name} holds no video that can be decoded.")
    stream = max(streams, key=lambda stream: (stream.frames != 1, pixels(stream)))
    check_pixels(pixels(stream), name)
    return stream


def pixels(stream: VideoStream) -> int:
    return stream.codec_context.width * stream.codec_context.height


def is_large(stream: VideoStream) -> bool:
    """Too large for one thread to decode in real time."""
    return pixels(stream) > 2048 * 1536


def upright_image(frame: VideoFrame, converter: VideoReformatter) -> Image:
    """8-bit BGR, or 16-bit for deep grey, as thermal cameras write."""
    components = frame.format.components
    deep_grey = len(components) == 1 and components[0].bits > 8
    image = converter.reformat(frame, format="gray16le" if deep_grey else "bgr24", threads=1).to_ndarray()
    turn = _TURNS.get(round(frame.rotation) % 360)
    return image if turn is None else cv2.rotate(image, turn)
