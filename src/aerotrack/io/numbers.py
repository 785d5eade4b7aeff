"""Text files that hold a row of numbers for each frame, however they were saved."""

import csv
import math
import re
import struct
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.core.errors import InputError
from aerotrack.io.tables import NUMBER, Line, number_punctuation
from aerotrack.io.text import read_text

_MISSING = {"", "nan", "-nan", "na", "n/a", "#n/a", "#num!", "null", "none"}
_BOX_COLUMNS = ({"x", "left"}, {"y", "top"}, {"w", "width"}, {"h", "height"})
_CORNER_COLUMNS = {"x2", "xmax", "x_max", "right"}
_NAN_STAND_IN = -(2**53 - 1)  # JSON has no NaN.
_JSON = msgspec.json.Decoder(list[float])


class Table(NamedTuple):
    values: Floats
    header: list[str]


def read_table(path: Path) -> Table:
    text = read_text(path)
    values = _plain_rows(text)
    return _loose_rows(text, path) if values is None else Table(values, [])


def read_boxes(path: Path, corners: bool = False) -> Floats:
    """Rows of x, y, w, h. With `corners`, rows of four corners become the upright box round them."""
    values, header = read_table(path)
    named = [next((i for i, name in enumerate(header) if name in names), None) for names in _BOX_COLUMNS]
    if None not in named:
        values = values[:, np.array(named)]
    elif corners and values.shape[1] == 8:
        points = values.reshape(-1, 4, 2)
        values = np.hstack([points.min(axis=1), np.ptp(points, axis=1)])
    elif values.shape[1] != 4 or _CORNER_COLUMNS.intersection(header):
        raise InputError(f"{path} must hold x, y, width, height, not {', '.join(header) or values.shape[1]} columns.")
    return values


def _plain_rows(text: str) -> Floats | None:
    """Bare numbers with one separator, as most files are. A JSON parser reads those far faster than np.loadtxt."""
    data = text.rstrip().encode().replace(b"\r", b"") if "\n" in text.rstrip() else b""
    data = data if b"," in data else data.translate(bytes.maketrans(b" \t;", b",,,"))
    skeleton = data.translate(None, b"0123456789.-+eENa") + b"\n"
    first = skeleton[: skeleton.index(b"\n") + 1]
    rows = len(skeleton) // len(first)
    if not data or first.strip(b",\n") or skeleton != first * rows:
        return None
    absences = b"N" in data
    if absences:
        data = data.replace(b"NaN", b"%d" % _NAN_STAND_IN)
    try:
        numbers = _JSON.decode(b"[" + data.replace(b"\n", b",") + b"]")
    except msgspec.DecodeError:
        return None
    values = np.frombuffer(struct.Struct(f"{len(numbers)}d").pack(*numbers)).reshape(rows, -1)
    return np.where(values == _NAN_STAND_IN, np.nan, values) if absences else values


def _loose_rows(text: str, path: Path) -> Table:
    """Any separator, quotes, decimal commas, empty rows and columns, comments, and titles above the numbers."""
    rows = _split(text, path)
    start = next((i for i, (_, cells) in enumerate(rows) if not _is_heading(cells)), None)
    if start is None:
        raise InputError(f"{path} holds no numbers.")
    header, body = rows[start - 1][1] if start else [], rows[start:]
    used = sorted({column for _, cells in body for column, cell in enumerate(cells) if cell})
    header = [header[column] for column in used] if len(header) > used[-1] else []
    # Beside named box columns, others (a label, a state) may hold words.
    words_allowed = all(names.intersection(header) for names in _BOX_COLUMNS)
    punctuation = number_punctuation(body, path)
    values = np.full((len(body), len(used)), np.nan)
    for row, (line, cells) in zip(values, body, strict=True):
        if len(cells) <= used[-1]:
            raise InputError(f"{path}, line {line}: {len(cells)} values, where others have {used[-1] + 1}.")
        for position, column in enumerate(used):
            cell = cells[column]
            if words_allowed and not (
                NUMBER.fullmatch(cell) or any(header[position] in names for names in _BOX_COLUMNS)
            ):
                continue
            if not cell:
                raise InputError(f"{path}, line {line}: value {position + 1} is missing. Write NaN if it is absent.")
            try:
                row[position] = math.nan if cell in _MISSING else float(cell.translate(punctuation))
            except ValueError:
                raise InputError(f"{path}, line {line}: {cell[:40]!r} is not a number.") from None
    return Table(values, header)


def _split(text: str, path: Path) -> list[Line]:
    cleaned = text.lower().translate(str.maketrans({"\N{MINUS SIGN}": "-", "\x1a": None, "\ufeff": None}))
    lines = [(number, line) for number, line in enumerate(cleaned.splitlines(), start=1) if re.search(r"\w", line)]
    lines = [(number, line) for number, line in lines if not re.match(r"\s*#(?!n/a|\S+[!?](\W|$))", line)]
    last = lines[-1][1].strip() if lines else ""
    separator = next((mark for mark in ";|\t" if mark in last and f",{mark}" not in last), None)
    # Commas separate, unless spaces do and the commas are decimal: 1,5 2,5
    if separator is None and "," in last and not re.search(r"\d\s+[-\d]", last):
        separator = ","
    try:
        rows = [(number, _cells(line, separator)) for number, line in lines]
    except csv.Error as error:
        raise InputError(f"{path} is not a table of numbers: {error}.") from error
    return [(number, cells) for number, cells in rows if any(cells)]


def _cells(line: str, separator: str | None) -> list[str]:
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True)) if separator else line.split()
    return [cell.strip().strip("\"'[]()") for cell in cells]


def _is_heading(cells: list[str]) -> bool:
    numbers = sum(bool(NUMBER.fullmatch(cell)) for cell in cells)
    return numbers < 3 and any(cell not in _MISSING and not NUMBER.fullmatch(cell) for cell in cells)
