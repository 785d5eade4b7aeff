"""A data set and its sequences. Boxes are read when first needed, and images only to run a tracker."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.core.errors import InputError
from aerotrack.io.tables.boxes import read_boxes
from aerotrack.io.tables.table import Table


@dataclass(frozen=True)
class Footage:
    """Where a sequence's frames are: a video, or a stretch of a folder's images."""

    path: Path
    fps: float = 30.0
    first: int | None = None
    """The number in the first image's name, where the sequence is part of a longer folder."""


@dataclass(frozen=True)
class Sequence:
    name: str
    annotation: Path
    footage: Footage
    attribute_file: Path | None = None
    reader: Callable[[Path], Floats] = read_boxes
    aliases: tuple[str, ...] = ()
    """Other toolkits' names for it."""

    @cached_property
    def truth(self) -> Floats:
        """A box for each frame, as in the annotation file."""
        return self.reader(self.annotation)


@dataclass(frozen=True)
class Dataset:
    name: str
    sequences: list[Sequence]
    origin: int
    """The coordinate that annotations give the first pixel."""
    attribute_names: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    """The names of sequences that were not selected."""

    def select(self, names: Iterable[str] | None) -> Self:
        if names is None:
            return self
        wanted = {name.casefold(): name for name in names}
        chosen = [sequence for sequence in self.sequences if sequence.name.casefold() in wanted]
        unknown = wanted.keys() - {sequence.name.casefold() for sequence in chosen}
        if unknown or not chosen:
            raise InputError(f"{self.name} has no sequence {', '.join(wanted[key] for key in sorted(unknown))}.")
        others = tuple(sequence.name for sequence in self.sequences if sequence.name.casefold() not in wanted)
        return replace(self, sequences=chosen, left_out=others)

    @cached_property
    def attributes(self) -> dict[str, list[int]]:
        """The indices of the sequences that carry each attribute."""
        carriers: dict[str, list[int]] = {name: [] for name in self.attribute_names}
        files = [sequence.attribute_file for sequence in self.sequences]
        if any(path and path.exists() for path in files):  # Some downloads have none.
            for index, path in enumerate(files):
                flags = Table(path).by_position().ravel() if path else np.zeros(len(carriers))
                if len(flags) != len(carriers):
                    raise InputError(f"{path} holds {len(flags)} attributes, where {self.name} has {len(carriers)}.")
                for name in np.array(self.attribute_names)[flags == 1]:
                    carriers[name].append(index)
        return {name: indices for name, indices in carriers.items() if indices}


def entries(folder: Path, pattern: str = ".*") -> list[Path]:
    """What a folder holds whose name matches, in any letter case. Hidden and missing things are passed over."""
    if not folder.is_dir():
        return []
    matches = re.compile(pattern, re.IGNORECASE).fullmatch
    return sorted((p for p in folder.iterdir() if matches(p.name) and not p.name.startswith((".", "__"))), key=str)


def entry(folder: Path, name: str) -> Path:
    """The file of this name in any letter case or, failing that, where it would be."""
    path = folder / name
    return path if path.exists() else next(iter(entries(folder, re.escape(name))), path)


def subfolders(folder: Path) -> list[Path]:
    return [path for path in entries(folder) if path.is_dir()]
