"""A video file as a recording: any frame by its number, forwards or backwards.

Most frames are stored as changes to others, so decoding must start at a key frame. This module chooses which one.
`index` knows where they are, `decoder` decodes from one, and `opener` opens the file for both.
"""

from array import array
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

from av.video.reformatter import VideoReformatter

from aerotrack.core.errors import InputError
from aerotrack.core.frames import Frame
from aerotrack.io.sources.decoding import pixel_count, upright_image
from aerotrack.io.sources.source import DEFAULT_FPS, SAME_TIME
from aerotrack.io.sources.video.decoder import Decoded, VideoDecoder, thread_count
from aerotrack.io.sources.video.index import PacketIndex, read_index
from aerotrack.io.sources.video.opener import VideoOpener

# Reading backwards decodes a batch of frames forwards, and then yields it in reverse. A batch takes about this memory,
_BACKWARDS_BYTES = 128 * 2**20
# at this rough size of a decoded pixel (8-bit 4:2:0 takes 1.5 bytes),
_BYTES_PER_PIXEL = 2
# but has room for at least this many frames.
_SMALLEST_BATCH = 2

# Some containers land after the key frame that is asked for. This many are tried before the start of the file.
_SEEK_ATTEMPTS = 3


class VideoFile:
    """A `Recording` of a file's main video stream. Frames come upright, with their stored times."""

    def __init__(self, path: Path, threads: int | None = None) -> None:
        self.files = [path]
        self._opener = VideoOpener(path)
        with self._opener.open() as (_, stream):
            self.fps = float(stream.average_rate or stream.guessed_rate or DEFAULT_FPS)
            self.length = stream.frames or None
            self._decoder = VideoDecoder(self._opener, self.fps, self.length, threads or thread_count(stream))
            frame_bytes = _BYTES_PER_PIXEL * pixel_count(stream) + 1  # Never 0, though the size may be unknown.
            self._batch_size = max(_BACKWARDS_BYTES // frame_bytes, _SMALLEST_BATCH)

    def __iter__(self) -> Iterator[Frame]:
        return self.forwards(0)

    def forwards(self, first: int) -> Iterator[Frame]:
        converter = VideoReformatter()
        for number, time, frame in self._decoded_from(first):
            yield Frame(number, time, upright_image(frame, converter))

    def backwards(self, first: int, last: int) -> Iterator[Frame]:
        converter = VideoReformatter()
        while last >= first:
            key_frame = self._index.key_frame_for(last) if self._index else 0
            start = max(first, key_frame, last + 1 - self._batch_size)
            count = last + 1 - start
            batch = list(islice(self._decoded_from(start), count))
            if len(batch) < count:
                raise InputError(f"The source has no frame {last}.")
            while batch:
                number, time, frame = batch.pop()
                yield Frame(number, time, upright_image(frame, converter))
            last = start - 1

    def number_at(self, seconds: float) -> int:
        earliest = seconds - SAME_TIME
        if self._index:
            return self._index.number_at(earliest)
        number = 0
        for decoded in self._decoder.decode():
            if decoded.time >= earliest:
                break
            number = decoded.number + 1
        return number

    def times(self) -> Sequence[float]:
        if self._index:
            return self._index.times()
        return array("d", (decoded.time for decoded in self._decoder.decode()))

    @cached_property
    def _index(self) -> PacketIndex | None:
        """None where time stamps cannot number the frames. Such a file is always decoded from its start."""
        first_stamp = next(self._decoder.decode()).frame.pts
        with self._opener.open() as (container, stream):
            return read_index(container, stream, first_stamp)

    def _decoded_from(self, first: int) -> Iterator[Decoded]:
        """Decode the frames from this one on, by seeking where that is possible."""
        # Making the index reads the whole file, which a plain run from the start need not wait for.
        if first == 0 or self._index is None:
            return self._decoder.decode(first)
        index = self._index
        if first >= len(index.stamps):
            return iter(())
        nearest_key_frames = index.seek_points(first)[-_SEEK_ATTEMPTS:]
        for key_frame in reversed(nearest_key_frames):
            frames = self._decoder.decode(first, index, key_frame)
            landing = next(frames, None)
            if landing and landing.number == first:
                return chain([landing], frames)
        return self._decoder.decode(first, index)
