"""Whether a video file ends early. FFmpeg takes the end of the bytes for the end of the video, and says nothing.

A stated duration cannot tell: sound may outlast the picture, a last frame may be held, and live recordings state none.
So the file's own structure is asked. Most formats are a chain of chunks, each of which states its length.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from av.container import InputContainer
from av.packet import Packet
from av.video.stream import VideoStream

from aerotrack.io.sources.decoding import is_bare
from aerotrack.io.sources.video.transport import first_video_id, last_packets

_CUT_SHORT = "is cut short"

# Bytes that are read at a time in the search for the last that is not zero.
_BLOCK_BYTES = 2**16
# A file that ends in more zeros than this lies in space that was set aside for it, and never filled.
_MOST_PADDING_BYTES = 1024
# Bytes that hold any chunk's header.
_HEADER_BYTES = 32

_MP4 = "mov,mp4,m4a,3gp,3g2,mj2"
# Each of their packets is a chunk, so the chain can be taken up at the last.
_CHAINS_OF_PACKETS = ("flv", "mxf")
_END_OF_JPEG = b"\xff\xd9"
_MXF_KEY = b"\x06\x0e\x2b\x34"
_FOUR_LETTERS = re.compile(rb"[ -~]{4}")
_MATROSKA_PARENTS = (b"\x18\x53\x80\x67", b"\x1f\x43\xb6\x75")  # A segment, and a cluster of frames.
_FLV_TAG_TYPES = (8, 9, 18)  # Sound, video and metadata.


@dataclass
class Reach:
    """How far FFmpeg has read a file, in all its streams."""

    last_start: int = 0
    """The offset of the furthest packet, in bytes."""
    last_end: int = 0
    is_torn: bool = False
    """The file ended within the last packet."""
    frame_count: int = 0
    """Packets of the main stream."""
    spans: dict[int, tuple[int, int]] = field(default_factory=dict)
    """The offsets of each stream's first and last packet, by its index."""
    last: "Packet[Any] | None" = None

    def add(self, packet: "Packet[Any]") -> None:
        start = self.last_start if packet.pos is None else packet.pos
        if start == self.last_start:  # Several packets can share a block.
            self.last_end += packet.size
        elif start > self.last_start:
            self.last_start = start
            self.last_end = start + packet.size
        first, _ = self.spans.get(packet.stream_index, (start, start))
        self.spans[packet.stream_index] = first, start
        self.is_torn = packet.is_corrupt
        self.last = packet

    def skips_to(self, packet: "Packet[Any]", seam: int) -> bool:
        """Say whether more than this many bytes before the next packet belong to none."""
        if self.last is None or packet.pos is None or packet.pos - self.last_end <= seam:
            return False
        return not self.last.has_sidedata("matroska_block_additional")  # Such as a frame's transparency.


class _Chunk(NamedTuple):
    header: int
    """In bytes."""
    length: int | None
    """In bytes after the header. None if it was not known when the header was written."""
    is_parent: bool = False
    """It holds further chunks."""
    is_outermost: bool = False
    """Whatever follows it is no part of the video."""


def early_end(container: InputContainer, stream: VideoStream, path: Path, reach: Reach) -> str | None:
    """Say what is wrong with a file that FFmpeg has read to its end, or return None if it is whole."""
    name = container.format.name
    size = path.stat().st_size
    if name == "mpegts":  # There, a torn packet is damage on the way.
        return _early_end_of_transport_stream(container, stream, path, reach)
    if reach.is_torn:
        return _CUT_SHORT
    if is_bare(container) and stream.codec_context.name == "mjpeg" and _END_OF_JPEG not in bytes(reach.last or b""):
        return _CUT_SHORT
    # An edit list takes frames out of an MP4's index, and not out of its count. An AVI counts dropped frames too.
    listed = {_MP4: len(stream.index_entries), "avi": 0}.get(name, stream.frames)
    if reach.frame_count < listed:
        return _CUT_SHORT
    if name == _MP4 and listed <= stream.frames:  # It is not in fragments, so the index is all that there is to know.
        return None
    if name not in _CHUNK_READERS:
        may_end_in_zeros = stream.codec_context.name == "rawvideo" or name == "mpeg"  # A video CD does.
        return _CUT_SHORT if size - content_size(path) > _MOST_PADDING_BYTES and not may_end_in_zeros else None
    with path.open("rb") as file:
        start = reach.last_start if name in _CHAINS_OF_PACKETS else 0
        return _break_in_chain(file, _CHUNK_READERS[name], start, size, reach.last_start)


def can_hide_a_cut(container: InputContainer) -> bool:
    """Say whether the format states no lengths, so that a damaged last packet may be the only sign of a cut."""
    return container.format.name not in _CHUNK_READERS


