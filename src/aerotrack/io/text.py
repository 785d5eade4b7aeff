"""Users' text files."""

import json
from pathlib import Path

from aerotrack.core.errors import InputError

TRACK_MEGABYTES, OTHER_MEGABYTES = 256, 64


def read_text(path: Path, megabytes: int = OTHER_MEGABYTES) -> str:
    try:
        if path.stat().st_size > megabytes * 2**20:
            raise InputError(f"{path} is over the limit of {megabytes} MB for such a file.")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    return data.decode(json.detect_encoding(data), errors="replace")
