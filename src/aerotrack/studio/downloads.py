"""Exports as single files, written by the same code as the command line's."""

import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from aerotrack.core.errors import InputError
from aerotrack.core.frames import Frame
from aerotrack.core.steps import Step, Target
from aerotrack.io.exports.csv_file import blank_image, with_images
from aerotrack.io.exports.request import Request
from aerotrack.io.exports.sinks import record
from aerotrack.io.sources.source import Recording

SUFFIXES = {
    "csv": ".csv",
    "jsonl": ".jsonl",
    "mot": ".txt",
    "cvat": ".xml",
    "coco": ".json",
    "yolo": ".zip",
    "render": ".mp4",
}


def prepare(
    kind: str, stem: Path, source: Recording, size: tuple[int, int], frames: Iterable[tuple[int, float, list[Target]]]
) -> Path:
    if kind not in SUFFIXES:
        raise InputError(f"There is no format {kind!r}.")
    path, blank = stem.with_name(stem.name + SUFFIXES[kind]), blank_image(size)
    steps: Iterable[Step] = (Step(Frame(number, time, blank), targets) for number, time, targets in frames)
    with tempfile.TemporaryDirectory() as folder:
        requests = {"render": Request([], render=path), "yolo": Request([("yolo", Path(folder))], images=True)}
        request = requests.get(kind, Request([(kind, path)]))
        record(
            with_images(steps, source) if request.needs_pixels else steps, request.openers(source.fps, source.length)
        )
        if kind == "yolo":
            shutil.make_archive(str(stem), "zip", folder)
    return path