def content_size(path: Path) -> int:
    """Return the size without any zeros at the end, which a failed copy or a crashed recorder leaves."""
    with path.open("rb") as file:
        for end in range(path.stat().st_size, 0, -_BLOCK_BYTES):
            start = file.seek(max(end - _BLOCK_BYTES, 0))
            if content := file.read(end - start).rstrip(b"\0"):
                return start + len(content)
    return 0


def _early_end_of_transport_stream(
    container: InputContainer, stream: VideoStream, path: Path, reach: Reach
) -> str | None:
    packets = last_packets(path)
    if packets is None:
        return _CUT_SHORT
    # A piece whose stream has another id is another stream to FFmpeg, which may not even have seen it.
    is_unseen = first_video_id(packets) not in (None, *(each.id for each in container.streams))
    start, stop = reach.spans.get(stream.index, (0, 0))
    spans = [reach.spans[each.index] for each in container.streams.video if each.index in reach.spans]
    is_apart = any(first > stop or last < start for first, last in spans)
    return "is joined from videos of different kinds, and only one can be read" if is_unseen or is_apart else None


def _break_in_chain(
    file: BinaryIO, read_chunk: Callable[[bytes], _Chunk | None], position: int, size: int, last_packet: int
) -> str | None:
    """Follow the chunks to the file's end. Damage before the last packet is no early end, for FFmpeg got past it."""
    end = size
    while position < end:
        file.seek(position)
        chunk = read_chunk(file.read(_HEADER_BYTES).ljust(_HEADER_BYTES, b"\0"))
        if chunk is None:
            return "is damaged or cut short" if position > last_packet else None
        body = position + chunk.header
        if chunk.length is None:
            if not chunk.is_parent:
                return None
            position = body
            continue
        stop = body + chunk.length
        if stop > size:
            return _CUT_SHORT if chunk.is_parent or position >= last_packet else None
        holds_last_packet = body <= last_packet < stop
        if chunk.is_outermost and stop > last_packet:
            end = stop
        position = body if chunk.is_parent and holds_last_packet else stop
    return None


def _matroska_element(data: bytes) -> _Chunk | None:
    """A name and a length, each of as many bytes as the place of its first set bit says (RFC 8794)."""
    name_bytes = 9 - data[0].bit_length()
    length_bytes = 9 - data[name_bytes].bit_length()
    if name_bytes > 4 or length_bytes > 8:
        return None
    header = name_bytes + length_bytes
    unknown = 2 ** (7 * length_bytes) - 1
    length = int.from_bytes(data[name_bytes:header]) & unknown
    name = data[:name_bytes]
    is_segment = name == _MATROSKA_PARENTS[0]
    return _Chunk(header, None if length == unknown else length, name in _MATROSKA_PARENTS, is_segment)


def _avi_chunk(data: bytes) -> _Chunk | None:
    """A name and a length, padded to be even. A list has a second name, and no length yet if it was never closed."""
    if not _FOUR_LETTERS.match(data):
        return None
    length = int.from_bytes(data[4:8], "little")
    if data[:4] not in (b"RIFF", b"LIST"):
        return _Chunk(8, length + length % 2)
    is_open = length in (0, 2**32 - 1)
    return _Chunk(12, None if is_open else length - 4, is_parent=True, is_outermost=data[:4] == b"RIFF")


def _mp4_box(data: bytes) -> _Chunk | None:
    """A length that counts the header too, and a name. A length of 1 is followed by the real one, and 0 is open."""
    if not _FOUR_LETTERS.match(data, 4):
        return None
    length = int.from_bytes(data[:4])
    if length == 1:
        return _Chunk(16, max(int.from_bytes(data[8:16]) - 16, 0))
    is_closing_index = data[4:8] == b"mfra"
    return _Chunk(8, max(length - 8, 0) if length else None, is_outermost=is_closing_index)


def _flv_tag(data: bytes) -> _Chunk | None:
    """A type and a length. Four bytes after the tag repeat its length."""
    return _Chunk(11, int.from_bytes(data[1:4]) + 4) if data[0] in _FLV_TAG_TYPES else None


def _mxf_item(data: bytes) -> _Chunk | None:
    """A key of 16 bytes, and a length. A long one starts with its own number of bytes, and the high bit set."""
    if not data.startswith(_MXF_KEY):
        return None
    is_long, low_bits = divmod(data[16], 128)
    return _Chunk(17 + low_bits, int.from_bytes(data[17 : 17 + low_bits])) if is_long else _Chunk(17, low_bits)


_CHUNK_READERS = {
    "matroska,webm": _matroska_element,
    "avi": _avi_chunk,
    _MP4: _mp4_box,
    "flv": _flv_tag,
    "mxf": _mxf_item,
}
