"""A video file as a recording: any frame by its number, forwards or backwards.

The packets say which frames there are: `packets` reads them, `endings` knows whether they stop early, and `timeline`
numbers them. Most frames are stored as changes to others, so decoding must start at a key frame. This module chooses
which one, `seeking` finds it, and `decoder` makes the pictures.
"""

import logging
from bisect import bisect_left
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from av.video.frame import VideoFrame
from av.video.reformatter import VideoReformatter

from aerotrack.core.errors import InputError
from aerotrack.core.frames import Frame
from aerotrack.io.sources.damage import FrameNotice
from aerotrack.io.sources.decoding import Presenter, pixel_count
from aerotrack.io.sources.display import OTHER_SIZE
from aerotrack.io.sources.source import SAME_TIME
from aerotrack.io.sources.video.decoder import Decoded, Undecodable, in_order, pictures, thread_count
from aerotrack.io.sources.video.endings import can_hide_a_cut
from aerotrack.io.sources.video.opener import VideoOpener
from aerotrack.io.sources.video.packets import PacketReader
from aerotrack.io.sources.video.seeking import packets_from
from aerotrack.io.sources.video.survey import survey
from aerotrack.io.sources.video.timeline import REORDERING, KeyFrame, Timeline

# Reading backwards decodes a batch of frames forwards, and then yields it in reverse. A batch takes about this memory,
_BACKWARDS_BYTES = 128 * 2**20
# at this rough size of a decoded pixel (8-bit 4:2:0 takes 1.5 bytes),
_BYTES_PER_PIXEL = 2
# but has room for at least this many frames.
_SMALLEST_BATCH = 2

_log = logging.getLogger("aerotrack")


class _Slot(NamedTuple):
    """A frame with the picture that is shown for it, which is not yet converted."""

    number: int
    time: float
    picture: VideoFrame
    is_damaged: bool


