"""Reading one tracker's results: ours, or anyone's text or MATLAB files."""

import logging
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from aerotrack.core.arrays import Floats
from aerotrack.core.errors import InputError
from aerotrack.core.results import STATES, State
from aerotrack.core.tracks import Tracks
from aerotrack.datasets.model import Dataset, Sequence, entries, subfolders
from aerotrack.datasets.opening import listing
from aerotrack.evaluation.results_folder import ResultFiles, ResultsFolder
from aerotrack.io.tables.boxes import read_boxes
from aerotrack.io.tables.table import Table


class SequenceResult(NamedTuple):
    """One run on one sequence."""

    tracks: Tracks
    """A row for every frame, with a box and, where the files give them, a latency, a confidence and a state."""
    fps: float | None = None
    """The mean rate, from files that keep no time for each frame."""

    @property
    def boxes(self) -> Floats:
        """(frames, 4)."""
        return self.tracks["box"]


def start_folders(folder: Path) -> list[Path]:
    """The folder itself or, for jittered starts, the one of each start in it."""
    if not folder.is_dir():
        raise InputError(f"There is no results folder {folder}.")
    return entries(folder, r"start-\d+") or [folder]


def read_results(folder: Path, dataset: Dataset) -> list[SequenceResult]:
    """One for each sequence. Missing and wrong-length ones are all named in one error."""
    files = _box_files(folder, dataset)
    results = []
    missing = []
    faults = []
    for sequence in dataset.sequences:
        paths = files.get(sequence.name, [])
        if not paths:
            missing.append(sequence.name)
        elif len(paths) > 1:
            faults.append(f"{sequence.name} has several results: {', '.join(path.name for path in paths)}.")
        else:
            try:
                results.append(_read_result(paths[0], sequence, _files_beside(paths[0], folder, sequence.name)))
            except InputError as error:
                faults.append(str(error))
    if missing:
        faults.insert(0, f"There are no results for {listing(missing)}.")
    if faults:
        raise InputError(f"Cannot score {folder} on {dataset.name}:\n  " + listing(faults, "\n  "))
    if any(path.with_name(f"{name}_002.txt").exists() for name, paths in files.items() for path in paths[:1]):
        logging.getLogger("aerotrack").warning("%s holds several repetitions. Only the first is scored.", folder)
    return results


def _files_beside(boxes: Path, folder: Path, name: str) -> ResultFiles:
    """Where a result's times and confidences are, if it has any."""
    files = ResultsFolder(folder).files(name)
    if boxes.parent == folder:
        return files
    return files._replace(seconds=boxes.with_name(f"{name}_time.txt"))  # GOT-10k's layout.


def _box_files(folder: Path, dataset: Dataset) -> dict[str, list[Path]]:
    """By the name of their sequence."""
    names = {name.casefold(): name for name in dataset.left_out}
    for sequence in dataset.sequences:
        names |= {alias.casefold(): sequence.name for alias in (sequence.name, *sequence.aliases)}
    found = defaultdict(list)
    for path in entries(folder, r".+\.(txt|csv|tsv|mat)"):
        found[_sequence_of(path, names)].append(path)
    if any(sequence.name not in found for sequence in dataset.sequences):
        for inner in subfolders(folder):  # GOT-10k's layout.
            found.setdefault(inner.name, entries(inner, re.escape(f"{inner.name}_001.txt")))
    return found


def _sequence_of(path: Path, names: dict[str, str]) -> str:
    stem = path.stem.casefold()
    if path.suffix.lower() == ".mat":  # SEQUENCE_TRACKER.mat, where both may hold underscores: the longest name wins.
        while stem and stem not in names:
            stem = stem.rpartition("_")[0]
    return names.get(stem, "")


def _read_result(path: Path, sequence: Sequence, further: ResultFiles) -> SequenceResult:
    fps = None
    if path.suffix.lower() == ".mat":
        boxes, fps = _read_matlab(path)
    else:
        boxes = read_boxes(path, corners=True)
    frames = len(sequence.truth)
    if len(boxes) != frames:
        withheld = " Its ground truth seems to be withheld." if frames == 1 else ""
        raise InputError(f"{path.name} holds {len(boxes)} boxes, but {sequence.name} has {frames}.{withheld}")
    columns: dict[str, ArrayLike] = {"frame": np.arange(frames), "box": boxes}
    if further.seconds.exists():
        columns["latency"] = _for_each_frame(further.seconds, frames)[:, 0]
    if further.confidence.exists():
        values = _for_each_frame(further.confidence, frames)
        columns["confidence"] = values[:, 0]
        if values.shape[1] > 1:
            columns["state"] = np.where(values[:, 1] == 1, STATES.index(State.LOST), STATES.index(State.TRACKING))
    return SequenceResult(Tracks(**columns), fps)


def _for_each_frame(path: Path, frames: int) -> Floats:
    values = Table(path).by_position()
    if len(values) != frames:
        raise InputError(f"{path} holds {len(values)} rows for {frames} frames.")
    return values


def _read_matlab(path: Path) -> tuple[Floats, float | None]:
    """The boxes and the rate, as the OTB toolkit stores them."""
    from scipy.io import loadmat

    try:
        result = loadmat(path, variable_names=["results"], simplify_cells=True)["results"]
        result = result[0] if isinstance(result, list) else result
        boxes = np.atleast_2d(np.asarray(result["res"], float))
        fps = float(np.mean(result.get("fps", 0)))
    except NotImplementedError as error:
        raise InputError(f"{path.name} is a MATLAB 7.3 file. Save it again with -v7.") from error
    except Exception as error:  # SciPy fails on damaged files in many ways.
        raise InputError(f"{path.name} is not a MATLAB file with boxes in results{{1}}.res.") from error
    if boxes.shape[1:] != (4,):
        raise InputError(f"{path.name} holds {boxes.shape[-1]} numbers a frame, not x, y, width, height.")
    return boxes, fps if 0 < fps < np.inf else None
