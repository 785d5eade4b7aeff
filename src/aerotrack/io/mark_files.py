"""Marks from a user's file: a table, or CVAT's key frames."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aerotrack.core.boxes import Box
from aerotrack.core.errors import InputError
from aerotrack.core.marks import Mark
from aerotrack.core.results import State
from aerotrack.io.cvat_marks import read_cvat_marks
from aerotrack.io.sources.moments import parse_moment
from aerotrack.io.sources.source import Recording
from aerotrack.io.tables.boxes import box_columns, boxes_in
from aerotrack.io.tables.columns import Columns
from aerotrack.io.tables.table import Table
from aerotrack.io.text import read_text

ABSENT_WORDS = ["absent", "outside"]
_STATE_WORDS = ["", "visible", *State, *ABSENT_WORDS]
_OPTIONAL = ["frame", "id", "label", "class_id", "state"]


def read_marks(path: Path, source: Recording | None = None) -> list[Mark]:
    """The source, unless it is live, turns times into frames and says whether CVAT saw frames of the same size."""
    text = read_text(path)
    if text.lstrip().startswith("<"):
        marks = read_cvat_marks(text, path, source)
    else:
        marks = marks_in(mark_columns(Table(path)), source)
    if all(mark.absent for mark in marks):
        raise InputError(f"{path} holds no box.")
    return marks


def mark_columns(table: Table, *further: str) -> Columns:
    """Read a table of marks, with these further columns."""
    required = [*further, *box_columns(table)]
    by_time = table.has("time") and not table.has("frame")
    if table.has(*required):
        table.check_unknown_columns(_OPTIONAL, deciding=["id"] if by_time else ["frame", "id"])
    return table.read(required, [*_OPTIONAL, "time"] if by_time else _OPTIONAL, texts=["time"])


def marks_in(columns: Columns, source: Recording | None) -> list[Mark]:
    """Without an id column, rows of one frame are as many targets, and rows of several frames are one."""
    boxes = boxes_in(columns)
    absent = np.isnan(boxes[:, 0]) | np.isin(checked_states(columns), [State.LOST, *ABSENT_WORDS])
    columns.refuse((boxes[:, 2:] <= 0).any(axis=1) & ~absent, "a box needs a w and an h above 0")
    frames = _frames_at(columns, source) if "time" in columns else columns.counts("frame").tolist()
    if "id" in columns or len(set(frames)) > 1:
        ids = columns.counts("id", default=1).tolist()
    else:
        ids = list(range(1, len(columns) + 1))
    rows = zip(frames, ids, boxes.tolist(), absent, labels_in(columns), strict=True)
    return [Mark(frame, key, None if gone else Box(*box), label) for frame, key, box, gone, label in rows]


def checked_states(columns: Columns) -> NDArray[Any]:
    """Each row's state in lower case, or an empty string."""
    cells = columns.texts("state")
    lowered = {cell: cell.lower() for cell in set(cells)}
    words = np.array([lowered[cell] for cell in cells], object)
    known = ", ".join([*State, "absent"])
    columns.refuse(~np.isin(words, _STATE_WORDS), lambda row: f"the state {cells[row][:40]!r} is not one of {known}")
    return words


def labels_in(columns: Columns) -> NDArray[Any]:
    """Each row's label. In a table that gives its classes only as numbers, those are the labels."""
    if "label" in columns or "class_id" not in columns:
        return columns.texts("label")
    return class_numbers_as_labels(columns["class_id"])


def class_numbers_as_labels(numbers: NDArray[Any]) -> NDArray[Any]:
    """A negative or missing number stands for no class."""
    distinct, places = np.unique(numbers, return_inverse=True)
    return np.array([f"{number:g}" if number >= 0 else "" for number in distinct], object)[places]


def _frames_at(columns: Columns, source: Recording | None) -> list[int]:
    """As with --start, a time means the first frame at or after it."""
    if source is None:
        raise InputError(f"{columns.path} gives times, which a live source cannot be sought to. Give frames.")
    frames = []
    for line, cell in zip(columns.lines, columns["time"], strict=True):
        try:
            moment = parse_moment(cell.replace(",", ".").removesuffix("s") + "s")
        except InputError:
            raise InputError(f"{columns.path}, line {line}: {cell[:40]!r} is not a time, as 12.5 or 1:02.5.") from None
        frames.append(moment.number_in(source))
    return frames
