"""The track as CSV."""

import csv
import sys
from pathlib import Path

from aerotrack.outputs import as_spreadsheet_text, writing
from aerotrack.tracking.run import Step

COLUMNS = ("frame", "time", "id", "label", "x", "y", "w", "h", "confidence", "state")


class TrackTable:
    """Writes to a file or, without one, to standard output. Each row is complete as soon as it is added."""

    def __init__(self, path: Path | None, label: str = "") -> None:
        self._name = path or "standard output"
        self._label = as_spreadsheet_text(label)
        with writing(self._name):
            self._file = path.open("w", encoding="utf-8", errors="replace", newline="") if path else sys.stdout
        self._rows = csv.writer(self._file, lineterminator="\n")
        self._rows.writerow(COLUMNS)
        self._whole = 0 if path and path.is_file() else None

    def add(self, step: Step) -> None:
        result = step.result
        box = (f"{value:.2f}" for value in result.box)
        row = [step.frame, f"{step.time:.4f}", 1, self._label, *box, f"{result.confidence:.3f}", result.state]
        with writing(self._name):
            self._rows.writerow(row)
            self._file.flush()
        if self._whole is not None:
            self._whole = self._file.tell()

    def close(self) -> None:
        if self._file is sys.stdout:
            return
        try:
            with writing(self._name):
                self._file.close()
        finally:
            if self._whole is not None:  # A full disk may have cut the last row.
                with writing(self._name), Path(self._name).open("r+b") as file:
                    file.truncate(self._whole)
