"""Revising a whole table of results, one target at a time."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from aerotrack.core.arrays import Flags
from aerotrack.core.results import STATES, State
from aerotrack.core.similarity import Similarity
from aerotrack.core.tracks import Tracks
from aerotrack.trackers.hindsight.revision import revise
from aerotrack.trackers.hindsight.runs import Run, Runs

_LOST = STATES.index(State.LOST)


class RevisedTable(NamedTuple):
    """Its rows are those of the runs' tables."""

    tracks: Tracks
    first_on_impostor: Flags
    second_on_impostor: Flags


def revise_table(
    first: Tracks, second: Tracks, marks: set[tuple[int, int]], poses: Mapping[int, Similarity]
) -> RevisedTable:
    """Revise every target. The `marks` are frames and ids, and the camera's `poses` are by frame."""
    revised = RevisedTable(first.select(np.arange(len(first))), *np.zeros((2, len(first)), np.bool_))
    tracks = revised.tracks
    for key, rows in first.rows_by("id").items():
        own = first.select(rows)
        numbers = own["frame"].tolist()
        present = ~own["absent"]
        runs = Runs(
            first=Run.of(own),
            second=Run.of(second.select(rows)),
            seconds=abs(own["time"] - own["time"][0]),
            marked=np.array([(number, key) in marks for number in numbers]) & present,
            poses=np.array([poses[number] for number in numbers], complex),
        )
        revision = revise(runs)
        tracks["box"][rows[present]] = revision.boxes[present]
        tracks["confidence"][rows] = revision.confidences
        tracks["state"][rows] = revision.states
        revised.first_on_impostor[rows] = revision.first_on_impostor
        revised.second_on_impostor[rows] = revision.second_on_impostor
        if "mask" in tracks:  # A mask stays with the run that made it.
            from_second = rows[~revision.from_first]
            tracks["mask"][from_second] = second.select(from_second)["mask"]
            tracks["mask"][rows[revision.states == _LOST]] = None
    return revised


def replace_results(tracks: Tracks, rows: Flags, others: Tracks) -> None:
    """Put the results of another table, which has just these rows, in their place."""
    for name in ("box", "confidence", "state", "mask"):
        if name in tracks:
            tracks[name][rows] = others[name]


def call_lost(tracks: Tracks, rows: Flags) -> None:
    """Strike out the results in these rows."""
    tracks["state"][rows] = _LOST
    tracks["confidence"][rows] = 0
