"""Recognising a data set from its folder."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from aerotrack.core.errors import InputError
from aerotrack.datasets import aerial, general
from aerotrack.datasets.model import Dataset, Sequence, entries, subfolders
from aerotrack.datasets.uav123 import uav123
from aerotrack.io.outputs import PathLike

# The more particular layouts come first.
_LAYOUTS = (
    uav123, general.tc128, general.listed, general.nfs, aerial.uavdt, aerial.visdrone, aerial.dtb70, general.otb,
    general.lasot, general.clips,
)  # fmt: skip


def open_dataset(
    folder: PathLike, sequences: Iterable[str] | None = None, annotations: PathLike | None = None
) -> Dataset:
    """The data set in a folder, or the named sequences of it. Files in `annotations` replace its own boxes."""
    dataset = _recognise(Path(folder))
    if annotations is not None:
        dataset = _reannotated(dataset, Path(annotations))
    dataset = dataset.select(sequences)
    missing = [sequence for sequence in dataset.sequences if not sequence.annotation.is_file()]
    if missing or not dataset.sequences:
        names = listing(sequence.name for sequence in missing) or "any sequence"
        where = f" (looked for {missing[0].annotation})" if missing else f" in {folder}"
        raise InputError(f"{dataset.name} has no annotations for {names}{where}. --annotations names another folder.")
    return dataset


def listing(items: Iterable[str], separator: str = ", ", most: int = 12) -> str:
    items = list(items)
    return separator.join(items[:most] + [f"and {len(items) - most} more"] * (len(items) > most))


def _recognise(folder: Path) -> Dataset:
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}.")
    root = folder.resolve()
    for _ in range(3):  # Unpacking an archive often adds a folder or two.
        for layout in _LAYOUTS:
            if dataset := layout(root):
                return dataset
        inner = subfolders(root)
        if len(inner) != 1:
            break
        root = inner[0]
    splits = [path.name for path in subfolders(root) if (path / "list.txt").exists()]
    hint = f"Name one of its splits: {', '.join(splits)}." if splits else "A clip is a folder with a groundtruth.txt."
    raise InputError(f"{folder} is not laid out as a data set that aerotrack knows. {hint}")


def _reannotated(dataset: Dataset, folder: Path) -> Dataset:
    folder = (folder / "anno" if (folder / "anno").is_dir() else folder).resolve()
    files = {re.sub("_gt$", "", path.stem.casefold()): path for path in entries(folder, r".+\.txt")}
    files |= {inner.name.casefold(): path for inner in subfolders(folder) for path in entries(inner, r"groundtruth.*")}
    flags = {re.sub("_attr?$", "", path.stem.casefold()): path for path in entries(folder / "att", r".+\.txt")}
    if not any(sequence.name.casefold() in files for sequence in dataset.sequences):
        raise InputError(f"{folder} holds no annotations for a sequence of {dataset.name}.")

    def reannotated(sequence: Sequence) -> Sequence:
        key = sequence.name.casefold()
        boxes, attributes = files.get(key, sequence.annotation), flags.get(key, sequence.attribute_file)
        return replace(sequence, annotation=boxes, attribute_file=attributes)

    return replace(dataset, sequences=[reannotated(sequence) for sequence in dataset.sequences])
