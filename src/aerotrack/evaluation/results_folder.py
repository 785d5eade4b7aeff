"""A folder of one tracker's results: ours, or anyone's text or MATLAB files."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.core.errors import InputError
from aerotrack.datasets.model import Dataset, Sequence, entries, subfolders
from aerotrack.datasets.opening import listing
from aerotrack.io.numbers import read_boxes, read_table
from aerotrack.io.outputs import write_atomically


@dataclass(frozen=True)
class Track:
    """One run on one sequence. Each array has a row for every frame."""

    boxes: Floats
    seconds: Floats | None = None
    """The first is `init`'s."""
    confidence: Floats | None = None
    """Columns: the confidence and, if known, 1 where the tracker said lost."""
    fps: float | None = None
    """The mean rate, from files that keep no time for each frame."""


def track_files(folder: Path, name: str) -> tuple[Path, Path, Path]:
    """Boxes, seconds and confidence. The first two are where got10k looks for them."""
    return folder / f"{name}.txt", folder / f"times/{name}_time.txt", folder / f"confidence/{name}.txt"


def write_track(folder: Path, name: str, track: Track) -> None:
    columns = (track.boxes, "%.3f"), (track.seconds, "%.6f"), (track.confidence, "%.5g")
    for path, (values, form) in zip(track_files(folder, name), columns, strict=True):
        if values is not None:
            rows = values.reshape(len(values), -1)
            line = ",".join([form] * rows.shape[1]) + "\n"
            write_atomically(path, line * len(rows) % tuple(rows.ravel().tolist()))


def start_folders(folder: Path) -> list[Path]:
    """The folder itself or, for jittered starts, the one of each start in it."""
    if not folder.is_dir():
        raise InputError(f"There is no results folder {folder}.")
    return entries(folder, r"start-\d+") or [folder]


def read_tracks(folder: Path, dataset: Dataset) -> list[Track]:
    """A track for each sequence. Missing and wrong-length ones are all named in one error."""
    files, tracks, missing, faults = _result_files(folder, dataset), [], [], []
    extras = (folder / "times").is_dir() or (folder / "confidence").is_dir()
    for sequence in dataset.sequences:
        paths = files.get(sequence.name, [])
        if not paths:
            missing.append(sequence.name)
        elif len(paths) > 1:
            faults.append(f"{sequence.name} has several results: {', '.join(path.name for path in paths)}.")
        else:
            try:
                tracks.append(_read_track(paths[0], sequence, track_files(folder, sequence.name) if extras else None))
            except InputError as error:
                faults.append(str(error))
    if missing:
        faults.insert(0, f"There are no results for {listing(missing)}.")
    if faults:
        raise InputError(f"Cannot score {folder} on {dataset.name}:\n  " + listing(faults, "\n  "))
    return tracks


def _result_files(folder: Path, dataset: Dataset) -> dict[str, list[Path]]:
    names = {name.casefold(): name for name in dataset.left_out}
    names |= {alias.casefold(): s.name for s in dataset.sequences for alias in (s.name, *s.aliases)}
    found = defaultdict(list)
    for path in entries(folder, r".+\.(txt|csv|tsv|mat)"):
        stem = path.stem.casefold()
        # <sequence>_<tracker>.mat, where both may hold underscores: the longest sequence name wins.
        cuts = [match.start() for match in re.finditer("_", stem)] if path.suffix.lower() == ".mat" else []
        name = next((names[stem[:cut]] for cut in [len(stem), *reversed(cuts)] if stem[:cut] in names), None)
        found[name or ""].append(path)
    if any(sequence.name not in found for sequence in dataset.sequences):
        for inner in subfolders(folder):  # GOT-10k's layout.
            found.setdefault(inner.name, entries(inner, re.escape(f"{inner.name}_001.txt")))
    return found


def _read_track(path: Path, sequence: Sequence, files: tuple[Path, Path, Path] | None) -> Track:
    boxes, fps = _read_matlab(path) if path.suffix.lower() == ".mat" else (read_boxes(path, corners=True), None)
    frames = len(sequence.truth)
    if len(boxes) != frames:
        withheld = " Its ground truth seems to be withheld." if frames == 1 else ""
        raise InputError(f"{path.name} holds {len(boxes)} boxes, but {sequence.name} has {frames}.{withheld}")
    if files is None:
        return Track(boxes, fps=fps)
    seconds, confidence = (_per_frame(path, frames) for path in files[1:])
    return Track(boxes, None if seconds is None else seconds[:, 0], confidence, fps)


def _per_frame(path: Path, frames: int) -> Floats | None:
    if not path.exists():
        return None
    values = read_table(path).values
    if len(values) != frames:
        raise InputError(f"{path} holds {len(values)} rows for {frames} frames.")
    return values


def _read_matlab(path: Path) -> tuple[Floats, float | None]:
    from scipy.io import loadmat

    try:
        result = loadmat(path, variable_names=["results"], simplify_cells=True)["results"]
        result = result[0] if isinstance(result, list) else result
        boxes, fps = np.atleast_2d(np.asarray(result["res"], float)), float(np.mean(result.get("fps", 0)))
    except NotImplementedError as error:
        raise InputError(f"{path.name} is a MATLAB 7.3 file. Save it again with -v7.") from error
    except Exception as error:  # SciPy fails on damaged files in many ways.
        raise InputError(f"{path.name} is not a MATLAB file with boxes in results{{1}}.res.") from error
    if boxes.shape[1:] != (4,):
        raise InputError(f"{path.name} holds {boxes.shape[-1]} numbers a frame, not x, y, width, height.")
    return boxes, fps if 0 < fps < np.inf else None
