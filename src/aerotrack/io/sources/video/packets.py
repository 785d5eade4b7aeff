"""Reading a video's packets from the start: which of them are frames, and what hints at damage."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias, cast

import av
from av.container import InputContainer
from av.packet import Packet
from av.video.stream import VideoStream

from aerotrack.io.sources.video.endings import Reach, content_size, early_end
from aerotrack.io.sources.video.survey import Survey
from aerotrack.io.sources.video.transport import FramePackets

VideoPacket: TypeAlias = "Packet[VideoStream]"

# Their readers pass over damage without a word, to the next place that they know.
_SKIPPING_FORMATS = ("matroska,webm", "flv", "avi")
# In bytes. Headers put less than this between two packets.
_WIDEST_SEAM = 256
# An AVI's index points at a chunk's header, this many bytes before its packet.
_AVI_HEADER_BYTES = 8
# The bit of a VP8 packet's first byte that says it is shown, and is not only a reference for others (RFC 6386, 9.1).
_VP8_SHOWN = 0x10


@dataclass(slots=True)
class Entry:
    """A packet of the main stream."""

    packet: VideoPacket
    place: int
    """Among the stream's packets, from 0."""
    stamp: int | None
    """By the file's clock."""
    is_frame: bool
    is_torn: bool = False
    """Some of its bytes are missing."""
    near_loss: bool = False
    """Whole packets may be missing here."""


class PacketReader:
    """One pass over a newly opened file. Once that is over, `early_end` says why it ended early, if it did."""

    def __init__(self, container: InputContainer, stream: VideoStream, path: Path, survey: Survey) -> None:
        self.early_end: str | None = None
        self._container = container
        self._stream = stream
        self._path = path
        self._survey = survey
        self._format = container.format.name
        self._hides_frames = stream.codec_context.name == "vp8"
        written = content_size(path)
        ends_in_zeros = written < path.stat().st_size and stream.codec_context.name != "rawvideo"
        self._zeros_from = written if ends_in_zeros else math.inf
        """The offset from which the file holds nothing. In uncompressed video, zeros are black."""
        self._reach = Reach()
        self._in_first_group = True
        self._first_field: VideoPacket | None = None
        self._lost_ticks = 0

    def __iter__(self) -> Iterator[Entry]:
        entries = self._entries()
        previous = next(entries, None)
        if previous is None:
            return
        for entry in entries:
            if self._format == "mpegts":
                self._correct_flags(previous, entry)
            yield previous
            previous = entry
        if not (self.early_end and self._may_be_cut(previous.packet)):
            yield previous

    def _entries(self) -> Iterator[Entry]:
        for place, (packet, after_skip) in enumerate(self._packets()):
            if after_skip and self._format == "avi":
                after_skip = self._find_place_in_index(packet)
            stamp = packet.dts if self._survey.clock.by_decoding else packet.pts
            if stamp is not None:
                stamp += self._lost_ticks
            is_torn = packet.is_corrupt and self._format != "mpegts"
            yield Entry(packet, place, stamp, self._is_frame(packet, place), is_torn, after_skip or is_torn)

    def _correct_flags(self, previous: Entry, entry: Entry) -> None:
        """In an MPEG-TS, a packet is flagged for the damage in the next, which the parser read to find its end."""
        start = previous.packet.pos
        stop = entry.packet.pos
        # So the first has no flag. And one that is flagged before a key frame may only be the last of a joined piece.
        may_be_joint = previous.is_torn and entry.packet.is_keyframe
        if (may_be_joint or previous.place == 0) and start is not None and stop is not None:
            packets = FramePackets(self._path, self._stream.id, start, stop)
            previous.is_torn = not packets.count_up() or (may_be_joint and not packets.end_in_stuffing())
        if previous.packet.is_corrupt:
            entry.is_torn = True
            entry.near_loss = True
            entry.is_frame = entry.is_frame and entry.stamp is not None  # Or it is the rest of a lost frame.

    def _may_be_cut(self, last: VideoPacket) -> bool:
        """In a file that ends early: whether the last packet may lack its end. Some formats state no lengths."""
        if self._format == "mpegts" or self._survey.clock.is_counted:
            return True
        start = last.pos or 0
        return last.is_corrupt or start + last.size > self._zeros_from

    def _packets(self) -> Iterator[tuple[VideoPacket, bool]]:
        """Each with whether bytes were skipped before it. All streams are watched, to know how far the file is read."""
        reach = self._reach
        may_skip = self._format in _SKIPPING_FORMATS
        index = self._stream.index
        after_skip = False
        try:
            for packet in self._container.demux():
                if not packet.size:  # PyAV ends with empty packets, which flush the decoders.
                    continue
                if may_skip and reach.skips_to(packet, _WIDEST_SEAM):
                    after_skip = True
                reach.add(packet)
                if packet.stream_index != index:
                    continue
                if (packet.pos or 0) >= self._zeros_from:
                    reach.is_torn = True
                    break
                reach.frame_count += 1
                yield cast(VideoPacket, packet), after_skip
                after_skip = False
        except av.FFmpegError:
            self.early_end = "is damaged or cut short"
            return
        except IndexError:  # PyAV's slip at the very end, if a stream has appeared on the way.
            pass
        self.early_end = early_end(self._container, self._stream, self._path, reach)

    def _is_frame(self, packet: VideoPacket, place: int) -> bool:
        if packet.is_discard or self._is_second_field(packet):
            return False
        if self._hides_frames and not memoryview(packet)[0] & _VP8_SHOWN:
            return False
        beginning = self._survey.beginning
        if place < beginning.place:
            return False
        if place > beginning.place and packet.is_keyframe:
            self._in_first_group = False
        if self._in_first_group and packet.pts is not None and beginning.stamp is not None:
            return self._survey.clock.by_decoding or packet.pts >= beginning.stamp
        return True

    def _is_second_field(self, packet: VideoPacket) -> bool:
        is_field = 0 < (packet.duration or 0) < self._survey.field_ticks
        first = self._first_field
        # A key frame pairs the fields afresh, in case one was lost.
        is_second = is_field and first is not None and (first.is_keyframe or not packet.is_keyframe)
        self._first_field = packet if is_field and not is_second else None
        return is_second

    def _find_place_in_index(self, packet: VideoPacket) -> bool:
        """An AVI's stamps only count the packets that were found. Its index knows better. True if some were lost."""
        entries = self._stream.index_entries
        if packet.dts is None or packet.pos is None:
            return False
        expected = packet.dts + self._lost_ticks
        for place in range(max(entries.search_timestamp(expected, any_frame=True), 0), len(entries)):
            entry = entries[place]
            if entry.pos + _AVI_HEADER_BYTES >= packet.pos:
                were_lost = entry.pos + _AVI_HEADER_BYTES == packet.pos and entry.timestamp > expected
                if were_lost:
                    self._lost_ticks += entry.timestamp - expected
                return were_lost
        return False
