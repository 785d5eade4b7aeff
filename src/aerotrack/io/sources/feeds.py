"""One connection to something live. A feed yields arrivals until it breaks, and then raises `Broken`."""

import re
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import av
import cv2
from av.video.reformatter import VideoReformatter

from aerotrack.core.arrays import Image
from aerotrack.core.errors import InputError
from aerotrack.io.sources.decoding import ANY_TAGS, is_large, main_stream, upright_image
from aerotrack.io.sources.memory import reuse_freed_frames
from aerotrack.io.sources.source import Source

SCHEMES = "rtsp", "rtsps", "udp", "rtp", "srt", "rtmp", "tcp", "http", "https"
_OPTIONS = {"rtsp_flags": "prefer_tcp", "analyzeduration": "200000", "fpsprobesize": "0", "overrun_nonfatal": "1"}


class Arrival(NamedTuple):
    stamp: float | None
    """Seconds by the sender's clock."""
    image: Callable[[], Image]
    """Called only for frames that are not dropped."""


class Broken(Exception):
    """The message never holds the address."""

    def __init__(self, cause: str, quiet: bool = False) -> None:
        super().__init__(cause)
        self.quiet = quiet
        """Nothing answered, as against something refusing."""


def public_name(address: str) -> str:
    """Without the user, password, path and query, any of which may be secret."""
    scheme, _, rest = address.partition("://")
    host = re.split("[/?#]", rest.rpartition("@")[2] if "@" in rest.partition("?")[0] or "=" not in rest else rest)[0]
    plain = re.fullmatch(r"(\[[\da-fA-F:]+\]|[\w.-]*)(:\d+)?", host)
    return f"{scheme}://{host if plain else '...'}"


def stream_feed(address: str, name: str, timeout: float) -> Iterator[Arrival]:
    """An address, or an SDP file that describes an RTP stream."""
    described = "://" not in address
    options = _OPTIONS | ({"protocol_whitelist": "file,udp,rtp"} if described else {})
    if local := re.match(r"(?:udp|rtp)://@?(127(?:\.\d+){3}):", address):
        options["localaddr"] = local[1]  # FFmpeg would listen on every interface.
    # Each protocol takes only its own options, and PyAV 19 warns of the rest.
    warnings.filterwarnings("ignore", "The demuxer did not use these options")
    converter, keyed = VideoReformatter(), False
    try:
        where, kind = (f"file:{address}", "sdp") if described else (address, None)
        with av.open(where, format=kind, container_options=options, timeout=timeout, **ANY_TAGS) as link:
            if link.duration and address.lower().startswith("http"):
                raise InputError(f"{name} serves a file, not a live stream. Download it first.")
            stream = main_stream(link, name)
            if is_large(stream):  # Each thread adds a frame of delay.
                stream.codec_context.thread_type, stream.codec_context.thread_count = "AUTO", 3
            for packet in link.demux(stream):
                keyed = keyed or packet.is_keyframe  # Before one, a decoder gives grey or nothing.
                try:
                    frames = packet.decode() if keyed else []
                except av.InvalidDataError:  # Packets were lost on the way.
                    continue
                for frame in frames:
                    yield Arrival(frame.time, partial(upright_image, frame, converter))
    except (av.ExitError, TimeoutError):
        raise Broken(f"nothing came for {timeout:g} s", quiet=True) from None
    except av.FFmpegError as error:
        raise Broken(str(error.strerror)) from None
    raise Broken("the stream ended", quiet=True)


def camera_feed(device: int | str) -> Iterator[Arrival]:
    reuse_freed_frames()
    capture = cv2.VideoCapture(device)
    try:
        if not capture.isOpened():
            raise Broken("there is no such camera, or it is in use")
        while (image := capture.read()[1]) is not None:
            yield Arrival(None, partial(_same, image))
    finally:
        capture.release()
    raise Broken("the camera gave no frame", quiet=True)


def replay_feed(recording: Source) -> Iterator[Arrival]:
    """A recording at its own pace, as a camera would give it. It ends without breaking."""
    started = time.monotonic()
    for frame in recording:
        time.sleep(max(started + frame.time - time.monotonic(), 0))
        yield Arrival(frame.time, partial(_same, frame.image))


def _same(image: Image) -> Image:
    return image
