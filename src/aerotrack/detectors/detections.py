"""The objects found in one frame, by one of our detectors or by the user's."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from aerotrack.core.arrays import Flags, Floats, Indices
from aerotrack.core.errors import InputError
from aerotrack.io.mark_files import class_numbers_as_labels
from aerotrack.io.tables.boxes import LARGEST_COORDINATE


class Detections(NamedTuple):
    """A row for each object."""

    boxes: Floats
    """(objects, 4): x, y, w, h in pixels."""
    scores: Floats
    labels: NDArray[Any] | None = None
    """The names of their classes, as strings."""
    class_ids: Floats | None = None
    """The detector's numbers for those names."""

    @classmethod
    def none(cls) -> Self:
        """For a frame in which nothing was found."""
        return cls(np.zeros((0, 4)), np.zeros(0))

    def only(self, rows: Indices | Flags) -> "Detections":
        """Those in these rows."""
        labels = None if self.labels is None else self.labels[rows]
        class_ids = None if self.class_ids is None else self.class_ids[rows]
        return Detections(self.boxes[rows], self.scores[rows], labels, class_ids)

    @property
    def centres(self) -> Floats:
        """(objects, 2): x and y."""
        return self.boxes[:, :2] + self.boxes[:, 2:] / 2


def as_detections(found: Any) -> Detections:
    """From supervision's `Detections`, or rows of x, y, w, h and perhaps a score."""
    if isinstance(found, Detections):
        return found
    if hasattr(found, "xyxy"):
        return _from_supervision(found)
    try:
        rows = np.array(found, float, ndmin=2) if len(found) else np.zeros((0, 5))
    except (TypeError, ValueError):
        rows = np.zeros(0)
    well_shaped = rows.ndim == 2 and rows.shape[1] in (4, 5)
    if not (well_shaped and (abs(rows) < LARGEST_COORDINATE).all() and (rows[:, 2:4] >= 0).all()):
        raise InputError("Detections are supervision's, or rows of finite x, y, width, height and perhaps a score.")
    return Detections(rows[:, :4], rows[:, 4] if rows.shape[1] == 5 else np.ones(len(rows)))


def _from_supervision(found: Any) -> Detections:
    corners = found.xyxy
    scores = np.ones(len(found)) if found.confidence is None else found.confidence
    plain = as_detections(np.column_stack([corners[:, :2], corners[:, 2:] - corners[:, :2], scores]))
    names = found.data.get("class_name")
    class_ids = None if found.class_id is None else np.asarray(found.class_id, float)
    if names is not None:
        return plain._replace(labels=np.asarray(names).astype(str), class_ids=class_ids)
    if class_ids is not None:
        return plain._replace(labels=class_numbers_as_labels(class_ids), class_ids=class_ids)
    return plain
