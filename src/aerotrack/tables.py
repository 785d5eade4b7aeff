"""CSV files with named columns, as people and spreadsheets save them."""

import csv
import io
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from aerotrack.errors import InputError
from aerotrack.text import read_text

NUMBER = re.compile(r"[-+]?(\d[\d.,]*|[.,]\d+)(e[-+]?\d+)?|[-+]?inf")
_GROUPED = re.compile(r"[-+]?[1-9]\d?,\d{3}(\.\d+)?")
_DOT_GROUPED = re.compile(r"[-+]?[1-9]\d?\.\d{3}(,\d+)?")
_ALIASES = {"width": "w", "height": "h", "left": "x", "top": "y", "track_id": "id", "frame_id": "frame",
            "class": "label", "video": "source", "file": "source", "path": "source"}  # fmt: skip
_TEXT_COLUMNS = {"label", "state", "source"}
_MISSING = {"", "nan", "na", "n/a", "#n/a", "null", "none"}
_TYPOGRAPHY = str.maketrans("\N{MINUS SIGN}", "-", "\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}")
_TITLE_LINES = 50

Line = tuple[int, list[str]]
"""A line's number and its cells."""


@dataclass(frozen=True)
class Row:
    path: Path
    line: int
    cells: Mapping[str, str]
    punctuation: Mapping[int, int | None]

    def fault(self, cause: str) -> InputError:
        return InputError(f"{self.path}, line {self.line}: {cause}.")

    def text(self, column: str) -> str:
        """Without the apostrophe that kept a spreadsheet from running it."""
        text = re.sub(r"^'(?=\s*[=+@-])", "", self.cells.get(column, ""))
        return text if column == "source" else text.replace("\N{NO-BREAK SPACE}", " ")

    def number(self, column: str) -> float | None:
        """None where the cell is empty."""
        cell = self.cells.get(column, "").translate(_TYPOGRAPHY)
        if cell.lower() in _MISSING:
            return None
        try:
            if math.isfinite(value := float(cell.translate(self.punctuation))):
                return value
        except ValueError:
            pass
        raise self.fault(f"{column} is {cell[:40]!r}, which is not a number")

    def count(self, column: str, default: int | None = None) -> int:
        """A whole number from 0. The default is for a file without the column."""
        value = self.number(column) if column in self.cells else default
        if value is None or not 0 <= value < 2**53 or value % 1:
            raise self.fault(f"{column} must be a whole number from 0, not {self.cells.get(column, '')[:40]!r}")
        return int(value)


def read_rows(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> list[Row]:
    """The rows under the first line that names the required columns. Other columns are ignored."""
    text = read_text(path).replace("\x1a", "")
    try:
        header, lines = _under_header(text, path, required)
        body = [(number, cells) for number, cells in lines if any(cells) and _names(cells) != header]
    except csv.Error as error:
        raise InputError(f"{path} is not a valid CSV file: {error}.") from error
    body = [(number, cells) for number, cells in body if not (cells[0].startswith("#") and len(cells) < len(required))]
    places = {name: header.index(name) for name in (*required, *optional) if name in header}
    if twice := [name for name in places if header.count(name) > 1]:
        raise InputError(f"{path} has two columns for {twice[0]}.")
    for number, cells in body:
        if any(cells[len(header) :]) or len(cells) <= max(places[name] for name in required):
            raise InputError(f"{path}, line {number}: {len(cells)} values, under a header of {len(header)}.")
        cells += [""] * (len(header) - len(cells))
    numeric = [place for name, place in places.items() if name not in _TEXT_COLUMNS]
    punctuation = number_punctuation([(number, [cells[place] for place in numeric]) for number, cells in body], path)
    return [Row(path, n, {name: cells[place] for name, place in places.items()}, punctuation) for n, cells in body]


def _under_header(text: str, path: Path, required: Sequence[str]) -> tuple[list[str], Iterator[Line]]:
    for separator in ",;\t| ":
        reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
        lines = ((reader.line_num, [cell.strip() for cell in cells]) for cells in reader)
        for _, cells in islice(lines, _TITLE_LINES):
            if set(required) <= set(_names(cells)):
                return _names(cells), lines
    raise InputError(f"{path} needs a header line that names the columns {', '.join(required)}.")


def _names(cells: list[str]) -> list[str]:
    names = (re.sub(r"[\s-]+", "_", cell.lower().strip("#\ufeff ")) for cell in cells)
    return [_ALIASES.get(name, name) for name in names]


def number_punctuation(rows: list[Line], path: Path) -> dict[int, int | None]:
    """What commas and dots inside numbers mean in this file."""
    numbers = [(line, cell) for line, cells in rows for cell in cells if NUMBER.fullmatch(cell)]
    with_commas = [(line, cell) for line, cell in numbers if "," in cell]
    dotted = [(line, cell) for line, cell in numbers if "." in cell]
    if all(_GROUPED.fullmatch(cell) for _, cell in with_commas):
        if dotted or not with_commas:
            return str.maketrans("", "", ",")
    elif all(_DOT_GROUPED.fullmatch(cell) for _, cell in dotted):
        return str.maketrans(",", ".", ".")
    line, cell = with_commas[0]
    raise InputError(f"{path}, line {line}: the comma in {cell} is ambiguous. Use decimal points and no grouping.")
