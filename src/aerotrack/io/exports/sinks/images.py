"""Frames as image files, for the data sets."""

from pathlib import Path

import cv2

from aerotrack.core.steps import Step
from aerotrack.io.exports.annotations import frame_stem
from aerotrack.io.exports.base import Context
from aerotrack.io.outputs import replacing
from aerotrack.io.renders.overlay import viewable


class FrameImages:
    """A JPEG for each step, in one folder."""

    def __init__(self, folder: Path, context: Context) -> None:
        self._folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def add(self, step: Step) -> None:
        _, jpeg = cv2.imencode(".jpg", viewable(step.image))
        with replacing(self._folder / f"{frame_stem(step)}.jpg") as scratch:
            scratch.write_bytes(jpeg.tobytes())

    def close(self) -> None:
        """Each image is whole as soon as it is there."""