class VideoFile:
    """A `Recording` of a file's main video stream, as a player shows it. `fps` is for a raw stream.

    If it is `verbatim`, damage is an error, and the frames are only rotated.
    """

    skipped = ()

    def __init__(
        self, path: Path, threads: int | None = None, fps: float | None = None, verbatim: bool = False
    ) -> None:
        self.files = [path]
        self._path = path
        self._verbatim = verbatim
        self._opener = VideoOpener(path)
        with self._opener.open() as (container, stream):
            self.expected_length = stream.frames or None
            self._can_hide_a_cut = can_hide_a_cut(container)
            self._threads = threads or thread_count(stream)
            self._survey = survey(container, stream, path, fps)
            self._presenter = Presenter(stream, self._survey.beginning.picture, path)
            self._batch_size = max(_BACKWARDS_BYTES // (_BYTES_PER_PIXEL * pixel_count(stream)), _SMALLEST_BATCH)
        self.fps = self._survey.clock.fps
        self.display = self._presenter.display
        self._whole_timeline: Timeline | None = None
        self._end_is_told = False
        self._damaged = FrameNotice(path, "is damaged at {}. What is left, or the last good picture, stands in.")
        self._scaled = FrameNotice(path, OTHER_SIZE)
        if unusable := self._survey.beginning.unusable:
            _log.warning("%s has %d frames before its first key frame, which cannot be decoded.", path, unusable)

    @property
    def length(self) -> int | None:
        timeline = self._timeline()
        return None if timeline.early_end else len(timeline.times)

    def __iter__(self) -> Iterator[Frame]:
        return self.forwards(0)

    def forwards(self, first: int) -> Iterator[Frame]:
        return self._frames(self._slots_from(first))

    def backwards(self, first: int, last: int) -> Iterator[Frame]:
        return self._frames(self._slots_down(first, last))

    def number_at(self, seconds: float) -> int:
        return bisect_left(self._timeline().times, seconds - SAME_TIME)

    def times(self) -> Sequence[float]:
        timeline = self._timeline()
        if timeline.early_end and not self._end_is_told:  # Whoever asks may never read up to the end.
            _log.warning("%s", self._early_end(timeline.early_end, len(timeline.times)))
        return timeline.times

    def _timeline(self) -> Timeline:
        """Of the whole file. It is read through once, but not decoded."""
        if self._whole_timeline is None:
            timeline = Timeline(self._survey)
            with self._opener.open() as (container, stream):
                deque(timeline.read(PacketReader(container, stream, self._path, self._survey)), maxlen=0)
            self._whole_timeline = timeline
        return self._whole_timeline

    def _frames(self, slots: Iterator[_Slot]) -> Iterator[Frame]:
        converter = VideoReformatter()
        as_image = self._presenter.stored if self._verbatim else self._presenter.shown
        with self._damaged.given_afterwards(), self._scaled.given_afterwards():
            for number, time, picture, is_damaged in slots:
                if is_damaged and self._verbatim:
                    raise InputError(f"{self._path} is damaged at frame {number}.")
                if is_damaged:
                    self._damaged.add(number)
                elif not self._verbatim and not self._presenter.has_first_size(picture):
                    self._scaled.add(number)
                yield Frame(number, time, as_image(picture, converter))

    def _slots_down(self, first: int, last: int) -> Iterator[_Slot]:
        while last >= first:
            key = self._timeline().key_frame_for(last - self._lead_in())
            start = max(first, key.number + self._lead_in() if key else 0, last + 1 - self._batch_size)
            count = last + 1 - start
            batch = list(islice(self._slots_from(start), count))
            if len(batch) < count:
                raise InputError(f"The source has no frame {last}.")
            while batch:
                yield batch.pop()
            last = start - 1

    def _slots_from(self, first: int) -> Iterator[_Slot]:
        # Numbering the whole file takes a while, which a plain run from the start need not wait for.
        if first == 0 and self._whole_timeline is None:
            timeline = Timeline(self._survey)
            decoded = self._decoded_while_numbering(timeline)
        else:
            timeline = self._timeline()
            decoded = self._decoded_up_from(first, timeline)
        shown = self._survey.beginning.picture
        spoilt_packets = set()
        try:
            for number, picture in decoded:
                shown = picture or shown
                is_spoilt = picture is None or picture.is_corrupt
                if is_spoilt:
                    spoilt_packets.add(picture.pts if picture else number)
                if number >= first:
                    yield _Slot(number, timeline.times[number], shown, is_spoilt or number in timeline.damaged)
        except Undecodable as error:
            raise self._early_end("cannot be decoded to its end", error.number) from None
        if timeline.early_end:
            raise self._early_end(timeline.early_end, len(timeline.times))
        if self._can_hide_a_cut and timeline.numbers[-1] in spoilt_packets and timeline.is_last_group_whole:
            raise self._early_end("is damaged or cut short", len(timeline.times))

    def _decoded_while_numbering(self, timeline: Timeline) -> Iterator[Decoded]:
        with self._opener.open() as (container, stream):
            packets = timeline.read(PacketReader(container, stream, self._path, self._survey))
            yield from in_order(pictures(stream, packets, timeline, self._threads), timeline, 0)
        self._whole_timeline = timeline

    def _decoded_up_from(self, first: int, timeline: Timeline) -> Iterator[Decoded]:
        """Decode the frames from this one on. If it has no picture, the frame that stands in for it comes first."""
        if first >= len(timeline.times):
            return iter(())
        key = timeline.key_frame_for(first - self._lead_in())
        frames = self._decoded_from(key, timeline, needed=first if timeline.stamps_tell_order else 0)
        with suppress(Undecodable):
            landing = next(frames)
            is_whole = landing.picture is not None and not landing.picture.is_corrupt
            if is_whole and not (key and key.number in timeline.damaged):
                return chain([landing], frames)
        # Damage is made good from earlier pictures, and some streams build a picture up over many frames.
        further_back = 1
        while key and (key := timeline.key_frame_for(key.number - further_back)):
            frames = self._decoded_from(key, timeline)
            with suppress(Undecodable):
                landing = next(frame for frame in frames if frame.picture or frame.number == first)
                if landing.picture:
                    return chain([landing], frames)
            further_back *= 2
        return self._decoded_from(None, timeline)

    def _decoded_from(self, key: KeyFrame | None, timeline: Timeline, needed: int = 0) -> Iterator[Decoded]:
        """Decode from a key frame on. Before the frame that is `needed`, only those that others refer to."""
        with packets_from(self._opener, timeline, key) as (stream, packets):
            decoded = pictures(stream, packets, timeline, self._threads, spared=range(needed))
            yield from in_order(decoded, timeline, max(needed, key.number if key else 0))

    def _lead_in(self) -> int:
        """How many frames after a key frame may be out of their places, if decoding starts there."""
        return 0 if self._timeline().stamps_tell_order else REORDERING + 1

    def _early_end(self, cause: str, frame_count: int) -> InputError:
        self._end_is_told = True
        return InputError(f"{self._path} {cause}: it breaks off after {frame_count} frames.")
