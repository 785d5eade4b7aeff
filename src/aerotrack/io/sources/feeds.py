"""One connection to something live. A feed yields arrivals until it breaks, and then raises `FeedBroken`."""

import re
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import av
import cv2
from av.container import InputContainer
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream

from aerotrack.core.arrays import Image
from aerotrack.core.errors import InputError
from aerotrack.io.sources.decoding import TOLERATE_ANY_TAGS, Presenter, is_bare, is_large, main_stream, use_threads
from aerotrack.io.sources.memory import reuse_freed_frames
from aerotrack.io.sources.source import Source

SCHEMES = ("rtsp", "rtsps", "udp", "rtp", "srt", "rtmp", "tcp", "http", "https")

_FFMPEG_OPTIONS = {
    "rtsp_flags": "prefer_tcp",  # TCP loses no packets.
    "analyzeduration": "200000",  # Microseconds of the stream that are studied before the first frame is given.
    "fpsprobesize": "0",  # No frames are spent on finding the rate.
    "overrun_nonfatal": "1",  # A full UDP buffer loses packets, and does not end the stream.
}
# Threads that decode large video. Each adds a frame of delay, so smaller video is left to the default.
_LARGE_VIDEO_THREADS = 3
# The address that a message suggests for a relayed stream.
_RELAY = "udp://127.0.0.1:5000"

_LOOPBACK_ADDRESS = re.compile(r"(?:udp|rtp)://@?(?P<host>127(?:\.\d+){3}):")
# An IPv6 address in brackets, or a name or an IPv4 address. A port may follow.
_PLAIN_HOST = re.compile(r"(\[[\da-fA-F:]+\]|[\w.-]*)(:\d+)?")


class Arrival(NamedTuple):
    """A frame that has come in, and has not been converted yet."""

    stamp: float | None
    """Seconds by the sender's clock."""
    image: Callable[[], Image]
    """Called only for frames that are not dropped."""


class FeedBroken(Exception):
    """The connection could not be made, or has ended. The message never holds the address."""

    def __init__(self, cause: str, quiet: bool = False) -> None:
        super().__init__(cause)
        self.quiet = quiet
        """Nothing answered, as against something refusing."""


def public_name(address: str) -> str:
    """Return the address without the user, password, path and query, any of which may be secret."""
    scheme, _, rest = address.partition("://")
    # An "@" ends the user and password, which may hold a "?", unless it seems to lie in a query's value.
    before_query = rest.partition("?")[0]
    if "@" in before_query or "=" not in rest:
        rest = rest.rpartition("@")[2]
    host = re.split("[/?#]", rest)[0]
    if not _PLAIN_HOST.fullmatch(host):
        host = "..."
    return f"{scheme}://{host}"


def stream_feed(address: str, name: str, timeout: float) -> Iterator[Arrival]:
    """Read from an address, or by an SDP file that describes an RTP stream. Errors call it by `name`."""
    try:
        with _connect(address, timeout) as container:
            if container.duration and address.lower().startswith("http"):
                raise InputError(f"{name} serves a file, not a live stream. Download it first.")
            stream = main_stream(container, name)
            if is_large(stream):
                use_threads(stream, _LARGE_VIDEO_THREADS)
            yield from _decode(container, stream, name)
    except (av.ExitError, TimeoutError):
        raise FeedBroken(f"nothing came for {timeout:g} s", quiet=True) from None
    except av.ProtocolNotFoundError:
        raise InputError(_unsupported(address, name)) from None
    except av.FFmpegError as error:
        raise FeedBroken(str(error.strerror)) from None
    raise FeedBroken("the stream ended", quiet=True)


def camera_feed(device: int | str) -> Iterator[Arrival]:
    """Read from a camera, given by its number or its device's path."""
    reuse_freed_frames()
    capture = cv2.VideoCapture(device)
    try:
        if not capture.isOpened():
            raise FeedBroken("there is no such camera, or it is in use")
        while True:
            _, image = capture.read()
            if image is None:
                raise FeedBroken("the camera gave no frame", quiet=True)
            yield Arrival(stamp=None, image=partial(_unchanged, image))
    finally:
        capture.release()


def replay_feed(recording: Source) -> Iterator[Arrival]:
    """Play a recording at its own pace, as a camera would give it. It ends without breaking."""
    started = time.monotonic()
    for frame in recording:
        due = started + frame.time
        time.sleep(max(due - time.monotonic(), 0))
        yield Arrival(stamp=frame.time, image=partial(_unchanged, frame.image))


def _connect(address: str, timeout: float) -> InputContainer:
    options = dict(_FFMPEG_OPTIONS)
    if loopback := _LOOPBACK_ADDRESS.match(address):
        options["localaddr"] = loopback["host"]  # FFmpeg would listen on every interface.
    container_format = None
    is_sdp_file = "://" not in address
    if is_sdp_file:
        address = f"file:{address}"
        container_format = "sdp"
        options["protocol_whitelist"] = "file,udp,rtp"
    # Each protocol takes only its own options, and PyAV 19 warns of the rest.
    warnings.filterwarnings("ignore", "The demuxer did not use these options")
    return av.open(address, format=container_format, container_options=options, timeout=timeout, **TOLERATE_ANY_TAGS)


def _unsupported(address: str, name: str) -> str:
    """PyAV's wheels are built without SRT. A relay needs no other build."""
    scheme = address.partition("://")[0]
    return (
        f"Cannot open {name}: the FFmpeg inside PyAV was built without {scheme}://. Relay the stream with "
        f"`ffmpeg -i ADDRESS -c copy -f mpegts {_RELAY}`, and give {_RELAY} as the source."
    )


def _decode(container: InputContainer, stream: VideoStream, name: str) -> Iterator[Arrival]:
    """Decode from the first key frame on. Before one, a decoder gives grey or nothing."""
    converter = VideoReformatter()
    presenter = None
    has_clock = not is_bare(container)
    awaiting_key_frame = True
    for packet in container.demux(stream):
        if awaiting_key_frame and not packet.is_keyframe:
            continue
        awaiting_key_frame = False
        try:
            frames = packet.decode()
        except av.InvalidDataError:  # Packets were lost on the way.
            continue
        for frame in frames:
            if presenter is None or not presenter.has_first_size(frame):
                presenter = Presenter(stream, frame, name)
            yield Arrival(stamp=frame.time if has_clock else None, image=partial(presenter.shown, frame, converter))


def _unchanged(image: Image) -> Image:
    return image
