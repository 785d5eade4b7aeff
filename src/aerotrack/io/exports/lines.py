"""Text that is written as it comes, and is whole after every step."""

import sys
from pathlib import Path

from aerotrack.core.errors import OutputError
from aerotrack.io.exports.base import Context


class LineFile:
    """A file or, without a path, standard output."""

    def __init__(self, path: Path | None, context: Context) -> None:
        if path is None and sys.stdout is None:
            raise OutputError("Standard output is closed. Name a file with -o.")
        self._file = path.open("wb", buffering=0) if path else None
        self._whole_bytes = 0

    def write(self, lines: str) -> None:
        """All of them reach the file at once or, on a full disk, none."""
        if self._file is None:
            sys.stdout.write(lines)
            sys.stdout.flush()
            return
        data = lines.encode(errors="replace")
        written = 0
        try:
            while written < len(data):
                written += self._file.write(data[written:])
        except OSError:
            if written and self._file.seekable():
                self._file.truncate(self._whole_bytes)
            raise
        self._whole_bytes += written

    def close(self) -> None:
        """Standard output stays open."""
        if self._file:
            self._file.close()
