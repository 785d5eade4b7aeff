"""The columns that were read from a table, with the line that each row came from."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from aerotrack.core.arrays import Flags, Indices
from aerotrack.core.errors import InputError
from aerotrack.core.marks import LARGEST_COUNT


@dataclass(frozen=True)
class Columns:
    """Arrays by name: floats, with NaN where a value is missing, or strings."""

    path: Path
    lines: Indices
    values: dict[str, NDArray[Any]]

    @classmethod
    def joined(cls, path: Path, names: Iterable[str], chunks: list[Self]) -> Self:
        """One after the other."""
        if not chunks:
            return cls(path, np.zeros(0, np.intp), {name: np.zeros(0) for name in names})
        values = {name: np.concatenate([chunk.values.pop(name) for chunk in chunks]) for name in names}
        return cls(path, np.concatenate([chunk.lines for chunk in chunks]), values)

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, name: str) -> bool:
        return name in self.values

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.values[name]

    def select(self, rows: Indices | Flags) -> Self:
        """Only these rows."""
        return type(self)(self.path, self.lines[rows], {name: column[rows] for name, column in self.values.items()})

    def refuse(self, rows: Flags | np.bool_, cause: str | Callable[[int], str]) -> None:
        """Raise an error that names the first flagged row's line, if any. `cause` may be a function of the row."""
        if rows.any():
            row = int(rows.argmax())
            raise InputError(f"{self.path}, line {self.lines[row]}: {cause(row) if callable(cause) else cause}.")

    def texts(self, name: str) -> NDArray[Any]:
        """Empty strings, where the table has no such column."""
        return self.values.get(name, np.full(len(self), "", object))

    def numbers(self, name: str, default: float) -> NDArray[Any]:
        """With the default where a value, or the whole column, is missing."""
        if name not in self:
            return np.full(len(self), default)
        return np.where(np.isnan(self[name]), default, self[name])

    def counts(self, name: str, default: int = 0, least: int = 0) -> Indices:
        """Whole numbers, of which none may be missing. The default is for a table without the column."""
        if name not in self:
            return np.full(len(self), default)
        values = self[name]
        whole = (values >= least) & (values <= LARGEST_COUNT) & (values == np.floor(values))

        def cause(row: int) -> str:
            given = "empty" if np.isnan(values[row]) else f"{values[row]:g}"
            return f"{name} must be a whole number from {least}, not {given}"

        self.refuse(~whole, cause)
        return values.astype(np.int64)
