"""Choosing the reader for a path."""

import math
from pathlib import Path

from aerotrack.errors import InputError
from aerotrack.media.folder import FrameFiles, list_frames
from aerotrack.media.source import DEFAULT_FPS, Source
from aerotrack.media.video import VideoFile
from aerotrack.outputs import PathLike


def open_source(location: PathLike, fps: float | None = None) -> Source:
    """A video, or a folder of frames. `fps` is a folder's rate; a video has its own times."""
    path = Path(location)
    if fps is not None and not (math.isfinite(fps) and 0.01 <= fps <= 10_000):
        raise InputError(f"The frame rate must be from 0.01 to 10000, not {fps:g}.")
    if "://" in str(location):  # Not echoed: an address may hold a password.
        raise InputError("The source must be a video file or a folder of frames, not an address.")
    if path.is_dir():
        return FrameFiles(list_frames(path), fps or DEFAULT_FPS)
    if not path.exists():
        raise InputError(f"There is no file or folder {path}.")
    if fps is not None:
        raise InputError("A frame rate is for a folder of frames only. A video has its own times.")
    return VideoFile(path)
