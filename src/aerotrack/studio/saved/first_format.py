"""Work of format 1, which counts a source's frames and pixels in its own way.

Its boxes are in the stored pixels, and not the shown ones. A folder's frames are all of its numbered images, one for
each file. A video's are its packets, so a lost frame has no number, and a torn one has.
"""

import glob
import logging
import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import av
import msgspec

from aerotrack.core.boxes import Box
from aerotrack.core.errors import InputError
from aerotrack.io.sources.display import size_of
from aerotrack.io.sources.folder import ImageSequence, read_image
from aerotrack.io.sources.source import Recording
from aerotrack.io.sources.video.opener import VideoOpener
from aerotrack.io.sources.video.packets import PacketReader
from aerotrack.io.sources.video.survey import survey
from aerotrack.io.sources.video.timeline import NOT_SHOWN, Timeline
from aerotrack.studio.project import Keyframe, Project
from aerotrack.studio.saved.fingerprints import default_path, fingerprint_of

_log = logging.getLogger("aerotrack")


class _Numbering(NamedTuple):
    fingerprint: str
    numbers: Sequence[int]
    """For each of format 1's frames: its number in the source, or `NOT_SHOWN` if it is no frame."""


class FirstFormat:
    """A source as format 1 knows it. `fps` is the user's."""

    def __init__(self, source: Recording, location: Path, fps: float | None) -> None:
        self._source = source
        self._location = location
        self._fps = fps
        self._length = len(source.times())

    def saved_path(self, stem: str) -> Path | None:
        """The work that it saved on this source under the default name, if there is any."""
        if not any(Path().glob(f"{glob.escape(stem)}-*.aerotrack")):  # Spares a reading of the source.
            return None
        paths = (default_path(stem, numbering.fingerprint) for numbering in self._numberings())
        return next((path for path in paths if path.exists()), None)

    def convert(self, work: sqlite3.Connection, fingerprint: str) -> bool:
        """Carry its marks and results to the source's frames and pixels. False if it is the work on another source."""
        numbers = next((each.numbers for each in self._numberings() if each.fingerprint == fingerprint), None)
        if numbers is None:
            return False
        is_renumbered = list(numbers) != list(range(self._length))
        if is_renumbered:
            _log.warning("The saved work counted the frames in another way. Marks and tracks stay with their pictures.")
        if is_renumbered or not self._source.display.is_plain:
            self._convert_history(work, numbers)
            self._convert_results(work, numbers)
        return True

    def _numberings(self) -> Iterator[_Numbering]:
        if isinstance(self._source, ImageSequence) and self._location.is_dir():
            yield self._by_files(self._source)
            return
        yield self._of_video(range(self._length))
        if self._by_packets:
            yield self._of_video(self._by_packets)

    def _of_video(self, numbers: Sequence[int]) -> _Numbering:
        size = self._source.display.stored_size
        return _Numbering(fingerprint_of([self._location], len(numbers), size, self._fps), numbers)

    def _by_files(self, folder: ImageSequence) -> _Numbering:
        images = [path for path in (*folder.files, *folder.skipped) if path.is_file()]
        numbered = [path for path in images if re.search(r"\d", path.stem)]
        files = sorted(numbered or images, key=_file_order)
        size = folder.display.stored_size
        with suppress(InputError):  # Format 1 has no work on a folder whose first image is damaged.
            size = size_of(read_image(files[0]))
        numbers = folder.first_numbers()
        fingerprint = fingerprint_of(files, len(files), size, self._fps)
        return _Numbering(fingerprint, [numbers.get(path, NOT_SHOWN) for path in files])

    @cached_property
    def _by_packets(self) -> list[int]:
        if isinstance(self._source, ImageSequence):  # Of a TIFF, it knows the first page alone.
            return [0]
        opener = VideoOpener(self._location)
        with opener.open() as (container, stream):
            start = survey(container, stream, self._location, self._fps)
        with opener.open() as (container, stream):
            packets = Timeline(start).read(PacketReader(container, stream, self._location, start))
            numbers = {packet.pts: number for packet, number in packets if number != NOT_SHOWN}
        return [numbers.get(stamp, NOT_SHOWN) for stamp in _stamps(opener)]

    def _convert_history(self, work: sqlite3.Connection, numbers: Sequence[int]) -> None:
        for step, text in work.execute("SELECT step, work FROM history").fetchall():
            project = msgspec.json.decode(text, type=Project)
            keys = {}
            for key in project.keys:
                # A mark on what is no frame goes to the next that is one, so that its track goes on.
                frame = next((number for number in numbers[key.frame :] if number != NOT_SHOWN), None)
                if frame is not None:
                    box = self._source.display.shown_box(key.box) if key.box else None
                    keys[key.id, frame] = Keyframe(key.id, frame, box)
            converted = msgspec.json.encode(project.with_keys(list(keys.values()))).decode()
            work.execute("UPDATE history SET work = ? WHERE step = ?", (converted, step))

    def _convert_results(self, work: sqlite3.Connection, numbers: Sequence[int]) -> None:
        (text,) = work.execute("SELECT work FROM history WHERE NOT undone ORDER BY step DESC").fetchone()
        spans: dict[int, list[range]] = {}
        for segment in msgspec.json.decode(text, type=Project).segments(self._length):
            spans.setdefault(segment.id, []).append(segment.frames)
        work.execute("CREATE TEMPORARY TABLE unconverted AS SELECT * FROM results")
        work.execute("DELETE FROM results")
        for target, frame, x, y, w, h, *rest in work.execute("SELECT * FROM unconverted"):
            if any(numbers[frame] in span for span in spans.get(target, ())):
                row = target, numbers[frame], *self._source.display.shown_box(Box(x, y, w, h)), *rest
                work.execute("INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        work.execute("DROP TABLE unconverted")


def _file_order(path: Path) -> list[tuple[str, int]]:
    """Unlike `natural_order`, it takes the digits after a point for a whole number."""
    return [(text, int(digits or -1)) for text, digits in re.findall(r"(\D*)(\d*)", path.stem.casefold())]


def _stamps(opener: VideoOpener) -> list[int]:
    """Of the packets that format 1 counts: all from the first picture on, in the order of showing."""
    try:
        with opener.open() as (container, stream):
            first = next(container.decode(stream)).pts or 0
        with opener.open() as (container, stream):
            stamps = [packet.pts for packet in container.demux(stream) if packet.size and not packet.is_discard]
    except av.FFmpegError:  # It has no work on such a file.
        return []
    return sorted(stamp for stamp in stamps if stamp is not None and stamp >= first)
