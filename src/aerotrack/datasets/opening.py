"""Recognising a data set from its folder."""

import logging
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from aerotrack.core.errors import InputError
from aerotrack.datasets import aerial, general
from aerotrack.datasets.lasot import lasot
from aerotrack.datasets.model import Dataset, Sequence, entries, subfolder_or_self, subfolders
from aerotrack.datasets.uav123 import uav123
from aerotrack.io.outputs import PathLike

# The more particular layouts come first.
_LAYOUTS = (
    uav123,
    general.tc128,
    general.got10k_or_vot,
    general.nfs,
    aerial.uavdt,
    aerial.visdrone,
    aerial.dtb70,
    general.otb,
    lasot,
    general.clips,
)
# Unpacking an archive often adds a folder or two, so this many levels are tried.
_MOST_LEVELS = 3


def open_dataset(
    folder: PathLike, sequences: Iterable[str] | None = None, annotations: PathLike | None = None
) -> Dataset:
    """The data set in a folder, or the named sequences of it. Files in `annotations` replace its own boxes."""
    dataset = _recognise(Path(folder))
    if annotations is not None:
        dataset = _reannotated(dataset, Path(annotations))
    dataset = dataset.select(sequences)
    _check_annotated(dataset, folder)
    if sequences is None:
        _say_what_is_left_out(dataset)
    return dataset


def listing(items: Iterable[str], separator: str = ", ", most: int = 12) -> str:
    """Join items for a message. Those beyond the first `most` are only counted."""
    items = list(items)
    shown = items[:most]
    if len(items) > most:
        shown.append(f"and {len(items) - most} more")
    return separator.join(shown)


def _say_what_is_left_out(dataset: Dataset) -> None:
    warn = logging.getLogger("aerotrack").warning
    if dataset.outside:
        warn("%s is its test split, so %d other sequences are left out.", dataset.name, len(dataset.outside))
    if dataset.left_out:
        warn("This is only part of %s. The folder lacks %s.", dataset.name, listing(dataset.left_out))


def _check_annotated(dataset: Dataset, folder: PathLike) -> None:
    missing = [sequence for sequence in dataset.sequences if not sequence.annotation.is_file()]
    if missing:
        names = listing(sequence.name for sequence in missing)
        lacking = f"{names} (looked for {missing[0].annotation})"
    elif not dataset.sequences:
        lacking = f"any sequence in {folder}"
    else:
        return
    raise InputError(f"{dataset.name} has no annotations for {lacking}. --annotations names another folder.")


def _recognise(folder: Path) -> Dataset:
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}.")
    root = folder.resolve()
    for _ in range(_MOST_LEVELS):
        for layout in _LAYOUTS:
            if dataset := layout(root):
                return dataset
        inner = subfolders(root)
        if len(inner) != 1:
            break
        root = inner[0]
    splits = [path.name for path in subfolders(root) if any(layout(path) for layout in _LAYOUTS)]
    hint = f"Name one of its splits: {', '.join(splits)}." if splits else "A clip is a folder with a groundtruth.txt."
    raise InputError(f"{folder} is not laid out as a data set that aerotrack knows. {hint}")


def _reannotated(dataset: Dataset, folder: Path) -> Dataset:
    """The data set with the boxes and attributes in this folder, for the sequences that it has them for."""
    folder = subfolder_or_self(folder, "anno").resolve()
    box_files = _files_by_sequence(folder, ending="_gt$")
    for inner in subfolders(folder):
        for path in entries(inner, r"groundtruth.*"):
            box_files[inner.name.casefold()] = path
    attribute_files = _files_by_sequence(folder / "att", ending="_attr?$")
    if not any(sequence.name.casefold() in box_files for sequence in dataset.sequences):
        raise InputError(f"{folder} holds no annotations for a sequence of {dataset.name}.")

    def reannotated(sequence: Sequence) -> Sequence:
        key = sequence.name.casefold()
        return replace(
            sequence,
            annotation=box_files.get(key, sequence.annotation),
            attribute_file=attribute_files.get(key, sequence.attribute_file),
        )

    sequences = [reannotated(sequence) for sequence in dataset.sequences]
    return replace(dataset, sequences=sequences, outside=tuple(map(reannotated, dataset.outside)))


def _files_by_sequence(folder: Path, ending: str) -> dict[str, Path]:
    """A folder's text files by their case-folded stem, less an ending that matches this pattern."""
    return {re.sub(ending, "", path.stem.casefold()): path for path in entries(folder, r".+\.txt")}
