"""Boxes from a table, whether its header gives corners, a corner and a size, or a centre and a size."""

from pathlib import Path

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.core.errors import InputError
from aerotrack.io.tables.columns import Columns
from aerotrack.io.tables.table import Table

# Corners come first, since a width and a height beside them are often the image's.
_CORNERS = "x", "y", "right", "bottom"
_CORNER_AND_SIZE = "x", "y", "w", "h"
_CENTRE_AND_SIZE = "centre_x", "centre_y", "w", "h"

# In pixels. No frame is near this large, and sums of larger values would overflow.
LARGEST_COORDINATE = 1e9
# A box in shares of the frame can reach a little past its edge.
_LARGEST_SHARE = 1.5


def box_columns(table: Table) -> tuple[str, ...]:
    """The names of the four columns that hold this table's boxes."""
    for names in (_CORNERS, _CORNER_AND_SIZE, _CENTRE_AND_SIZE):
        if table.has(*names):
            return names
    raise table.needs_columns("the columns x, y, w, h")


def boxes_in(columns: Columns) -> Floats:
    """Rows of x, y, w, h from the columns that `box_columns` named. All four are NaN where the box is left out."""
    if "right" in columns:
        boxes = np.column_stack([columns[name] for name in _CORNERS])
        boxes[:, 2:] -= boxes[:, :2]
    elif "centre_x" in columns:
        boxes = np.column_stack([columns[name] for name in _CENTRE_AND_SIZE])
        boxes[:, :2] -= boxes[:, 2:] / 2
    else:
        boxes = np.column_stack([columns[name] for name in _CORNER_AND_SIZE])
    missing = np.isnan(boxes)
    partly_missing = missing.any(axis=1) & ~missing.all(axis=1)
    columns.refuse(partly_missing, "a box needs four numbers. Leave all four empty where the target is absent")
    columns.refuse((abs(boxes) > LARGEST_COORDINATE).any(axis=1), "the box is far too large")
    check_in_pixels(boxes, columns.path)
    return boxes


def check_in_pixels(boxes: Floats, path: Path) -> None:
    """Refuse boxes that all lie between 0 and 1."""
    if len(boxes) and boxes[0, 2] > 1:  # The usual case, settled quickly.
        return
    drawn = boxes[(boxes[:, 2:] > 0).all(axis=1)]
    if len(drawn) and drawn[:, :2].max() <= _LARGEST_SHARE and drawn[:, 2:].max() <= 1 and drawn[:, 2:].min() < 1:
        raise InputError(f"The boxes in {path} seem to be shares of the frame, from 0 to 1. Give them in pixels.")


def read_boxes(path: Path, corners: bool = False) -> Floats:
    """Read a box for each frame, as rows of x, y, w, h.

    With `corners`, a row may instead hold four corners, and then gives the upright box round them.
    """
    table = Table(path)
    if table.header:
        return _named_boxes(table)
    values = table.by_position()
    if corners and values.shape[1] == 8:
        points = values.reshape(-1, 4, 2)
        values = np.hstack([points.min(axis=1), np.ptp(points, axis=1)])
    if values.shape[1] != 4:
        raise InputError(f"{path} must hold x, y, width, height, not {values.shape[1]} columns.")
    check_in_pixels(values, path)
    return values


def _named_boxes(table: Table) -> Floats:
    columns = table.read(box_columns(table), ["frame"])
    if not len(columns):
        raise InputError(f"{table.path} holds no numbers.")
    if "frame" in columns:
        frames = columns.counts("frame")
        columns.refuse(np.diff(frames, prepend=frames[0] - 1) != 1, "there must be one row for each frame, in order")
    return boxes_in(columns)
