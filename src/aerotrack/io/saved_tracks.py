"""A track that was saved as CSV, read back and paired with its source."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from aerotrack.core.errors import InputError
from aerotrack.core.frames import Frame
from aerotrack.core.results import STATES, State
from aerotrack.core.steps import Step
from aerotrack.core.threads import ahead
from aerotrack.core.tracks import OPTIONAL_COLUMNS, Tracks
from aerotrack.io.mark_files import ABSENT_WORDS, checked_states, labels_in
from aerotrack.io.sources.source import Recording
from aerotrack.io.tables.boxes import box_columns, boxes_in
from aerotrack.io.tables.table import Table
from aerotrack.io.text import TRACK_MEGABYTES

_LOST = STATES.index(State.LOST)
# A tracker may stray out of the frame for a moment. A larger share of boxes outside it means another frame size.
_MOST_OUTSIDE = 0.02

_log = logging.getLogger("aerotrack")


def read_tracks(path: Path) -> Tracks:
    """Only the frame and the box are required. A row without a state is `tracking`."""
    table = Table(path, TRACK_MEGABYTES)
    required = ["frame", *box_columns(table)]
    optional = ["time", "id", "label", "confidence", "state", *OPTIONAL_COLUMNS]
    if table.has(*required):
        table.check_unknown_columns(optional, deciding=["id"])
    columns = table.read(required, optional)
    if not len(columns):
        raise InputError(f"{path} holds no rows.")
    boxes = boxes_in(columns)
    columns.refuse(np.isnan(boxes[:, 0]), "the box is missing. To leave a frame out, delete its row or set it lost")
    columns.refuse((boxes[:, 2:] <= 0).any(axis=1), "a box needs a w and an h above 0")
    words = checked_states(columns)
    confidence = columns.numbers("confidence", default=1.0)
    states = np.full(len(columns), STATES.index(State.TRACKING))
    states[words == State.UNCERTAIN] = STATES.index(State.UNCERTAIN)
    states[np.isin(words, [State.LOST, *ABSENT_WORDS])] = _LOST
    tracks = Tracks(
        frame=columns.counts("frame"),
        time=columns.numbers("time", default=0.0),
        id=columns.counts("id", default=1),
        label=labels_in(columns),
        box=boxes,
        confidence=confidence,
        state=states,
        absent=np.isin(words, ABSENT_WORDS) | ((states == _LOST) & (confidence == 0)),
        **{name: columns[name] for name in OPTIONAL_COLUMNS if name in columns},
    )
    _check_one_row_each(tracks, path)
    return tracks


def check_fit(tracks: Tracks, size: tuple[int, int], source: Recording | None) -> None:
    """Refuse a track that was plainly made on a larger or a longer video."""
    boxes = tracks["box"][tracks["state"] != _LOST]
    outside = (boxes[:, :2] >= size).any(axis=1)
    frame = "the {}x{} frame".format(*size)
    if outside.sum() > _MOST_OUTSIDE * len(boxes):
        raise InputError(
            f"{outside.sum()} of the track's {len(boxes)} boxes lie outside {frame}. "
            "It seems to be of a larger video: give the source, or the size, that was tracked."
        )
    if outside.any():
        _log.warning("%d of the track's %d boxes lie outside %s.", outside.sum(), len(boxes), frame)
    last = int(tracks["frame"].max())
    if source and next(source.forwards(last), None) is None:
        raise _not_its_source(last)


def with_frames(steps: Iterable[Step], source: Recording) -> Iterator[Step]:
    """Give the steps their pixels and times. Frames between them come too, as fillers, so that a video has no holes."""
    frames: Iterator[Frame] | None = None
    for step in steps:
        frames = frames or ahead(source.forwards(step.frame))
        for frame in frames:
            if frame.number == step.frame:
                yield replace(step, source_frame=frame)
                break
            if frame.number > step.frame:
                raise _not_its_source(step.frame)
            yield Step(frame, [], filler=True)
        else:
            raise _not_its_source(step.frame)


def _not_its_source(frame: int) -> InputError:
    return InputError(f"The track has a frame {frame}, and the source has not. Is it the right source?")


def _check_one_row_each(tracks: Tracks, path: Path) -> None:
    order = tracks.order()
    frames = tracks["frame"][order]
    repeated = (np.diff(frames) == 0) & (np.diff(tracks["id"][order]) == 0)
    if repeated.any():
        raise InputError(f"{path}: frame {frames[repeated.argmax()]} has two rows for one id.")
