"""Users' text files."""

import json
from pathlib import Path

from aerotrack.errors import InputError

MAX_BYTES = 256 * 2**20


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_BYTES // 2**20} MB for a text file.")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    return data.decode(json.detect_encoding(data), errors="replace")
