"""Text that is written as it comes, and is whole after every step."""

import sys
from pathlib import Path

from aerotrack.io.outputs import writing


class LineFile:
    """A file or, without a path, standard output."""

    def __init__(self, path: Path | None) -> None:
        self._name = path or "standard output"
        with writing(self._name):
            self._file = path.open("w", encoding="utf-8", errors="replace", newline="") if path else sys.stdout
        self._whole = 0 if path and path.is_file() else None

    def write(self, lines: str) -> None:
        with writing(self._name):
            self._file.write(lines)
            self._file.flush()
        if self._whole is not None:
            self._whole = self._file.tell()

    def close(self) -> None:
        if self._file is sys.stdout:
            return
        try:
            with writing(self._name):
                self._file.close()
        finally:
            if self._whole is not None:  # A full disk may have cut the last line.
                with writing(self._name), Path(self._name).open("r+b") as file:
                    file.truncate(self._whole)
