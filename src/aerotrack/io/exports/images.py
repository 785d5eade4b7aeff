"""Frames as image files, for the data-set exports."""

import re
from collections.abc import Iterable
from pathlib import Path

import cv2

from aerotrack.core.errors import OutputError
from aerotrack.core.steps import Step
from aerotrack.io.exports.annotations import frame_stem
from aerotrack.io.outputs import check_output_folder, replacing, writing
from aerotrack.io.renders.overlay import viewable


def check_frame_folder(folder: Path, inputs: Iterable[Path], overwrite: bool) -> None:
    check_output_folder(folder, overwrite)
    if any(parent.resolve().is_relative_to(folder.resolve()) for parent in {path.parent for path in inputs}):
        raise OutputError(f"The output {folder} holds an input. Choose another folder.")


def start_frame_folder(folder: Path) -> None:
    """Files of an earlier export go, or they would pass for this one's."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for path in folder.iterdir():
            if re.fullmatch(r"frame_\d{6,}\.(txt|jpg)", path.name):
                path.unlink()


class FrameImages:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        start_frame_folder(folder)

    def add(self, step: Step) -> None:
        with replacing(self._folder / f"{frame_stem(step)}.jpg") as scratch:
            scratch.write_bytes(cv2.imencode(".jpg", viewable(step.image))[1].tobytes())

    def close(self) -> None:
        pass
