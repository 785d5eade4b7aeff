"""Giving a video's packets their frames' numbers and times, without decoding them.

A plain run numbers the packets as it reads them, and a seek looks them up after one reading of the whole file. Both
use this module, so they agree.
"""

import heapq
import math
from array import array
from bisect import bisect_right
from collections import deque
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from aerotrack.io.sources.video.packets import Entry, PacketReader, VideoPacket
from aerotrack.io.sources.video.survey import Survey

REORDERING = 16
"""No codec stores a frame further than this many from its place in the order of showing."""
NOT_SHOWN = -1
"""The number of a packet that is no frame."""

# In a format that can be joined, a longer pause is a jump of the clock, as it is for FFmpeg,
_LONGEST_PAUSE_SECONDS = 10
# unless it lasts no more than this many frames, as in a time lapse.
_LONGEST_PAUSE_FRAMES = 10
# The time between frames is judged by this many of the latest.
_RECENT_STEPS = 8
# Steps that differ by less than this factor are alike. A longer one leaves room for a frame.
_UNEVEN = 1.5


class KeyFrame(NamedTuple):
    """A frame that decoding can start at, with all that finds its packet again."""

    number: int
    place: int
    pts: int | None
    offset: int | None
    """In the file, in bytes."""
    size: int


class Timeline:
    """The frames of a file, as far as its packets have been read. Their times always rise."""

    def __init__(self, survey: Survey) -> None:
        self.times = array("d")
        """Seconds since the first frame, by frame number."""
        self.numbers = array("q")
        """Each packet's frame number, or `NOT_SHOWN`, by its place."""
        self.key_frames: list[KeyFrame] = []
        self.damaged: set[int] = set()
        """Frames whose packets are torn or missing. A decoder may find more."""
        self.joints: set[int] = set()
        """The key frames at which the clock jumps, and so another recording begins."""
        self.early_end: str | None = None
        self._survey = survey
        self._clock = survey.clock
        self._nominal_step = 1 / (self._clock.fps * self._clock.tick_seconds)
        self._longest_pause = max(
            _LONGEST_PAUSE_SECONDS / self._clock.tick_seconds, _LONGEST_PAUSE_FRAMES * self._nominal_step
        )
        self._waiting: list[tuple[float, int, Entry]] = []
        """A heap of the packets whose turn is not yet sure, by stamp and then by place."""
        self._highest: float | None = None
        """Of the stamps since the clock last jumped."""
        self._settled = -math.inf
        """The stamp of the last frame that was numbered since then."""
        self._shift: float | None = None
        """Ticks from a stamp to its time, since then."""
        self._ticks = 0.0
        """The last frame's time."""
        self._steps: deque[float] = deque(maxlen=_RECENT_STEPS)
        self._losses: deque[int] = deque(maxlen=2 * REORDERING)
        """The latest places at which packets may be missing."""
        self._joint_places: set[int] = set()
        self._stamps_reorder = False
        self._stamps_are_faulty = False

    @property
    def stamps_tell_order(self) -> bool:
        """Whether a packet's number is that of its own picture. If not, it is only within `REORDERING` of that."""
        if self._clock.is_counted and not self._survey.is_intra_only:
            return False
        return self._stamps_reorder == self._survey.reorders and not self._stamps_are_faulty

    @property
    def last_key_number(self) -> int:
        return self.key_frames[-1].number if self.key_frames else 0

    @property
    def is_last_group_whole(self) -> bool:
        """Whether no packet is known to be torn or missing since the last key frame."""
        return max(self.damaged, default=-1) < self.last_key_number

    def key_frame_for(self, number: int) -> KeyFrame | None:
        """Return the last key frame at or before this frame, or None if decoding must start with the file."""
        place = bisect_right(self.key_frames, number, key=lambda key: key.number)
        return self.key_frames[place - 1] if place else None

    def read(self, reader: PacketReader) -> Iterator[tuple[VideoPacket, int]]:
        """Take in a whole file. Yield its packets in their own order, each as soon as its number is sure."""
        depth = 1 if self._survey.is_intra_only else REORDERING  # Frames that stand alone are large to hold.
        held: deque[Entry] = deque()
        for entry in reader:
            held.append(entry)
            self.numbers.append(NOT_SHOWN)
            if entry.near_loss:
                self._losses.append(entry.place)
            if entry.is_frame:
                self._add(entry)
            if len(self._waiting) > depth:
                self._settle_next()
            while held and (not held[0].is_frame or self.numbers[held[0].place] != NOT_SHOWN):
                first = held.popleft()
                yield first.packet, self.numbers[first.place]
        self.early_end = reader.early_end
        while self._waiting and not (self.early_end and self._next_follows_a_gap()):
            self._settle_next()
        for entry in held:
            yield entry.packet, self.numbers[entry.place]

    def _add(self, entry: Entry) -> None:
        stamp: float | None = None if self._clock.is_counted else entry.stamp
        if stamp is None:
            stamp = 0 if self._highest is None else self._highest + round(self._nominal_step)
            if not self._clock.is_counted:
                self._stamps_are_faulty = True
        if self._has_jumped_to(stamp, entry):
            self._end_piece(entry)
        if self._highest is None or stamp >= self._highest:
            self._highest = stamp
        else:
            self._stamps_reorder = True
        heapq.heappush(self._waiting, (stamp, entry.place, entry))

    def _end_piece(self, following: Entry) -> None:
        if following.packet.is_keyframe:
            self._joint_places.add(following.place)
        else:
            self._stamps_are_faulty = True
        while self._waiting:
            self._settle_next()
        if following.packet.is_keyframe:  # The break in the stream tore nothing.
            self.damaged.discard(self.numbers[following.place - 1])
        self._highest = None
        self._settled = -math.inf
        self._shift = None

    def _has_jumped_to(self, stamp: float, entry: Entry) -> bool:
        if self._highest is None:
            return False
        if self._clock.is_joinable and stamp - self._highest > self._longest_pause:
            return True
        if entry.packet.is_keyframe:  # It is shown after all that is stored before it.
            return stamp < self._highest
        # Not from the highest stamp: a frame that is shown after a pause may be stored before those ahead of it.
        earliest_waiting = self._waiting[0][0]
        return stamp < max(self._settled, earliest_waiting - self._longest_pause - REORDERING * self._usual_step())

    def _settle_next(self) -> None:
        """Number the earliest of the waiting packets."""
        stamp, _, entry = heapq.heappop(self._waiting)
        packet = entry.packet
        starts_a_piece = self._shift is None
        if self._shift is None:
            self._shift = (self._ticks + self._usual_step() if self.times else 0) - stamp
        ticks = stamp + self._shift
        if self.times and ticks <= self._ticks:
            ticks = self._ticks + self._step_for_repeat(self._shift)
            self._stamps_are_faulty = True
        elif self._losses and not starts_a_piece:
            self._account_for_gap(ticks, entry)
        number = self._append(ticks)
        self._settled = stamp
        self.numbers[entry.place] = number
        if entry.is_torn:
            self.damaged.add(number)
        if entry.place in self._joint_places:
            self.joints.add(number)
        if packet.is_keyframe and number > 0:
            self.key_frames.append(KeyFrame(number, entry.place, packet.pts, packet.pos, packet.size))

    def _append(self, ticks: float) -> int:
        if self.times:
            self._steps.append(ticks - self._ticks)
        self._ticks = ticks
        self.times.append(ticks * self._clock.tick_seconds)
        return len(self.times) - 1

    def _usual_step(self) -> float:
        return median(self._steps) if self._steps else self._nominal_step

    def _step_for_repeat(self, shift: float) -> float:
        """Frames that repeat a stamp are spread out before the next stamp, a usual step apart if there is room."""
        later = [stamp + shift for stamp, _, _ in self._waiting if stamp + shift > self._ticks]
        repeats = 1 + len(self._waiting) - len(later)
        room = min(later, default=math.inf) - self._ticks
        return min(self._nominal_step, room / (repeats + 1))

    def _account_for_gap(self, ticks: float, entry: Entry) -> None:
        """Frames that were lost before this one keep their numbers, where a steady rate says how many they were."""
        step = self._usual_step()
        gap = ticks - self._ticks
        near_loss = any(abs(place - entry.place) <= REORDERING for place in self._losses)
        if gap < _UNEVEN * step or not near_loss:
            return
        lost = round(gap / step) - 1
        if self._clock.is_joinable and entry.packet.is_keyframe and lost > 1:  # A pause between two pieces.
            return
        is_steady = not self._steps or max(self._steps) < _UNEVEN * min(self._steps)
        if not is_steady or gap > self._longest_pause:
            self.damaged.add(len(self.times))
            return
        for _ in range(lost):
            self.damaged.add(self._append(self._ticks + gap / (lost + 1)))

    def _next_follows_a_gap(self) -> bool:
        """In a file that is cut short, the frames that are shown just before the last may have been stored after it."""
        if not self._stamps_reorder or self._shift is None:
            return False
        stamp = self._waiting[0][0]
        return stamp - self._settled > _UNEVEN * max(self._steps, default=self._nominal_step)
