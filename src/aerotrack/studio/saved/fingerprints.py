"""How saved work knows its source again, wherever that has been moved."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from aerotrack.io.sources.display import Size

# This many bytes from the start of a file, with its size, are enough to know it again.
_HEAD_BYTES = 2**16
# This many letters of a fingerprint go into the work's name.
_CODE_LETTERS = 6


def fingerprint_of(files: Sequence[Path], length: int, size: Size, fps: float | None) -> str:
    """Of a source with this many frames of this size. `fps` is the user's. Saved work holds this, so it is fixed."""
    heads = []
    for path in files[0], files[-1]:
        with path.open("rb") as file:
            heads.append((path.stat().st_size, file.read(_HEAD_BYTES)))
    return hashlib.sha256(repr((length, fps, size, heads)).encode()).hexdigest()


def default_path(stem: str, fingerprint: str) -> Path:
    """Where the work is kept if the user names no file."""
    return Path(f"{stem}-{fingerprint[:_CODE_LETTERS]}.aerotrack")
