"""Users' text files."""

import json
from pathlib import Path

from aerotrack.core.errors import InputError

# The limits of size, for a saved track and for any other file.
TRACK_MEGABYTES = 256
OTHER_MEGABYTES = 64


def read_text(path: Path, megabytes: int = OTHER_MEGABYTES) -> str:
    """Read Unicode. Another encoding is refused, since a guess at it would garble labels."""
    try:
        if path.stat().st_size > megabytes * 2**20:
            raise InputError(f"{path} is over the limit of {megabytes} MB for such a file.")
        data = path.read_bytes()
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path} is not UTF-8 text (see line {line}). Save it as UTF-8.") from None
