"""A sequence's frames, checked against its boxes."""

import re

from aerotrack.core.errors import InputError
from aerotrack.datasets.model import Sequence
from aerotrack.io.sources.folder import FrameFiles, list_frames
from aerotrack.io.sources.source import Recording
from aerotrack.io.sources.video import VideoFile


def open_footage(sequence: Sequence) -> Recording:
    """Decodes on one thread, so that a job takes one core. A single box means that the rest are withheld."""
    footage, count = sequence.footage, len(sequence.truth)
    if footage.path.is_file():
        return VideoFile(footage.path, threads=1)
    if not footage.path.is_dir():
        raise InputError(f"there are no images at {footage.path}")
    files = list_frames(footage.path)
    numbers = [int((re.findall(r"\d+", path.stem) or [0])[-1]) for path in files]
    if footage.first is not None or (1 < count != len(files)):
        first = numbers[0] if footage.first is None else footage.first
        by_number = dict(zip(numbers, files, strict=True))
        missing = next((number for number in range(first, first + count) if number not in by_number), None)
        if missing is not None:
            raise InputError(f"image {missing} is missing from {footage.path} ({len(files)} images, {count} boxes)")
        if footage.first is None:
            raise InputError(f"{footage.path} holds {len(files)} images for {count} boxes")
        files = [by_number[number] for number in range(first, first + count)]
    return FrameFiles(files, footage.fps)
