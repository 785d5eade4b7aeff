"""Where each frame of a video lies, read from its packets without decoding them."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream


class PacketIndex(NamedTuple):
    """Turns frame numbers into the time stamps that FFmpeg seeks by, and back."""

    stamps: "array[int]"
    """Each frame's presentation time stamp (PTS), in ticks, by frame number."""
    key_frames: list[int]
    """The numbers of the frames that decoding can start at, rising from 0."""
    tick_seconds: float
    """The stream's time base."""
    packet_count: int
    """Of all packets that hold data. A trimmed file has some that are never shown."""

    def times(self) -> Sequence[float]:
        """Return each frame's time, in seconds since the first."""
        origin = self.stamps[0]
        return array("d", ((stamp - origin) * self.tick_seconds for stamp in self.stamps))

    def number_at(self, seconds: float) -> int:
        """Return the number of the first frame at or after this time."""
        return self.number_of(self.stamps[0] + seconds / self.tick_seconds)

    def number_of(self, stamp: float) -> int:
        """Return the number of the first frame at or after this time stamp."""
        return bisect_left(self.stamps, stamp)

    def key_frame_for(self, number: int) -> int:
        """Return the last key frame at or before this frame."""
        return self.key_frames[bisect_right(self.key_frames, number) - 1]

    def seek_points(self, number: int) -> list[int]:
        """Return the key frames at or before this frame, in order, but for frame 0, which needs no seek."""
        return self.key_frames[1 : bisect_right(self.key_frames, number)]


def read_index(container: InputContainer, stream: VideoStream, first_stamp: int | None) -> PacketIndex | None:
    """Read every packet of a newly opened file. Return None where time stamps cannot number the frames.

    `first_stamp` is that of the first frame that the decoder gives. Packets before it are never shown.
    """
    # AVI keeps no time stamps, so with B-frames its packets do not tell the order of showing.
    order_unknown = container.format.name == "avi" and stream.codec_context.has_b_frames
    if first_stamp is None or stream.time_base is None or order_unknown:
        return None

    stamps = array("q")
    key_stamps = []
    packet_count = 0
    try:
        for packet in container.demux(stream):
            if not packet.size:  # PyAV ends with an empty packet, which flushes the decoder.
                continue
            packet_count += 1
            if packet.pts is None:
                return None
            if packet.pts < first_stamp or packet.is_discard:
                continue
            stamps.append(packet.pts)
            if packet.is_keyframe:
                key_stamps.append(packet.pts)
    except av.FFmpegError:  # Decoding will meet the damage too, and name its frame.
        return None

    shown_stamps = np.unique(stamps)
    stamps_repeat = len(shown_stamps) < len(stamps)
    clock_goes_back = key_stamps != sorted(key_stamps)
    if not stamps or stamps_repeat or clock_goes_back:
        return None
    key_frames = np.searchsorted(shown_stamps, key_stamps).tolist()
    return PacketIndex(
        stamps=array("q", shown_stamps.tobytes()),
        key_frames=sorted({0, *key_frames}),
        tick_seconds=float(stream.time_base),
        packet_count=packet_count,
    )
