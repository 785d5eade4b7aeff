"""The track as CSV, written and read back."""

import csv
import io
from array import array
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from aerotrack.core.arrays import Image
from aerotrack.core.boxes import Box
from aerotrack.core.errors import InputError
from aerotrack.core.frames import Frame
from aerotrack.core.results import STATES, Result, State
from aerotrack.core.steps import Step, Target
from aerotrack.core.threads import ahead
from aerotrack.io.exports.annotations import rounded
from aerotrack.io.exports.lines import LineFile
from aerotrack.io.mark_files import box_of
from aerotrack.io.outputs import as_spreadsheet_text
from aerotrack.io.sources.source import Recording
from aerotrack.io.tables import Row, read_rows
from aerotrack.io.text import TRACK_MEGABYTES

COLUMNS = ("frame", "time", "id", "label", "x", "y", "w", "h", "confidence", "state")


class TrackTable(LineFile):
    def __init__(self, path: Path | None) -> None:
        super().__init__(path)
        self.write(",".join(COLUMNS) + "\n")

    def add(self, step: Step) -> None:
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        for key, label, result in step.targets:
            box = (f"{value:.2f}" for value in rounded(result.box))
            row = [step.frame, f"{step.time:.4f}", key, as_spreadsheet_text(label), *box, f"{result.confidence:.3f}"]
            writer.writerow([*row, result.state])
        self.write(text.getvalue())


def blank_image(size: tuple[int, int]) -> Image:
    """Of this width and height. It takes no memory."""
    return np.broadcast_to(np.uint8(0), (*size[::-1], 3))


class SavedTrack:
    """A CSV's rows, in the order of frames and ids. It keeps 80 bytes a row."""

    def __init__(self, path: Path) -> None:
        values, labels = array("d"), dict[str, int]()
        for row in read_rows(path, COLUMNS[:1] + COLUMNS[4:8], COLUMNS, TRACK_MEGABYTES):
            label = labels.setdefault(row.text("label"), len(labels))
            values.extend((row.count("frame"), row.count("id", 1), row.number("time") or 0.0, label, *_result(row)))
        if not values:
            raise InputError(f"{path} holds no rows.")
        self._labels, self._rows = list(labels), np.frombuffer(values).reshape(-1, 10)
        self._order = np.lexsort(self._rows.T[1::-1])
        new_frame, new_id = np.diff(self._rows[self._order, :2], axis=0).T != 0
        if len(twice := self._order[1:][~new_frame & ~new_id]):
            raise InputError(f"{path}: frame {self._rows[twice[0], 0]:.0f} has two rows for one id.")
        self._starts = np.flatnonzero(new_frame) + 1
        self.length = len(self._starts) + 1

    def steps(self, size: tuple[int, int]) -> Iterator[Step]:
        """With blank images of this width and height."""
        blank = blank_image(size)
        for chosen in np.split(self._order, self._starts):
            rows = self._rows[chosen].tolist()
            targets = [
                Target(int(key), self._labels[int(label)], Result(Box(x, y, w, h), confidence, STATES[int(state)]))
                for _, key, _, label, x, y, w, h, confidence, state in rows
            ]
            yield Step(Frame(int(rows[0][0]), rows[0][2], blank), targets)


def with_images(steps: Iterable[Step], source: Recording) -> Iterator[Step]:
    """Frames between the steps come too, as fillers, so that a video of them has no holes."""
    frames: Iterator[Frame] | None = None
    for step in steps:
        frames = frames or ahead(source.forwards(step.frame))
        for frame in frames:
            if frame.number == step.frame:
                yield Step(frame, step.targets)
                break
            yield Step(frame, [], filler=True)
        else:
            raise InputError(f"The track has a frame {step.frame}, and the source has not. Is it the right source?")


def _result(row: Row) -> tuple[float, ...]:
    box, confidence, state = box_of(row), row.number("confidence"), row.text("state").lower() or State.TRACKING
    if box is None:
        raise row.fault("the box is missing. To leave a frame out, delete its row or set its state to lost")
    if state not in STATES:
        raise row.fault(f"the state {state[:40]!r} is not one of {', '.join(State)}")
    return *box, 1.0 if confidence is None else confidence, STATES.index(state)
