"""For formats that can be written only at the end: their parts wait on disk, so memory does not grow."""

import os
from array import array
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from aerotrack.io.outputs import is_stream, replacing

# Room is set aside in steps of this many bytes, and as much again for what stands round the parts.
_ROOM_BYTES = 2**14
# Each list's opening and closing lines take at most this many bytes, a long label included.
_LIST_BYTES = 1024


class Spool:
    """Lists of bytes, by key. It keeps room on the output's disk, so that the file can be written when that fills."""

    def __init__(self, path: Path) -> None:
        self._path = path
        folder = None if is_stream(path) else path.parent
        self._parts = TemporaryFile(dir=folder, buffering=0)  # noqa: SIM115 (`final_file` closes them)
        self._room = TemporaryFile(dir=folder, buffering=0)  # noqa: SIM115
        self._size = 0
        self._reserved = 0
        self._spans: dict[object, array[int]] = defaultdict(lambda: array("q"))
        """For each key: the start and the end of each of its parts."""

    def add(self, parts: dict[object, bytes]) -> None:
        """Add a part to the end of each of these lists: all of them or, on a full disk, none."""
        data = b"".join(parts.values())
        self._reserve(self._size + len(data) + _LIST_BYTES * (len(self._spans) + len(parts)))
        _write_all(self._parts, data)
        for key, part in parts.items():
            self._spans[key].extend((self._size, self._size + len(part)))
            self._size += len(part)

    def parts(self, key: object) -> Iterator[bytes]:
        """In the order in which they were added."""
        spans = self._spans[key]
        for start, end in zip(spans[::2], spans[1::2], strict=True):
            self._parts.seek(start)
            yield self._parts.read(end - start)

    @contextmanager
    def final_file(self) -> Iterator[IO[bytes]]:
        """Give up the room that was kept, and open the output to write in it."""
        self._room.close()
        with self._parts, replacing(self._path) as scratch, scratch.open("wb") as file:
            yield file

    def _reserve(self, size: int) -> None:
        while self._reserved < size + _ROOM_BYTES:
            _write_all(self._room, os.urandom(_ROOM_BYTES))  # A file system may store zeros in no room at all.
            self._reserved += _ROOM_BYTES


def _write_all(file: IO[bytes], data: bytes) -> None:
    while data:
        data = data[file.write(data) :]
