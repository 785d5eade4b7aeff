"""Decoding numbered packets into one picture for every frame, whatever the decoder leaves out."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

import av
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from aerotrack.io.sources.decoding import is_large, use_threads
from aerotrack.io.sources.video.packets import VideoPacket
from aerotrack.io.sources.video.timeline import NOT_SHOWN, REORDERING, Timeline

# Each decoding thread holds frames in memory, so most video gets this many threads,
_USUAL_THREADS = 2
# and large video gets one for each core, up to this many.
_MOST_THREADS = 8
# These decoders can be told to skip one frame and not the next. That of AV1 keeps what it was told when it opened.
_SKIPPING_DECODERS = ("h264", "hevc", "mpeg2video", "mpeg4")


class Decoded(NamedTuple):
    """A frame that is still in the codec's own pixel format, which takes less memory than BGR."""

    number: int
    picture: VideoFrame | None
    """None if it could not be decoded."""


class Undecodable(Exception):
    """No frame from this one to the end can be decoded, which is more than damage."""

    def __init__(self, number: int) -> None:
        self.number = number


def thread_count(stream: VideoStream) -> int:
    """Choose how many threads decode this stream."""
    if is_large(stream):
        return min(os.cpu_count() or _USUAL_THREADS, _MOST_THREADS)
    return _USUAL_THREADS


def pictures(
    stream: VideoStream,
    packets: Iterable[tuple[VideoPacket, int]],
    timeline: Timeline,
    threads: int,
    spared: range = range(0),
) -> Iterator[VideoFrame]:
    """Decode to the end. Each picture's `pts` is its packet's number. Those of `spared` numbers may be left out."""
    codec = stream.codec_context
    if not codec.is_open:  # One that is used again keeps its threads.
        use_threads(stream, threads)
    for packet, number in packets:
        if number in timeline.joints:  # At a change of size, a decoder may drop the pictures that it still holds.
            yield from _decoded(stream, None)
            codec.flush_buffers()
        packet.pts = number
        if codec.name in _SKIPPING_DECODERS:
            codec.skip_frame = "NONREF" if number in spared else "DEFAULT"
        yield from _decoded(stream, packet)
    yield from _decoded(stream, None)


def in_order(decoded: Iterable[VideoFrame], timeline: Timeline, first: int) -> Iterator[Decoded]:
    """Yield every frame from this one on.

    The decoder knows the order of the pictures, which a file's stamps may not. Their numbers only say which are there.
    """
    number = first
    waiting: deque[VideoFrame] = deque()
    present: set[int] = set()

    def next_frame() -> Decoded:
        if number not in present:
            return Decoded(number, None)
        present.remove(number)
        return Decoded(number, waiting.popleft())

    for picture in decoded:
        own_number = NOT_SHOWN if picture.pts is None else picture.pts
        if own_number < number or own_number in present:
            continue
        present.add(own_number)
        waiting.append(picture)
        while number in present or len(waiting) > REORDERING:
            yield next_frame()
            number += 1
    while number < len(timeline.times):
        if not waiting and _is_more_than_damage(timeline, number):
            raise Undecodable(number)
        yield next_frame()
        number += 1


def _decoded(stream: VideoStream, packet: "VideoPacket | None") -> list[VideoFrame]:
    with suppress(av.FFmpegError):  # Its frame is missed later, and named.
        return stream.decode(packet)
    return []


def _is_more_than_damage(timeline: Timeline, first_missing: int) -> bool:
    """Damage ends at a key frame, where the decoder starts afresh."""
    return timeline.last_key_number >= first_missing and len(timeline.times) - first_missing > REORDERING
