"""Numbers as they are typed: with decimal commas, grouping, typographic signs, and words for "none"."""

import math
import re
import struct
from collections.abc import Iterable
from pathlib import Path

import msgspec
import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.core.errors import InputError

Punctuation = dict[int, int | None]
"""For `str.translate`: what turns a file's numbers into Python's."""

_NUMBER = re.compile(r"[-+]?(\d[\d.,]*|[.,]\d+)(e[-+]?\d+)?|[-+]?inf")
_GROUPED_BY_COMMA = re.compile(r"[-+]?[1-9]\d?,\d{3}(\.\d+)?")
_GROUPED_BY_DOT = re.compile(r"[-+]?[1-9]\d?\.\d{3}(,\d+)?")
_MISSING = {"", "nan", "-nan", "na", "n/a", "#n/a", "#num!", "null", "none"}
_TYPOGRAPHY = str.maketrans("\N{MINUS SIGN}", "-", "\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\ufeff")

_NAN_STAND_IN = -(2**53 - 1)  # JSON has no NaN.
_JSON = msgspec.json.Decoder(list[float])


def is_number(cell: str) -> bool:
    """Whether it looks like one, under any punctuation."""
    return bool(_NUMBER.fullmatch(_bare(cell)))


def is_missing(cell: str) -> bool:
    """Whether it is empty, or a word that stands for no value."""
    return _bare(cell) in _MISSING


def parse_number(cell: str, punctuation: Punctuation) -> float:
    """NaN where the value is missing. Raises ValueError where it is no number."""
    bare = _bare(cell)
    return math.nan if bare in _MISSING else float(bare.translate(punctuation))


def find_punctuation(cells: Iterable[tuple[int, str]], path: Path) -> Punctuation:
    """Work out what commas and dots mean in a file's numbers, from its cells and their lines."""
    first_with_a_comma = None
    any_dot = False
    commas_may_group = True
    dots_may_group = True
    for line, cell in cells:
        if cell.isdigit() or not is_number(cell):
            continue
        if "," in cell:
            first_with_a_comma = first_with_a_comma or (line, cell)
            commas_may_group &= bool(_GROUPED_BY_COMMA.fullmatch(_bare(cell)))
        if "." in cell:
            any_dot = True
            dots_may_group &= bool(_GROUPED_BY_DOT.fullmatch(_bare(cell)))
    if first_with_a_comma is None:
        return {}
    if commas_may_group and any_dot:
        return str.maketrans("", "", ",")
    if dots_may_group and not commas_may_group:
        return str.maketrans(",", ".", ".")
    line, cell = first_with_a_comma
    raise InputError(f"{path}, line {line}: the comma in {cell} is ambiguous. Use decimal points and no grouping.")


def bare_rows(data: bytes) -> Floats | None:
    """Read rows of nothing but numbers with one separator, as most files are, or return None.

    This is a short cut for speed: a JSON parser reads them several times as fast as NumPy does.
    """
    if not data or data[0] not in b"0123456789-N":
        return None
    data = data.rstrip().replace(b"\r\n", b"\n")
    if b"," not in data:
        data = data.translate(bytes.maketrans(b" \t;", b",,,"))
    # Without its digits, every line must be the same run of commas.
    skeleton = data.translate(None, b"0123456789.-+eENa") + b"\n"
    first_line = skeleton[: skeleton.index(b"\n") + 1]
    rows = len(skeleton) // len(first_line)
    if first_line.strip(b",\n") or skeleton != first_line * rows:
        return None
    has_absences = b"N" in data
    if has_absences:
        data = data.replace(b"NaN", b"%d" % _NAN_STAND_IN)
    try:
        numbers = _JSON.decode(b"[" + data.replace(b"\n", b",") + b"]")
    except msgspec.DecodeError:
        return None
    values = np.frombuffer(struct.Struct(f"{len(numbers)}d").pack(*numbers)).reshape(rows, -1)
    return np.where(values == _NAN_STAND_IN, np.nan, values) if has_absences else values


def _bare(cell: str) -> str:
    plain = cell if cell.isascii() else cell.translate(_TYPOGRAPHY)
    return plain.strip(" \t\"'[]()").lower()
