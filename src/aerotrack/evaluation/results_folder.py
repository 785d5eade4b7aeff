"""The folder in which a run keeps one tracker's results, with their receipts."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.core.errors import InputError
from aerotrack.core.results import STATES, State
from aerotrack.core.tracks import Tracks
from aerotrack.io.outputs import write_atomically
from aerotrack.io.receipts import Receipt, ReceiptFolder, digest


class ResultFiles(NamedTuple):
    """Of one sequence, each with a line for every frame. The first two are where got10k looks for them."""

    boxes: Path
    seconds: Path
    confidence: Path
    """The confidence, and 1 where the target was lost."""


class ResultsFolder:
    """Results are named after their sequences. `for_got10k` adds copies where its GOT-10k experiment looks."""

    def __init__(self, path: Path, for_got10k: bool = False) -> None:
        self._for_got10k = for_got10k
        self._path = path
        self._receipts = ReceiptFolder(path / "receipts")

    def files(self, name: str) -> ResultFiles:
        """Whether or not they exist."""
        folder = self._path
        return ResultFiles(folder / f"{name}.txt", folder / f"times/{name}_time.txt", folder / f"confidence/{name}.txt")

    def store(self, name: str, tracks: Tracks, tracker: str, data: str, dependencies: dict[str, str]) -> None:
        """Write a result, and then its receipt. `tracker` and `data` are the digests of what it came from."""
        files = self.files(name)
        lost = tracks["state"] == STATES.index(State.LOST)
        _write_rows(files.boxes, tracks["box"], "%.3f")
        _write_rows(files.seconds, tracks["latency"], "%.6f")
        _write_rows(files.confidence, np.column_stack([tracks["confidence"], lost]), "%.5g")
        for copy, original in self._copies(name).items():
            write_atomically(copy, original.read_text("utf-8"))
        self._receipts.write(name, Receipt(tracker, data, self._files_digest(name), dependencies=dependencies))

    def is_current(self, name: str, tracker: str, data: str) -> bool:
        """Whether the result is whole, and came from this tracker and data."""
        from aerotrack.pipeline.provenance import are_current

        wanted = tracker, data, self._files_digest(name)
        return any(
            (receipt.tracker, receipt.data, receipt.files) == wanted and are_current(receipt.dependencies)
            for receipt in self.receipts(name)
        )

    def receipts(self, name: str) -> list[Receipt]:
        """One, or none for results from elsewhere."""
        return self._receipts.read(name)

    def _copies(self, name: str) -> dict[Path, Path]:
        """Each with its original."""
        if not self._for_got10k:
            return {}
        files = self.files(name)
        folder = self._path / name
        return {folder / f"{name}_001.txt": files.boxes, folder / f"{name}_time.txt": files.seconds}

    def _files_digest(self, name: str) -> str:
        paths = *self.files(name), *self._copies(name)
        return digest(path.read_bytes() if path.exists() else None for path in paths)


def check_one_configuration(folders: list[Path], names: list[str], expected: str | None = None) -> None:
    """A rerun that was stopped, or ran on a subset, leaves results of two configurations side by side."""
    stamps: dict[str, str] = {}
    for folder in folders:
        if not (folder / "receipts").is_dir():
            continue
        for name in names:
            for receipt in ResultsFolder(folder).receipts(name):
                expected = expected or receipt.tracker
                changed = [
                    each for each, stamp in receipt.dependencies.items() if stamps.setdefault(each, stamp) != stamp
                ]
                if receipt.tracker != expected or changed:
                    raise InputError(
                        f"{name} in {folder} comes from other settings or code. Run bench again to redo it."
                    )


def _write_rows(path: Path, values: Floats, form: str) -> None:
    rows = values.reshape(len(values), -1)
    line = ",".join([form] * rows.shape[1]) + "\n"
    write_atomically(path, line * len(rows) % tuple(rows.ravel().tolist()))
