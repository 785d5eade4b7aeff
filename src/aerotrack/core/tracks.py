"""The one table in which results are kept: a row for each target in each frame."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from aerotrack.core.arrays import Flags, Image, Indices
from aerotrack.core.boxes import Box
from aerotrack.core.frames import Frame
from aerotrack.core.results import STATES, Mask, Result
from aerotrack.core.steps import Step, Target


class OptionalColumn(NamedTuple):
    """A number that only some tracks have."""

    meaning: str
    decimals: int
    """Text formats write this many."""


OPTIONAL_COLUMNS = {
    "class_id": OptionalColumn("The number that a detector gave to the class which the label names", decimals=0),
    "angle": OptionalColumn("Degrees by which the object is turned in the picture, clockwise", decimals=2),
    "latitude": OptionalColumn("Of the point where the object meets the ground, in degrees north", decimals=7),
    "longitude": OptionalColumn("Of the same point, in degrees east", decimals=7),
    "latency": OptionalColumn("Seconds that the tracker took", decimals=6),
}
"""To add a column, name it here. It is then kept, saved and read back, and CSV and JSON Lines show it."""


class _Storage(NamedTuple):
    dtype: Any
    blank: Any
    """The value of a row that has none."""


_NUMBER = _Storage(np.float64, math.nan)
_STANDARD_COLUMNS = {
    "frame": _Storage(np.int64, 0),
    "time": _Storage(np.float64, 0.0),
    "id": _Storage(np.int64, 1),
    "label": _Storage(object, ""),
    "box": _Storage((np.float64, 4), math.nan),
    "confidence": _Storage(np.float64, 1.0),
    "state": _Storage(np.int8, 0),  # Its place in `STATES`.
    "absent": _Storage(np.bool_, False),
    "mask": _Storage(object, None),  # Packed.
}
# Each of a tracker's diagnostics gets a column, named with this in front.
_SIGNAL = "signal "
# Rows become Python objects this many at a time: enough to hide NumPy's overhead, in little memory.
_CHUNK_ROWS = 4096


class Tracks:
    """Results in columns: frame, time, id, label, box, confidence, state, absent, mask, signals, optional numbers.

    A column takes memory only once it has a value. Rows stay in the order in which they were added.

    Parameters
    ----------
    **columns : array_like
        Whole columns of one length, by name. `box` has the shape (rows, 4), and `state` holds places in `STATES`.
    """

    def __init__(self, **columns: ArrayLike) -> None:
        self._columns = {
            name: np.asarray(values, np.dtype(_storage(name).dtype).base) for name, values in columns.items()
        }
        self._length = min(map(len, self._columns.values()), default=0)
        self._capacity = self._length

    def __len__(self) -> int:
        """Return the number of rows."""
        return self._length

    def __contains__(self, name: str) -> bool:
        """Tell whether the column was given any value."""
        return name in self._columns

    def __getitem__(self, name: str) -> NDArray[Any]:
        """Return a column. One that was given no value is blank."""
        if name not in self._columns:
            return _blank_column(name, self._length)
        return self._columns[name][: self._length]

    @property
    def optional_columns(self) -> tuple[str, ...]:
        """Those of `OPTIONAL_COLUMNS` that it has."""
        return tuple(name for name in OPTIONAL_COLUMNS if name in self._columns)

    def add(self, step: Step) -> None:
        """Add a row for each of the step's targets."""
        for target in step.targets:
            self.append(step.frame, step.time, target)

    def keeping(self, steps: Iterable[Step]) -> Iterator[Step]:
        """Pass the steps on, and add each on its way."""
        for step in steps:
            self.add(step)
            yield step

    def append(self, frame: int, time: float, target: Target) -> None:
        """Add one row."""
        if self._length == self._capacity:
            self._grow()
        cells = {"frame": frame, "time": time, **_cells_of(target)}
        for name, value in cells.items():
            if name not in self._columns:
                self._columns[name] = _blank_column(name, self._capacity)
            self._columns[name][self._length] = value
        self._length += 1

    def select(self, rows: Indices | Flags) -> Self:
        """Return a new table of these rows."""
        return type(self)(**{name: self[name][rows] for name in self._columns})

    def order(self) -> Indices:
        """Return the rows' numbers, sorted by frame and then by id."""
        return np.lexsort((self["id"], self["frame"]))

    def rows_by(self, name: str) -> dict[Any, Indices]:
        """Return the rows' numbers for each value of a column, in the order in which they were added."""
        order = np.argsort(self[name], kind="stable")
        values, starts = np.unique(self[name][order], return_index=True)
        return dict(zip(values.tolist(), np.split(order, starts)[1:], strict=True))

    def by_frame(self) -> Callable[[int], list[Target]]:
        """Return a function that gives the targets in the frame of any number."""
        order = self.order()
        numbers = self["frame"][order]
        return lambda number: self.targets(order[slice(*np.searchsorted(numbers, (number, number + 1)))])

    def targets(self, rows: Indices) -> list[Target]:
        """Return these rows as they were added, but for their insight."""
        names = "id", "label", "box", "confidence", "state", "absent", "mask"
        cells = zip(*(self._cells(name, rows) for name in names), strict=True)
        signals = self._named_numbers([name for name in self._columns if name.startswith(_SIGNAL)], rows)
        extras = self._named_numbers(self.optional_columns, rows)
        targets = []
        for row, signal, extra in zip(cells, signals, extras, strict=True):
            key, label, box, confidence, state, absent, mask = row
            unpacked = None if mask is None else Mask.unpacked(mask)
            result = Result(Box(*box), confidence, STATES[state], signal, unpacked, extras=extra, absent=absent)
            targets.append(Target(key, label, result))
        return targets

    def steps(self, image: Image) -> Iterator[Step]:
        """Yield a step for each frame that has a row, in order. Each shows this same image."""
        columns = self.optional_columns
        for number, grouped in groupby(self._ordered_rows(), key=lambda row: row[0]):
            _, times, targets = zip(*grouped, strict=True)
            yield Step(Frame(number, times[0], image), list(targets), columns=columns)

    def _ordered_rows(self) -> Iterator[tuple[int, float, Target]]:
        order = self.order()
        for start in range(0, len(order), _CHUNK_ROWS):
            rows = order[start : start + _CHUNK_ROWS]
            yield from zip(self._cells("frame", rows), self._cells("time", rows), self.targets(rows), strict=True)

    def _cells(self, name: str, rows: Indices) -> list[Any]:
        column = self._columns[name][rows] if name in self._columns else _blank_column(name, len(rows))
        return column.tolist()

    def _named_numbers(self, names: Iterable[str], rows: Indices) -> list[dict[str, float]]:
        """For each row, the values that it has in these columns."""
        found: list[dict[str, float]] = [{} for _ in range(len(rows))]
        for name in names:
            for numbers, value in zip(found, self._cells(name, rows), strict=True):
                if not math.isnan(value):
                    numbers[name.removeprefix(_SIGNAL)] = value
        return found

    def _grow(self) -> None:
        """Make room for half as many rows again, so that adding one takes constant time on average."""
        self._capacity += self._capacity // 2 + 16
        for name, column in self._columns.items():
            self._columns[name] = _blank_column(name, self._capacity)
            self._columns[name][: self._length] = column[: self._length]


def _cells_of(target: Target) -> dict[str, Any]:
    result = target.result
    cells = {
        "id": target.id,
        "label": target.label,
        "box": result.box,
        "confidence": result.confidence,
        "state": STATES.index(result.state),
        **result.extras,
    }
    if result.absent:
        cells["absent"] = True
    if result.mask is not None:
        cells["mask"] = result.mask.packed()
    for name, value in result.diagnostics.items():
        if isinstance(value, float | int | np.number):  # A user's tracker may put anything there.
            cells[f"{_SIGNAL}{name}"] = value
    return cells


def _storage(name: str) -> _Storage:
    if name in OPTIONAL_COLUMNS or name.startswith(_SIGNAL):
        return _NUMBER
    return _STANDARD_COLUMNS[name]


def _blank_column(name: str, length: int) -> NDArray[Any]:
    dtype, blank = _storage(name)
    column = np.empty(length, dtype)
    column.fill(blank)
    return column
