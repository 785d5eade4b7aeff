"""Decoding a video file from a key frame on, and giving each frame its number and time."""

import os
from collections.abc import Iterator
from typing import NamedTuple

import av
from av.container import InputContainer
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from aerotrack.core.errors import InputError
from aerotrack.io.sources.decoding import is_large, use_threads
from aerotrack.io.sources.video.index import PacketIndex
from aerotrack.io.sources.video.opener import VideoOpener

# Each decoding thread holds frames in memory, so most video gets this many threads,
_USUAL_THREADS = 2
# and large video gets one for each core, up to this many.
_MOST_THREADS = 8


class Decoded(NamedTuple):
    """A frame that is still in the codec's own pixel format, which takes less memory than BGR."""

    number: int
    time: float
    """Seconds since the first frame."""
    frame: VideoFrame


def thread_count(stream: VideoStream) -> int:
    """Choose how many threads decode this stream."""
    if is_large(stream):
        return min(os.cpu_count() or _USUAL_THREADS, _MOST_THREADS)
    return _USUAL_THREADS


class VideoDecoder:
    """Makes passes over one file, and reports where it is damaged. `length` is the count that its header states."""

    def __init__(self, opener: VideoOpener, fps: float, length: int | None, threads: int) -> None:
        self._opener = opener
        self._path = opener.path
        self._fps = fps
        self._length = length
        self._threads = threads

    def decode(self, first: int = 0, index: PacketIndex | None = None, key_frame: int = 0) -> Iterator[Decoded]:
        """Decode from a key frame to the end, and leave out the frames before `first`.

        Any key frame but 0 needs the index. A seek can land too late, so check the number of the frame that comes.
        """
        seeking = key_frame > 0
        with self._opener.open(seeking) as (container, stream):
            if not stream.codec_context.is_open:  # One that is used again keeps its threads.
                use_threads(stream, self._threads)
            counter = _FrameCounter(stream, self._fps, index, key_frame, first)
            packet_count = 0
            awaiting_key_frame = seeking
            try:
                if index and seeking:
                    container.seek(index.stamps[key_frame], stream=stream)
                for packet in container.demux(stream):
                    if packet.size:
                        packet_count += 1
                    if index:
                        # On the way to the first frame, those that no other refers to need no decoding.
                        on_the_way = packet.size and (packet.pts or 0) < index.stamps[first]
                        stream.codec_context.skip_frame = "NONREF" if on_the_way else "DEFAULT"
                    if awaiting_key_frame and not packet.is_keyframe:
                        continue
                    awaiting_key_frame = False
                    for frame in packet.decode():
                        decoded = counter.count(frame)
                        if decoded.number >= first:
                            self._check_intact(decoded)
                            yield decoded
            except av.FFmpegError as error:
                raise InputError(f"{self._path} is damaged or cut short at frame {counter.next_number}.") from error
            if index:  # This pass may have begun in the middle.
                packet_count = max(packet_count, index.packet_count)
            self._check_complete(container, packet_count)
        if counter.next_number == 0:
            raise InputError(f"{self._path} holds no frames.")

    def _check_intact(self, decoded: Decoded) -> None:
        if decoded.frame.is_corrupt:
            raise InputError(f"{self._path} is damaged at frame {decoded.number}.")

    def _check_complete(self, container: InputContainer, packet_count: int) -> None:
        """Refuse a file that holds fewer frames than its header states."""
        if self._length is None or container.format.name == "avi":  # AVI's header counts dropped frames too.
            return
        if packet_count < self._length:
            raise InputError(f"{self._path} is cut short: it holds {packet_count} of its {self._length} frames.")


class _FrameCounter:
    """Numbers and times the frames of one pass, as they leave the decoder."""

    def __init__(self, stream: VideoStream, fps: float, index: PacketIndex | None, key_frame: int, first: int) -> None:
        self.next_number = key_frame
        self._index = index
        self._first = first
        self._tick_seconds = float(stream.time_base or 0)
        self._frame_seconds = 1 / fps
        self._origin = index.stamps[0] if index else None
        """The time stamp that is time 0."""
        self._time = -self._frame_seconds
        """Of the frame before."""

    def count(self, frame: VideoFrame) -> Decoded:
        """Give the next frame its number and time."""
        number = self.next_number
        if self._index and number <= self._first:
            # Frames are skipped on the way to the first, so counting them would go wrong.
            number = self._index.number_of(frame.pts or 0)
        self.next_number = number + 1

        if self._origin is None:
            self._origin = frame.pts
        if frame.pts is None or self._origin is None:  # A raw stream has no time stamps.
            self._time += self._frame_seconds
        else:
            self._time = (frame.pts - self._origin) * self._tick_seconds
        return Decoded(number, self._time, frame)
