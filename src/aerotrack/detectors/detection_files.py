"""A file of the user's own detections: MOTChallenge or VisDrone text, or any table with a header."""

from pathlib import Path

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.core.errors import InputError
from aerotrack.detectors.detections import Detections
from aerotrack.io.mark_files import class_numbers_as_labels, labels_in
from aerotrack.io.tables.boxes import LARGEST_COORDINATE, box_columns, boxes_in, check_in_pixels
from aerotrack.io.tables.table import Table

# The places of the columns in a file without a header. The id, at 1, is not used.
_FRAME = 0
_BOX = slice(2, 6)
_SCORE = 6
_CLASS = 7
_NO_SCORE = -1
_OPTIONAL = ["confidence", "label", "class_id"]


class DetectionFile:
    """Its frames count from 1 in the file, and from 0 here."""

    def __init__(self, path: Path) -> None:
        self.path = path
        table = Table(path)
        frames, detections = _by_name(table) if table.header else _by_position(table)
        if (detections.scores == _NO_SCORE).all():
            detections = detections._replace(scores=np.ones(len(frames)))
        order = np.argsort(frames, kind="stable")
        self.frames = frames[order] - 1
        """Of each detection, in rising order."""
        self.all = detections.only(order)

    def __getitem__(self, frame: int) -> Detections:
        start, stop = np.searchsorted(self.frames, [frame, frame + 1])
        return self.all.only(np.arange(start, stop))


def _by_name(table: Table) -> tuple[Floats, Detections]:
    required = ["frame", *box_columns(table)]
    if table.has(*required):
        table.check_unknown_columns(_OPTIONAL, deciding=["confidence"])
    columns = table.read(required, _OPTIONAL)
    if not len(columns):
        raise InputError(f"{table.path} holds no numbers.")
    frames = columns.counts("frame", least=1).astype(float)
    boxes = boxes_in(columns)
    columns.refuse(np.isnan(boxes[:, 0]), "the box is missing")
    columns.refuse((boxes[:, 2:] < 0).any(axis=1), "the box has a negative width or height")
    scores = columns.numbers("confidence", default=np.nan)
    if np.isnan(scores).all():
        scores = np.ones(len(columns))
    columns.refuse(np.isnan(scores), "the score is missing")
    labels = labels_in(columns) if "label" in columns or "class_id" in columns else None
    class_ids = columns["class_id"] if "label" in columns and "class_id" in columns else None
    return frames, Detections(boxes, scores, labels, class_ids)


def _by_position(table: Table) -> tuple[Floats, Detections]:
    values = table.by_position()
    if values.shape[1] < _BOX.stop:
        raise InputError(f"{table.path} must have the columns frame, id, x, y, width, height and perhaps score.")
    frames = values[:, _FRAME]
    boxes = values[:, _BOX]
    scores = values[:, _SCORE] if values.shape[1] > _SCORE else np.ones(len(values))
    used = np.column_stack([frames, boxes, scores])
    faults = {
        "a value that is not a finite number": ~(abs(used) < LARGEST_COORDINATE).all(axis=1),
        "a frame that is not a whole number from 1": (frames < 1) | (np.floor(frames) != frames),
        "a negative width or height": (boxes[:, 2:] < 0).any(axis=1),
    }
    for fault, rows in faults.items():
        if rows.any():
            raise InputError(f"{table.path}: detection {rows.argmax() + 1} has {fault}.")
    check_in_pixels(boxes, table.path)
    # The eighth column is a class in VisDrone's files and MOT17's ground truth. In others it is -1, or a place.
    classes = values[:, _CLASS] if values.shape[1] > _CLASS else np.full(len(values), -1.0)
    has_classes = (classes >= 0).any() and (classes >= -1).all() and (np.floor(classes) == classes).all()
    return frames, Detections(boxes, scores, class_numbers_as_labels(classes) if has_classes else None)
