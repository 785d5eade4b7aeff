"""Detections in one frame, from a detector, a file or supervision."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from aerotrack.core.arrays import Floats, Image
from aerotrack.core.errors import InputError
from aerotrack.io.numbers import read_table

MAX_DETECTIONS = 5000
_COLUMNS = (
    {"frame", "frame_id", "frame_index", "frame id"},
    *(
        {side, long, f"bb_{long}", f"bbox_{long}"}
        for side, long in zip("xywh", ("left", "top", "width", "height"), strict=True)
    ),
    {"score", "conf", "confidence"},
)


class Detections(NamedTuple):
    boxes: Floats
    """Rows of x, y, w, h."""
    scores: Floats
    labels: Image | None = None

    def only(self, chosen: Image) -> "Detections":
        return Detections(self.boxes[chosen], self.scores[chosen], None if self.labels is None else self.labels[chosen])

    @property
    def centres(self) -> Floats:
        return self.boxes[:, :2] + self.boxes[:, 2:] / 2


def as_detections(found: Any) -> Detections:
    """From supervision's `Detections`, or rows of x, y, w, h and perhaps a score."""
    if isinstance(found, Detections):
        return found
    labels = None
    if hasattr(found, "xyxy"):
        labels = found.data.get("class_name", found.class_id)
        scores = np.ones(len(found)) if found.confidence is None else found.confidence
        found = np.column_stack([found.xyxy[:, :2], found.xyxy[:, 2:] - found.xyxy[:, :2], scores])
    try:
        rows = np.array(found, float, ndmin=2) if len(found) else np.zeros((0, 5))
    except (TypeError, ValueError):
        rows = np.zeros(0)
    if rows.ndim != 2 or rows.shape[1] not in (4, 5) or not (abs(rows) < 1e9).all() or (rows[:, 2:4] < 0).any():
        raise InputError("Detections are supervision's, or rows of finite x, y, width, height and perhaps a score.")
    scores = rows[:, 4] if rows.shape[1] == 5 else np.ones(len(rows))
    return Detections(rows[:, :4], scores, None if labels is None else np.asarray(labels).astype(str))


class DetectionFile:
    """MOTChallenge or VisDrone text: frame (from 1), id, x, y, w, h, score. Further columns are not used."""

    def __init__(self, path: Path) -> None:
        values, header = read_table(path)
        named = [next((i for i, name in enumerate(header) if name in names), None) for names in _COLUMNS]
        if None not in named[:5]:
            values = values[:, [place for place in named if place is not None]]
        elif values.shape[1] < 6 or {"x2", "xmax", "x_max", "right"} & set(header):
            raise InputError(f"{path} must have the columns frame, id, x, y, width, height and perhaps score.")
        else:
            values = np.delete(values[:, :7], 1, axis=1)
        faults = {
            "a value that is not a finite number": ~(abs(values) < 1e9).all(axis=1),
            "a frame that is not a whole number from 1": (values[:, 0] < 1) | (np.floor(values[:, 0]) != values[:, 0]),
            "a negative width or height": (values[:, 3:5] < 0).any(axis=1),
        }
        for fault, rows in faults.items():
            if rows.any():
                raise InputError(f"{path}: detection {rows.argmax() + 1} has {fault}.")
        values = values[np.argsort(values[:, 0], kind="stable")]
        scored = values.shape[1] == 6 and (values[:, 5] != -1).any()
        self.path, self._frames = path, values[:, 0] - 1
        self.all = Detections(values[:, 1:5], values[:, 5] if scored else np.ones(len(values)))

    @property
    def last_frame(self) -> int:
        return int(self._frames[-1])

    def __getitem__(self, frame: int) -> Detections:
        return self.all.only(np.arange(*np.searchsorted(self._frames, [frame, frame + 1])))
