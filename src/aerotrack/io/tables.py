"""CSV files with named columns, as people and spreadsheets save them."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from aerotrack.core.errors import InputError
from aerotrack.io.text import OTHER_MEGABYTES, read_text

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


@dataclass(slots=True)
class Row:
    path: Path
    line: int
    cells: Mapping[str, str]
    punctuation: Mapping[int, int | None]

    def fault(self, cause: str) -> InputError:
        return InputError(f"{self.path}, line {self.line}: {cause}.")

    def text(self, column: str) -> str:
        """Without the apostrophe that kept a spreadsheet from running it."""
        text = self.cells.get(column, "")
        text = text[1:] if text.startswith("'") and re.match(r"'\s*[=+@-]", text) else text
        return text if column == "source" else text.replace("\N{NO-BREAK SPACE}", " ")

    def number(self, column: str) -> float | None:
        """None where the cell is empty."""
        cell = self.cells.get(column, "")
        cell = cell if cell.isascii() else cell.translate(_TYPOGRAPHY)
        try:
            if math.isfinite(value := float(cell.translate(self.punctuation) if self.punctuation else cell)):
                return value
        except ValueError:
            pass
        if cell.lower() in _MISSING:
            return None
        raise self.fault(f"{column} is {cell[:40]!r}, which is not a number")

    def count(self, column: str, default: int | None = None) -> int:
        """A whole number from 0. The default is for a file without the column."""
        value = self.number(column) if column in self.cells else default
        if value is None or not 0 <= value < 2**53 or value % 1:
            raise self.fault(f"{column} must be a whole number from 0, not {self.cells.get(column, '')[:40]!r}")
        return int(value)


def read_rows(
    path: Path, required: Sequence[str], optional: Sequence[str] = (), megabytes: int = OTHER_MEGABYTES
) -> Iterator[Row]:
    """The rows under the first line that names the required columns. Other columns are ignored."""
    data = read_text(path, megabytes).replace("\x1a", "").encode()
    try:
        header, separator, start = _header(data, path, required)
        places = {name: header.index(name) for name in (*required, *optional) if name in header}
        if twice := [name for name in places if header.count(name) > 1]:
            raise InputError(f"{path} has two columns for {twice[0]}.")
        needed = max(places[name] for name in required) + 1

        def body() -> Iterator[Line]:
            for number, cells in _lines(data, separator):
                if number <= start or not any(cells) or (cells[0].startswith("#") and len(cells) < len(required)):
                    continue
                if any(cells[len(header) :]) or len(cells) < needed:
                    raise InputError(f"{path}, line {number}: {len(cells)} values, under a header of {len(header)}.")
                if cells[needed - 1][-1:].isdigit() or _names(cells) != header:
                    yield number, cells + [""] * (len(header) - len(cells))

        numeric = [place for name, place in places.items() if name not in _TEXT_COLUMNS]
        commas_in_cells = b'"' in data or (separator != "," and b"," in data)
        numbers = (
            (number, [cells[place] for place in numeric]) for number, cells in (body() if commas_in_cells else ())
        )
        punctuation = number_punctuation(numbers, path)
        for number, cells in body():
            yield Row(path, number, {name: cells[place] for name, place in places.items()}, punctuation)
    except csv.Error as error:
        raise InputError(f"{path} is not a valid CSV file: {error}.") from error


def _lines(data: bytes, separator: str) -> Iterator[Line]:
    reader = csv.reader(io.TextIOWrapper(io.BytesIO(data), "utf-8"), delimiter=separator, skipinitialspace=True)
    return ((reader.line_num, list(map(str.strip, cells))) for cells in reader)


def _header(data: bytes, path: Path, required: Sequence[str]) -> tuple[list[str], str, int]:
    """Its names, its separator and its line."""
    for separator in ",;\t| ":
        for number, cells in islice(_lines(data, separator), _TITLE_LINES):
            if set(required) <= set(_names(cells)):
                return _names(cells), separator, number
    raise InputError(f"{path} needs a header line that names the columns {', '.join(required)}.")


def _names(cells: list[str]) -> list[str]:
    names = (re.sub(r"[\s-]+", "_", cell.lower().strip("#\ufeff ")) for cell in cells)
    return [_ALIASES.get(name, name) for name in names]


def number_punctuation(rows: Iterable[Line], path: Path) -> dict[int, int | None]:
    """What commas and dots inside numbers mean in this file. Nothing needs changing in one without such commas."""
    first_comma, dotted, commas_group, dots_group = None, False, True, True
    for line, cell in (
        (line, cell) for line, cells in rows for cell in cells if not cell.isdigit() and NUMBER.fullmatch(cell)
    ):
        if "," in cell:
            first_comma, commas_group = first_comma or (line, cell), commas_group and bool(_GROUPED.fullmatch(cell))
        if "." in cell:
            dotted, dots_group = True, dots_group and bool(_DOT_GROUPED.fullmatch(cell))
    if first_comma is None:
        return {}
    if commas_group and dotted:
        return str.maketrans("", "", ",")
    if dots_group and not commas_group:
        return str.maketrans(",", ".", ".")
    line, cell = first_comma
    raise InputError(f"{path}, line {line}: the comma in {cell} is ambiguous. Use decimal points and no grouping.")
