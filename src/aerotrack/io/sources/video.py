"""Video files, read through PyAV."""

import os
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer
from av.video.frame import VideoFrame
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream

from aerotrack.core.errors import InputError
from aerotrack.core.frames import Frame
from aerotrack.io.sources.decoding import ANY_TAGS, is_large, main_stream, pixels, upright_image
from aerotrack.io.sources.source import DEFAULT_FPS, SAME_TIME

_BACKWARDS_BYTES = 128 * 2**20


class _Decoded(NamedTuple):
    number: int
    time: float
    frame: VideoFrame


class _Index(NamedTuple):
    """Read from the packets, without decoding them."""

    stamps: "array[int]"
    """Of each frame, in the order of showing."""
    key_frames: list[int]
    tick: float


class VideoFile:
    """Yields every frame of the main video stream, upright, with its stored time."""

    def __init__(self, path: Path, threads: int | None = None) -> None:
        self._path = path
        self.files = [path]
        self._spare: list[InputContainer] = []
        with self._open() as (_, stream):
            self.fps = float(stream.average_rate or stream.guessed_rate or DEFAULT_FPS)
            self.length = stream.frames or None
            # Each thread holds frames, so only video that needs them gets more than two.
            self._threads = threads or (min(os.cpu_count() or 2, 8) if is_large(stream) else 2)
            self._held = max(_BACKWARDS_BYTES // (2 * pixels(stream) + 1), 2)

    def __iter__(self) -> Iterator[Frame]:
        return self.forwards(0)

    def forwards(self, first: int) -> Iterator[Frame]:
        converter = VideoReformatter()
        for number, time, frame in self._decoded_from(first):
            yield Frame(number, time, upright_image(frame, converter))

    def backwards(self, first: int, last: int) -> Iterator[Frame]:
        converter = VideoReformatter()
        while last >= first:
            keys = self._index.key_frames if self._index else [0]
            start = max(first, last + 1 - self._held, keys[bisect_right(keys, last) - 1])
            held = list(islice(self._decoded_from(start), last + 1 - start))
            if len(held) < last + 1 - start:
                raise InputError(f"The source has no frame {last}.")
            while held:
                number, time, frame = held.pop()
                yield Frame(number, time, upright_image(frame, converter))
            last = start - 1

    def number_at(self, seconds: float) -> int:
        if index := self._index:
            return bisect_left(index.stamps, index.stamps[0] + (seconds - SAME_TIME) / index.tick)
        count = 0
        for number, time, _ in self._decoded_from(0):
            if time >= seconds - SAME_TIME:
                break
            count = number + 1
        return count

    def times(self) -> Sequence[float]:
        if index := self._index:
            return array("d", ((stamp - index.stamps[0]) * index.tick for stamp in index.stamps))
        return array("d", (time for _, time, _ in self._decoded_from(0)))

    def _decoded_from(self, first: int) -> Iterator[_Decoded]:
        index = self._index if first else None
        if index and first >= len(index.stamps):
            return iter(())
        # Some containers land after the key frame that is asked for, so earlier ones are tried too.
        for key in reversed(index.key_frames[1 : bisect_right(index.key_frames, first)][-3:]) if index else ():
            decoded = self._decode(key, first)
            if (landing := next(decoded, None)) and landing.number == first:
                return chain([landing], decoded)
        return self._decode(0, first)

    def _decode(self, key: int, first: int) -> Iterator[_Decoded]:
        """From a key frame on, leaving out the frames before `first`."""
        number, time, start, packets, index = key, -1 / self.fps, None, 0, self._index if first else None
        with self._open(seeking=key > 0) as (container, stream):
            if not stream.codec_context.is_open:
                stream.codec_context.thread_count, stream.codec_context.thread_type = self._threads, "AUTO"
            try:
                if index:
                    start = index.stamps[0]
                if index and key:
                    container.seek(index.stamps[key], stream=stream)
                keyed, tick = not key, float(stream.time_base or 0)
                for packet in container.demux(stream):
                    packets, keyed = packets + (packet.size > 0), keyed or packet.is_keyframe
                    if index:  # On the way to the first frame, those that no other refers to need no decoding.
                        passing = packet.size and (packet.pts or 0) < index.stamps[first]
                        stream.codec_context.skip_frame = "NONREF" if passing else "DEFAULT"
                    for frame in packet.decode() if keyed else ():
                        number = bisect_left(index.stamps, frame.pts or 0) if index and number <= first else number
                        start = frame.pts if start is None else start
                        time = time + 1 / self.fps if frame.pts is None or start is None else (frame.pts - start) * tick
                        if number >= first:
                            if frame.is_corrupt:
                                raise InputError(f"{self._path} is damaged at frame {number}.")
                            yield _Decoded(number, time, frame)
                        number += 1
            except av.FFmpegError as error:
                raise InputError(f"{self._path} is damaged or cut short at frame {number}.") from error
            held = max(packets, self._packets if index else 0)
            if held < (self.length or 0) and container.format.name != "avi":  # AVI counts dropped frames too.
                raise InputError(f"{self._path} is cut short: it holds {held} of its {self.length} frames.")
        if number == 0:
            raise InputError(f"{self._path} holds no frames.")

    @cached_property
    def _index(self) -> _Index | None:
        """None where time stamps cannot number the frames. Such a file is decoded from its start."""
        origin = next(self._decode(0, 0)).frame.pts
        stamps, keys, self._packets = array("q"), [], 0
        with self._open() as (container, stream):
            reordered = container.format.name == "avi" and stream.codec_context.has_b_frames  # AVI keeps no stamps.
            if origin is None or stream.time_base is None or reordered:
                return None
            try:
                for packet in filter(lambda packet: packet.size, container.demux(stream)):
                    self._packets += 1
                    if packet.pts is None:
                        return None
                    if packet.pts >= origin and not packet.is_discard:
                        stamps.append(packet.pts)
                        keys += [packet.pts] * packet.is_keyframe
            except av.FFmpegError:
                return None
            ordered = np.unique(stamps)
            if len(ordered) < len(stamps) or keys != sorted(keys) or not stamps:
                return None
            key_frames = sorted({0, *np.searchsorted(ordered, keys).tolist()})
            return _Index(array("q", ordered.tobytes()), key_frames, float(stream.time_base))

    @contextmanager
    def _open(self, seeking: bool = False) -> Iterator[tuple[InputContainer, VideoStream]]:
        """Opening costs as much as several frames, so a reader that sought and was dropped leaves its file open."""
        try:
            container = self._spare.pop() if seeking else self._opened()
        except IndexError:
            container = self._opened()
        with ExitStack() as closing:
            closing.enter_context(container)
            try:
                yield container, main_stream(container, self._path)
            except GeneratorExit:
                if seeking and not self._spare:
                    closing.pop_all()
                    self._spare.append(container)
                raise

    def _opened(self) -> InputContainer:
        try:
            # The prefix keeps FFmpeg from reading a protocol into a name with a colon.
            return av.open(f"file:{self._path}", **ANY_TAGS)
        except av.FFmpegError as error:
            raise InputError(f"Cannot read {self._path} as a video: {error.strerror}.") from error
