"""The track as CSV. `io.saved_tracks` reads it back."""

import csv
import io
from pathlib import Path

from aerotrack.core.steps import Step, Target
from aerotrack.core.tracks import OPTIONAL_COLUMNS
from aerotrack.io.exports.annotations import rounded, rounded_confidence
from aerotrack.io.exports.base import Context
from aerotrack.io.exports.lines import LineFile
from aerotrack.io.outputs import as_spreadsheet_text

_HEADER = "frame", "time", "id", "label", "x", "y", "w", "h", "confidence", "state"


class CsvTrack(LineFile):
    """A row for each target in each frame. The run's optional columns come last."""

    def __init__(self, path: Path | None, context: Context) -> None:
        super().__init__(path, context)
        self._optional_columns: tuple[str, ...] | None = None

    def add(self, step: Step) -> None:
        if self._optional_columns is None:
            self._optional_columns = step.columns
            self.write(",".join([*_HEADER, *step.columns]) + "\n")
        text = io.StringIO()
        rows = (_row(step, target, self._optional_columns) for target in step.targets)
        csv.writer(text, lineterminator="\n").writerows(rows)
        self.write(text.getvalue())


def _row(step: Step, target: Target, optional_columns: tuple[str, ...]) -> list[object]:
    result = target.result
    row: list[object] = [step.frame, f"{step.time:.4f}", target.id, as_spreadsheet_text(target.label)]
    row += [f"{value:.2f}" for value in rounded(result.box)]
    row += [f"{rounded_confidence(result):.3f}", result.state]
    for name in optional_columns:
        value = result.extras.get(name)
        row.append("" if value is None else f"{value:.{OPTIONAL_COLUMNS[name].decimals}f}")
    return row
