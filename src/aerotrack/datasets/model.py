"""A data set and its sequences. Boxes are read when first needed, and images only to run a tracker."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from aerotrack.core.arrays import Floats
from aerotrack.core.errors import InputError
from aerotrack.io.tables.boxes import read_boxes
from aerotrack.io.tables.table import Table


@dataclass(frozen=True)
class Footage:
    """Where a sequence's frames are: a video, or a run of a folder's images."""

    path: Path
    fps: float = 30.0
    first: int | None = None
    """The number in the first image's name, where the sequence is part of a longer folder."""


@dataclass(frozen=True)
class Sequence:
    """One target in one piece of footage."""

    name: str
    annotation: Path
    """The file of its true boxes."""
    footage: Footage
    attribute_file: Path | None = None
    """It holds a 0 or a 1 for each of the data set's attributes."""
    reader: Callable[[Path], Floats] = read_boxes
    """What turns the annotation file into boxes."""
    aliases: tuple[str, ...] = ()
    """Other toolkits' names for it."""

    @cached_property
    def truth(self) -> Floats:
        """The boxes, shaped (frames, 4), as x, y, width and height in the annotation file's coordinates."""
        return self.reader(self.annotation)


@dataclass(frozen=True)
class Dataset:
    """A benchmark's sequences, or a selection of them."""

    name: str
    sequences: list[Sequence]
    origin: int
    """The coordinate that annotations give the first pixel."""
    attribute_names: tuple[str, ...] = ()
    """In the order of the flags in an attribute file."""
    left_out: tuple[str, ...] = ()
    """The names of sequences that were not selected, or were not downloaded."""
    outside: tuple[Sequence, ...] = ()
    """Sequences in the same download that are no part of the benchmark, such as those for training."""

    def select(self, names: Iterable[str] | None) -> Self:
        """Keep only the sequences of these names, in any letter case. None keeps them all."""
        if names is None:
            return self
        wanted = {name.casefold(): name for name in names}
        from_outside = [sequence for sequence in self.outside if sequence.name.casefold() in wanted]
        chosen = [sequence for sequence in self.sequences if sequence.name.casefold() in wanted] + from_outside
        unknown = wanted.keys() - {sequence.name.casefold() for sequence in chosen}
        if unknown or not chosen:
            unknown_names = ", ".join(wanted[key] for key in sorted(unknown))
            raise InputError(f"{self.name} has no sequence {unknown_names}.")
        others = tuple(sequence.name for sequence in self.sequences if sequence.name.casefold() not in wanted)
        name = f"{self.name}-custom" if from_outside else self.name  # Its scores must not pass for the benchmark's.
        return replace(self, name=name, sequences=chosen, left_out=self.left_out + others, outside=())

    @cached_property
    def attributes(self) -> dict[str, list[int]]:
        """The indices of the sequences that carry each attribute."""
        files = [sequence.attribute_file for sequence in self.sequences]
        if not any(path and path.exists() for path in files):  # Some downloads have none.
            return {}
        carriers: dict[str, list[int]] = {name: [] for name in self.attribute_names}
        for index, path in enumerate(files):
            if path is None:
                continue
            flags = Table(path).by_position().ravel()
            if len(flags) != len(carriers):
                raise InputError(f"{path} holds {len(flags)} attributes, where {self.name} has {len(carriers)}.")
            for name, flag in zip(self.attribute_names, flags, strict=True):
                if flag == 1:
                    carriers[name].append(index)
        return {name: indices for name, indices in carriers.items() if indices}


def entries(folder: Path, pattern: str = ".*") -> list[Path]:
    """What a folder holds whose name matches, in any letter case. Hidden and missing things are passed over."""
    if not folder.is_dir():
        return []
    matches = re.compile(pattern, re.IGNORECASE).fullmatch
    visible = (path for path in folder.iterdir() if not path.name.startswith((".", "__")))
    return sorted((path for path in visible if matches(path.name)), key=str)


def entry(folder: Path, name: str) -> Path:
    """The file of this name in any letter case or, failing that, where it would be."""
    path = folder / name
    if path.exists():
        return path
    in_other_case = entries(folder, re.escape(name))
    return in_other_case[0] if in_other_case else path


def subfolders(folder: Path) -> list[Path]:
    return [path for path in entries(folder) if path.is_dir()]


def subfolder_or_self(folder: Path, *names: str) -> Path:
    """The first subfolder of these names that exists or, failing that, the folder itself."""
    for name in names:
        if (folder / name).is_dir():
            return folder / name
    return folder
