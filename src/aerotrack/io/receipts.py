"""What each stored result came from, so that a resumed run reuses only what is still true."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import msgspec

from aerotrack.io.outputs import write_atomically


class Receipt(msgspec.Struct, frozen=True, omit_defaults=True):
    """Digests of all that went into one result, and of the result itself."""

    tracker: str
    """Of its code, settings and weights."""
    data: str
    """Of its input. Empty if the run failed before the end."""
    files: str
    """Of what it wrote."""
    source: str = ""
    """In a batch, the video's path."""
    route: str = ""
    """The same from the batch's folder, which still holds when both have been moved."""
    dependencies: dict[str, str] = {}
    """For a user's tracker: the files and packages that it used, each with a stamp of its version."""


class ReceiptFolder:
    """A JSON file for each result's name, which holds a receipt or a list of them."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def read(self, name: str) -> list[Receipt]:
        """The oldest first. None, if the file is missing or damaged."""
        try:
            stored = msgspec.json.decode((self._folder / f"{name}.json").read_bytes(), type=Receipt | list[Receipt])
        except (OSError, msgspec.DecodeError):
            return []
        return stored if isinstance(stored, list) else [stored]

    def write(self, name: str, *receipts: Receipt) -> None:
        """In place of those that it had."""
        stored = receipts[0] if len(receipts) == 1 else receipts
        write_atomically(self._folder / f"{name}.json", msgspec.json.encode(stored).decode())


def digest(parts: Iterable[object]) -> str:
    """A short hash of bytes, and of the `repr` of anything else."""
    state = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else repr(part).encode()
        state.update(hashlib.sha256(data).digest())
    return state.hexdigest()[:24]


def data_digest(first_box: object, frames: int, files: Iterable[Path]) -> str:
    """Of a tracker's input. Footage is too large to hash, so each file's name, size and time stand for it."""
    return digest([first_box, frames, *map(file_stamp, files)])


def file_stamp(path: Path) -> tuple[str, int, int]:
    """Its name, size and time of change."""
    status = path.stat()
    return path.name, status.st_size, status.st_mtime_ns
