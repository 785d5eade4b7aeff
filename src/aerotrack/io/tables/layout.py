"""How a table's text is laid out: its separator, its header, and the line where its rows begin."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from aerotrack.io.tables.names import column_names, is_known
from aerotrack.io.tables.numbers import is_missing, is_number

Line = tuple[int, list[str]]
"""A line's number, from 1, and its cells."""

_SEPARATORS = ",;\t| "
# The header is looked for in this many lines, which leaves room for any title above it.
_TITLE_LINES = 50
# A line with this many known names is a header. A title may hold one or two by chance.
_FEWEST_NAMES = 3
# A line with this many numbers is a row, whatever words stand beside them.
_FEWEST_NUMBERS = 3
# The separator of a table without a header is read from its last line, which lies within this many bytes of the end.
_TAIL_BYTES = 2**16
_COMMENT = re.compile(r"\s*#(?!n/a|\S+[!?](\W|$))", re.IGNORECASE)  # Not a spreadsheet's #N/A or #VALUE!.


class Layout(NamedTuple):
    """Where a table's values are."""

    separator: str
    header: list[str]
    """As it is written. Empty if there is none."""
    last_heading_line: int


def find_layout(data: bytes) -> Layout:
    """By the line that names the most known columns or, where none does, by the numbers."""
    return _by_its_header(data) or _by_its_numbers(data)


def split_lines(data: bytes, separator: str) -> Iterator[Line]:
    """Split UTF-8 text into cells. With a space as the separator, any run of white space parts two."""
    if separator == " ":
        data = data.replace(b"\t", b" ")
    reader = csv.reader(io.TextIOWrapper(io.BytesIO(data), "utf-8"), delimiter=separator, skipinitialspace=True)
    return ((reader.line_num, cells) for cells in reader)


def is_comment(line: str) -> bool:
    """Whether it begins with #."""
    return bool(_COMMENT.match(line))


def is_empty(cells: list[str]) -> bool:
    """Whether it has no letter or digit, as an empty row or a rule of dashes has none."""
    return not re.search(r"\w", "".join(cells))


def _by_its_header(data: bytes) -> Layout | None:
    best = None
    most_names = _FEWEST_NAMES - 1
    for separator in _SEPARATORS:
        lines = [line for line in islice(split_lines(data, separator), _TITLE_LINES) if not is_empty(line[1])]
        for index, (number, cells) in enumerate(lines):
            if not _is_heading(cells):
                continue
            below = [cells for _, cells in lines[index + 1 :]]
            row = next((cells for cells in below if not is_comment(cells[0])), None)
            if separator == " " and row and is_comment(cells[0]):
                cells = _header_in_comment(cells, _filled(row))
            names = sum(map(is_known, column_names(cells)))
            parts_the_rows_too = not below or any(len(cells) > 1 for cells in below)
            if names > most_names and parts_the_rows_too:
                best = Layout(separator, [cell.strip() for cell in cells], number)
                most_names = names
    return best


def _header_in_comment(words: list[str], width: int) -> list[str]:
    """Spaces part the # and a lead such as "Columns:" from the names too. Empty if the comment is no header."""
    starts = [place + 1 for place, word in enumerate(words) if word == "#" or word.endswith(":")]
    return next((words[start:] for start in (0, *starts) if _filled(words[start:]) == width), [])


def _by_its_numbers(data: bytes) -> Layout:
    separator = _separator_of(_last_line(data))
    heading: list[str] = []
    last_heading_line = 0
    for number, cells in split_lines(data, separator):
        if is_empty(cells) or is_comment(cells[0]):
            continue
        if not _is_heading(cells):
            # Words with one cell for each number are a header that we do not know. Other words are a title.
            is_header = _filled(heading) == _filled(cells) > 1 and not any(map(is_number, heading))
            return Layout(separator, [cell.strip() for cell in heading] if is_header else [], last_heading_line)
        heading = cells
        last_heading_line = number
    return Layout(separator, [], last_heading_line)


def _last_line(data: bytes) -> str:
    lines = data.rstrip(b" \t\r\n,;|")[-_TAIL_BYTES:].decode(errors="ignore").splitlines()
    filled = [line for line in lines if re.search(r"\w", line) and not is_comment(line)]
    return filled[-1].strip() if filled else ""


def _separator_of(line: str) -> str:
    for separator in ";|\t":
        if separator in line and f",{separator}" not in line:
            return separator
    spaces_part_the_numbers = re.search(r"\d\s+[-\d]", line)  # Then any commas are decimal: 1,5 2,5
    return "," if "," in line and not spaces_part_the_numbers else " "


def _is_heading(cells: list[str]) -> bool:
    has_words = any(not is_missing(cell) and not is_number(cell) for cell in cells)
    return has_words and sum(map(is_number, cells)) < _FEWEST_NUMBERS


def _filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())
