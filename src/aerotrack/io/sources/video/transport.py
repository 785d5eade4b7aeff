"""What FFmpeg does not tell about an MPEG-TS, read from its packets (ISO/IEC 13818-1, 2.4.3)."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

_SYNC = 0x47  # The first byte of every packet.
_PACKET_BYTES = 188
# Some systems put 4 bytes before each packet, and some 16 after. By stride: the bytes from a packet's start on.
_STRIDES = {188: 188, 192: 188, 204: 204}
# This many packets in step are not there by chance.
_PACKETS_CHECKED = 3
# Bytes at the end of a file in which its last frame starts.
_TAIL_BYTES = 2**21

_HEADER_BYTES = 4
_ID_BITS = 0x1FFF  # In a packet's second and third bytes.
# In a packet's fourth byte: it has stuffing or other extras, it has data, and the count of its stream's packets.
_HAS_EXTRAS = 0x20
_HAS_DATA = 0x10
_COUNTER_BITS = 0x0F
# A packet that starts a video frame: the flag for a start with its stream's id, any extras, and the frame's code.
_FRAME_START = re.compile(rb"\x47([\x40-\x5f].).{1,175}?\x00\x00\x01\xe0", re.DOTALL)


def last_packets(path: Path) -> Iterator[bytes] | None:
    """Return the packets near the file's end, from the last one back, or None if it ends within a packet."""
    tail = _bytes_of(path, max(path.stat().st_size - _TAIL_BYTES, 0), _TAIL_BYTES)
    for stride, last in _STRIDES.items():
        starts = range(len(tail) - last, -1, -stride)
        if all(tail[start] == _SYNC for start in starts[:_PACKETS_CHECKED]):
            return (tail[start : start + _PACKET_BYTES] for start in starts)
    return None


def first_video_id(packets: Iterator[bytes]) -> int | None:
    """Return the id of the stream whose frame is the first to start in these packets."""
    start = next(filter(None, map(_FRAME_START.match, packets)), None)
    return int.from_bytes(start[1]) & _ID_BITS if start else None


class FramePackets:
    """The packets of one frame, which lies between two offsets."""

    def __init__(self, path: Path, stream_id: int, start: int, stop: int) -> None:
        data = _bytes_of(path, start, stop - start)
        in_step = (
            range(stride - own_bytes, len(data) - _HEADER_BYTES, stride) for stride, own_bytes in _STRIDES.items()
        )
        starts = next((starts for starts in in_step if all(data[start] == _SYNC for start in starts)), ())
        own = [start for start in starts if int.from_bytes(data[start + 1 : start + 3]) & _ID_BITS == stream_id]
        self._flags = [data[start + 3] for start in own if data[start + 3] & _HAS_DATA]

    def count_up(self) -> bool:
        """If not, one is missing between the first and the last."""
        return all((after - before) & _COUNTER_BITS == 1 for before, after in pairwise(self._flags))

    def end_in_stuffing(self) -> bool:
        """A frame seldom fills its last packet, so without stuffing that one is probably missing."""
        return bool(self._flags and self._flags[-1] & _HAS_EXTRAS)


def _bytes_of(path: Path, start: int, count: int) -> bytes:
    with path.open("rb") as file:
        file.seek(start)
        return file.read(count)
