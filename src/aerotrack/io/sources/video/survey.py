"""What the start of a video file says about the rest."""

import logging
from pathlib import Path
from typing import NamedTuple

import av
from av.container import InputContainer
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from aerotrack.core.errors import InputError
from aerotrack.io.sources.decoding import is_bare
from aerotrack.io.sources.source import DEFAULT_FPS

# Frames a second for a raw stream that states no rate, as FFmpeg's player takes it.
_RAW_FPS = 25.0
# A raw stream that states more frames a second than this is stating the ticks of its encoder's clock.
_HIGHEST_RAW_FPS = 480
# These formats keep the time of showing for some frames only, or for none, so the times of decoding serve.
_WITHOUT_SHOWING_TIMES = ("avi", "mpeg")
# Files of these formats are put end to end, by hand or by a playlist.
_JOINABLE = ("mpegts", "mpeg", "m4v", "hls")
# In frames. An interlaced packet that lasts less than this holds one field.
_LONGEST_FIELD = 0.75

_log = logging.getLogger("aerotrack")


class Clock(NamedTuple):
    """How a file times its frames."""

    fps: float
    tick_seconds: float
    """The unit of its time stamps."""
    is_counted: bool
    """There are no stamps, and each frame is one tick."""
    by_decoding: bool
    """The stamps are those of decoding (DTS), and not those of showing (PTS)."""
    is_joinable: bool
    """Such files can be put end to end, as MPEG-TS can, and then their clock jumps."""


class Beginning(NamedTuple):
    """Where the frames begin. A file that was trimmed, or taken from a stream, has packets that are never shown."""

    place: int
    """Of the packet that decoding starts at, among those of the stream."""
    stamp: int | None
    """The first frame's PTS. It is None where an edit list says which packets are shown."""
    picture: VideoFrame
    """The first that can be decoded."""
    unusable: int = 0
    """Frames before it that were meant to be shown."""


class Survey(NamedTuple):
    """All that is needed to number a file's packets without decoding them."""

    clock: Clock
    beginning: Beginning
    reorders: bool
    """Its frames may be stored in another order than they are shown in."""
    is_intra_only: bool
    """Every frame is stored whole."""
    field_ticks: float
    """A packet that lasts less than this is half of a frame. It is 0 where none can be."""


def survey(container: InputContainer, stream: VideoStream, path: Path, fps: float | None) -> Survey:
    """Decode a newly opened file up to its first picture. `fps` is the user's, for a raw stream."""
    codec = stream.codec_context
    clock = _clock(container, stream, path, fps)
    field_ticks = 0.0
    stated_rate = codec.framerate
    beginning = _beginning(container, stream, path)
    if beginning.picture.interlaced_frame and codec.name == "h264" and stated_rate and stream.time_base:
        field_ticks = _LONGEST_FIELD / float(stated_rate) / float(stream.time_base)
    return Survey(clock, beginning, codec.has_b_frames, codec.codec.intra_only, field_ticks)


def _clock(container: InputContainer, stream: VideoStream, path: Path, fps: float | None) -> Clock:
    if is_bare(container):
        rate = fps or _stated_rate(stream, path)
        return Clock(rate, 1 / rate, is_counted=True, by_decoding=True, is_joinable=True)
    if fps is not None:
        raise InputError(f"A frame rate is for images and raw streams. {path} has its own times.")
    kind = container.format
    # AVI's header gives the rate of its ticks, and a frame may last several.
    stated = stream.guessed_rate if kind.name == "avi" else stream.average_rate
    return Clock(
        fps=float(stated or stream.guessed_rate or stream.average_rate or DEFAULT_FPS),
        tick_seconds=float(stream.time_base or 1),
        is_counted=False,
        by_decoding=kind.name in _WITHOUT_SHOWING_TIMES,
        is_joinable=kind.name in _JOINABLE,
    )


def _stated_rate(stream: VideoStream, path: Path) -> float:
    rate = float(stream.codec_context.framerate or 0)
    if 0 < rate <= _HIGHEST_RAW_FPS:
        return rate
    _log.warning("%s states no frame rate, so it is timed at %g a second. Give its own with --fps.", path, _RAW_FPS)
    return _RAW_FPS


def _beginning(container: InputContainer, stream: VideoStream, path: Path) -> Beginning:
    """The frames begin with the first picture, unless damage has held that up: then with the first key frame."""
    stamps: list[int | None] = []
    key_places = []
    trimmed_off = 0
    is_damaged = False
    picture = None
    try:
        for packet in container.demux(stream):
            if packet.size:
                if packet.is_keyframe:
                    key_places.append(len(stamps))
                if packet.is_discard:
                    trimmed_off += 1
                stamps.append(packet.pts)
                packet.pts = len(stamps) - 1  # A picture keeps its packet's stamp, and so says which that was.
            try:
                picture = next(iter(packet.decode()), None)
            except av.FFmpegError:
                is_damaged = bool(key_places)
            if picture:
                break
    except av.FFmpegError as error:
        raise InputError(f"Cannot read {path} as a video: {error.strerror}.") from error
    if picture is None:
        raise InputError(f"{path} holds no frames that can be decoded.")
    first_shown = key_places[0] if is_damaged else picture.pts or 0
    place = max((key for key in key_places if key <= first_shown), default=first_shown)
    stamp = None if trimmed_off else stamps[first_shown]
    return Beginning(place, stamp, picture, unusable=max(place - trimmed_off, 0))
