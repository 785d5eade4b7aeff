"""Telling the user which frames were passed over or mended."""

import logging
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby

# A message names this many files, or stretches of frames, and counts the rest.
_MOST_NAMED = 6

_log = logging.getLogger("aerotrack")


class FrameNotice:
    """Gathers the frames that share a fault. Each is named once, however often it is read."""

    def __init__(self, source: object, message: str) -> None:
        """The frames go where the message has `{}`."""
        self._source = source
        self._message = message
        self._seen: set[int] = set()
        self._unnamed: dict[int, str] = {}
        self._lock = threading.Lock()

    def add(self, number: int, file_name: str = "") -> None:
        """Note a frame, and the file that holds it if it has one of its own."""
        with self._lock:
            if number not in self._seen:
                self._seen.add(number)
                self._unnamed[number] = file_name

    @contextmanager
    def given_afterwards(self) -> Iterator[None]:
        """Name the new frames in one message when a pass ends, however it does."""
        try:
            yield
        finally:
            with self._lock:
                frames = self._unnamed
                self._unnamed = {}
            if frames:
                _log.warning("%s %s", self._source, self._message.format(_described(frames)))


def briefly(names: Iterable[str]) -> str:
    """List the first few, and count the rest."""
    listed = list(names)
    shown = ", ".join(listed[:_MOST_NAMED])
    rest = len(listed) - _MOST_NAMED
    return f"{shown} and {rest} more" if rest > 0 else shown


def _described(frames: dict[int, str]) -> str:
    """As in "frames 3, 7 to 9"."""
    stretches = []
    for _, places in groupby(enumerate(sorted(frames)), key=lambda place: place[1] - place[0]):
        numbers = [number for _, number in places]
        ends = dict.fromkeys([numbers[0], numbers[-1]])
        stretches.append(" to ".join(f"{end} ({frames[end]})" if frames[end] else str(end) for end in ends))
    noun = "frame" if len(frames) == 1 else "frames"
    total = f", {len(frames)} frames in all" if len(stretches) > _MOST_NAMED else ""
    return f"{noun} {briefly(stretches)}{total}"
