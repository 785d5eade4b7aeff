"""Finding a key frame's packet again."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from aerotrack.io.sources.decoding import is_bare
from aerotrack.io.sources.video.opener import VideoOpener
from aerotrack.io.sources.video.packets import VideoPacket
from aerotrack.io.sources.video.timeline import KeyFrame, Timeline

# Their stamps may repeat or jump, and reading can begin at any byte.
_SOUGHT_BY_OFFSET = ("mpegts", "mpeg", "m4v")
# Some containers land after the key frame that is asked for. So this many are aimed at, each before the last.
_SEEK_ATTEMPTS = 3


@contextmanager
def packets_from(
    opener: VideoOpener, timeline: Timeline, key: KeyFrame | None
) -> Iterator[tuple[VideoStream, Iterator[tuple[VideoPacket, int]]]]:
    """Lend a stream and its packets with their numbers, from this key frame on, or without one from the start."""
    place = key.place if key else 0
    numbers = memoryview(timeline.numbers)[place:]
    aim = key
    for _ in range(_SEEK_ATTEMPTS):
        if key is None or aim is None:
            break
        with opener.open(seeking=True) as (container, stream):
            if packets := _sought(container, stream, aim, key):
                yield stream, zip(packets, numbers, strict=False)
                return
        aim = timeline.key_frame_for(aim.number - 1)
    with opener.open() as (container, stream):  # Counting packets from the start never fails.
        yield stream, zip(islice(_packets(container, stream), place, None), numbers, strict=False)


def _sought(
    container: InputContainer, stream: VideoStream, aim: KeyFrame, key: KeyFrame
) -> Iterator[VideoPacket] | None:
    """Seek to one key frame, and read on to another or the same. Return None if it does not come."""
    by_offset = is_bare(container) or container.format.name in _SOUGHT_BY_OFFSET
    target = aim.offset if by_offset else aim.pts
    if target is None or key.offset is None:
        return None
    try:
        container.seek(target, stream=stream, unsupported_byte_offset=by_offset)
    except av.FFmpegError:
        return None
    packets = _packets(container, stream)
    for packet in packets:
        if (packet.pos or 0) > key.offset:
            break
        if (packet.pos, packet.size) == (key.offset, key.size) and (by_offset or packet.pts == key.pts):
            return chain([packet], packets)
    return None


def _packets(container: InputContainer, stream: VideoStream) -> Iterator[VideoPacket]:
    with suppress(av.FFmpegError, IndexError):  # The timeline ends at the same fault, and names it.
        yield from (packet for packet in container.demux(stream) if packet.size)
