"""A table in a text file, read by the names in its header or, without one, by position."""

import csv
import logging
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from aerotrack.core.arrays import Flags, Floats
from aerotrack.core.errors import InputError
from aerotrack.io.tables.columns import Columns
from aerotrack.io.tables.layout import Layout, Line, find_layout, is_comment, is_empty, split_lines
from aerotrack.io.tables.names import OTHER, column_names, is_known
from aerotrack.io.tables.numbers import Punctuation, bare_rows, find_punctuation, parse_number
from aerotrack.io.text import OTHER_MEGABYTES, read_text

_TEXT_COLUMNS = {"label", "state", "source"}
# Cells become arrays this many rows at a time, so that a large file is never held as Python strings.
_CHUNK_ROWS = 8192

_log = logging.getLogger("aerotrack")


class Table:
    """Any separator, quotes, decimal commas, empty rows and columns, comments and titles make no difference."""

    def __init__(self, path: Path, megabytes: int = OTHER_MEGABYTES) -> None:
        self.path = path
        self._data = read_text(path, megabytes).replace("\x1a", "").encode()  # DOS ended a file with that character.
        self._bare_rows = bare_rows(self._data)
        with self._as_csv():
            self._layout = find_layout(self._data) if self._bare_rows is None else Layout(",", [], 0)
        self.header = self._layout.header
        """As it is written. Empty if there is none."""
        self.names = column_names(self.header)
        """Our name for each column."""

    def has(self, *names: str) -> bool:
        """Whether the header names all of these."""
        return set(names) <= set(self.names)

    def needs_columns(self, wanted: str) -> InputError:
        """The error for a header that lacks something. It names the cells that were not understood."""
        unknown = [cell for cell, name in zip(self.header, self.names, strict=True) if cell and not is_known(name)]
        remark = f" These names are not understood: {_quoted(unknown)}." if unknown else ""
        found = f" It has {', '.join(filter(None, self.header))[:200]}." if self.header else ""
        return InputError(f"{self.path} needs a header line that names {wanted}.{found}{remark}")

    def check_unknown_columns(self, read: Collection[str], deciding: Sequence[str] = ()) -> None:
        """Name the columns that hold values and are not understood.

        One of them might stand for a `deciding` column that the header lacks, so then the file is refused.
        """
        places = [place for place, name in enumerate(self.names) if not is_known(name) and name not in read]
        unknown = [self.header[place] or f"number {place + 1}" for place in places if self._holds_values(place)]
        lacking = " or ".join(name for name in deciding if not self.has(name))
        if unknown and lacking:
            raise InputError(
                f"{self.path}: the column {_quoted(unknown)} is not understood, and there is none for {lacking}. "
                f"If it is that column, call it so. If not, remove it."
            )
        if unknown:
            _log.warning("%s: the column %s is not understood, and is not used.", self.path, _quoted(unknown))

    def read(self, required: Sequence[str], optional: Sequence[str] = (), texts: Collection[str] = ()) -> Columns:
        """Read named columns. Those in `texts`, and labels, states and sources, are text; the rest are numbers."""
        if not self.has(*required):
            raise self.needs_columns(f"the columns {', '.join(required)}")
        places = {name: self.names.index(name) for name in (*required, *optional) if self.has(name)}
        for name in places:
            if self.names.count(name) > 1 and name != OTHER:
                twins = [cell for cell, other in zip(self.header, self.names, strict=True) if other == name]
                raise InputError(f"{self.path} has two columns for {name}: {_quoted(twins)}.")
        numeric = {name: place for name, place in places.items() if name not in {*_TEXT_COLUMNS, *texts}}
        fewest_cells = max(places[name] for name in required) + 1
        with self._as_csv():
            punctuation = self._punctuation(numeric.values())
            rows = self._full_rows(fewest_cells)
            chunks = []
            while chunk := list(islice(rows, _CHUNK_ROWS)):
                chunks.append(self._chunk(chunk, places, numeric, punctuation))
        return Columns.joined(self.path, places, chunks)

    def by_position(self) -> Floats:
        """Read every column that is not empty, as numbers. A value may be NaN, but no cell may be empty."""
        if self._bare_rows is not None:
            return self._bare_rows
        with self._as_csv():
            rows = list(self._rows())
        if not rows:
            raise InputError(f"{self.path} holds no numbers.")
        used = sorted({place for _, cells in rows for place, cell in enumerate(cells) if cell.strip()})
        punctuation = self._punctuation(used)
        values = np.empty((len(rows), len(used)))
        for row, (line, cells) in zip(values, rows, strict=True):
            if len(cells) <= used[-1]:
                raise InputError(f"{self.path}, line {line}: {len(cells)} values, where others have {used[-1] + 1}.")
            for position, place in enumerate(used):
                row[position] = self._positional_number(cells[place], line, position, punctuation)
        return values

    def _rows(self) -> Iterator[Line]:
        """The lines under the heading, but for empty ones, comments, and repeats of the header."""
        for line, cells in split_lines(self._data, self._layout.separator):
            if line <= self._layout.last_heading_line or not cells:
                continue
            if cells[0].isdigit() or not self._is_passed_over(cells):
                yield line, cells

    def _is_passed_over(self, cells: list[str]) -> bool:
        if is_empty(cells):
            return True
        if is_comment(cells[0]):
            may_be_a_name = bool(self.names) and self.names[0] in _TEXT_COLUMNS and len(cells) >= len(self.names)
            return not may_be_a_name
        return bool(self.header) and cells[-1].strip() == self.header[-1] and column_names(cells) == self.names

    def _full_rows(self, fewest_cells: int) -> Iterator[Line]:
        """The rows, each with a cell for every column."""
        width = len(self.header)
        for line, cells in self._rows():
            if len(cells) != width:
                if len(cells) < fewest_cells or "".join(cells[width:]).strip():
                    raise InputError(f"{self.path}, line {line}: {len(cells)} values, under a header of {width}.")
                cells = (cells + [""] * width)[:width]
            yield line, cells

    def _holds_values(self, place: int) -> bool:
        with self._as_csv():
            return any(len(cells) > place and cells[place].strip() for _, cells in self._rows())

    def _punctuation(self, places: Collection[int]) -> Punctuation:
        if not self._may_have_commas_in_cells:
            return {}
        cells = ((line, cells[place]) for line, cells in self._rows() for place in places if place < len(cells))
        return find_punctuation(cells, self.path)

    @cached_property
    def _may_have_commas_in_cells(self) -> bool:
        return b'"' in self._data if self._layout.separator == "," else b"," in self._data

    def _chunk(
        self, rows: list[Line], places: dict[str, int], numeric: Collection[str], punctuation: Punctuation
    ) -> Columns:
        lines = [line for line, _ in rows]
        cells = list(zip(*(cells for _, cells in rows), strict=True))
        values = {}
        for name, place in places.items():
            if name in numeric:
                values[name] = self._numbers(name, cells[place], lines, punctuation)
            else:
                texts = {cell: _as_text(cell, name) for cell in set(cells[place])}
                values[name] = np.array([texts[cell] for cell in cells[place]], object)
        return Columns(self.path, np.array(lines), values)

    def _numbers(self, name: str, cells: Sequence[str], lines: list[int], punctuation: Punctuation) -> Floats:
        """Finite numbers, and NaN where one is missing."""
        try:
            values = np.array([cell.translate(punctuation) for cell in cells] if punctuation else cells, float)
        except ValueError:  # Some are missing, oddly typed or wrong, so each needs a closer look.
            values = np.array([_number_or_infinity(cell, punctuation) for cell in cells])
        wrong: Flags = np.isinf(values)
        if wrong.any():
            row = int(wrong.argmax())
            cause = f"{name} is {cells[row].strip()[:40]!r}, which is not a number"
            raise InputError(f"{self.path}, line {lines[row]}: {cause}.")
        return values

    def _positional_number(self, cell: str, line: int, position: int, punctuation: Punctuation) -> float:
        if not cell.strip():
            raise InputError(f"{self.path}, line {line}: value {position + 1} is missing. Write NaN if it is absent.")
        try:
            return parse_number(cell, punctuation)
        except ValueError:
            raise InputError(f"{self.path}, line {line}: {cell.strip()[:40]!r} is not a number.") from None

    @contextmanager
    def _as_csv(self) -> Iterator[None]:
        try:
            yield
        except csv.Error as error:
            raise InputError(f"{self.path} is not a valid CSV file: {error}.") from error


def _number_or_infinity(cell: str, punctuation: Punctuation) -> float:
    try:
        return parse_number(cell, punctuation)
    except ValueError:
        return np.inf


def _as_text(cell: str, name: str) -> str:
    """Without the apostrophe that kept a spreadsheet from running it."""
    text = re.sub(r"^'(?=\s*[=+@-])", "", cell.strip())
    if name == "source":  # A file's name must stay as it is.
        return text
    # Two spellings that look the same must not become two classes.
    return unicodedata.normalize("NFC", text.replace("\N{NO-BREAK SPACE}", " "))


def _quoted(cells: list[str]) -> str:
    return ", ".join(repr(cell[:40]) for cell in cells[:10])
