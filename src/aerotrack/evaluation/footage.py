"""A sequence's frames, checked against its boxes."""

import re
from pathlib import Path

from aerotrack.core.errors import InputError
from aerotrack.datasets.model import Sequence
from aerotrack.io.sources.folder import ImageSequence, Page, list_frames
from aerotrack.io.sources.source import Recording
from aerotrack.io.sources.video import VideoFile


def open_footage(sequence: Sequence) -> Recording:
    """Open a sequence's video or images. A video is decoded on one thread, so that a job takes one core.

    Its boxes were drawn on the stored pixels, and a score must not rest on stand-ins, so the frames come verbatim.
    """
    footage = sequence.footage
    box_count = len(sequence.truth)
    if footage.path.is_file():
        return VideoFile(footage.path, threads=1, verbatim=True)
    if not footage.path.is_dir():
        raise InputError(f"there are no images at {footage.path}")
    files, _ = list_frames(footage.path)
    if footage.first is not None:
        files = _consecutive_images(footage.path, files, footage.first, box_count)
    # A single box means that the rest are withheld.
    if box_count > 1 and box_count != len(files):
        # If an image is missing, this raises the error that names it.
        _consecutive_images(footage.path, files, _image_number(files[0]), box_count)
        raise InputError(f"{footage.path} holds {len(files)} images for {box_count} boxes")
    return ImageSequence(footage.path, [Page(path) for path in files], footage.fps, verbatim=True)


def _consecutive_images(folder: Path, files: list[Path], first: int, box_count: int) -> list[Path]:
    """An image for each box, from the one numbered `first`."""
    by_number = {_image_number(path): path for path in files}
    numbers = range(first, first + box_count)
    for number in numbers:
        if number not in by_number:
            raise InputError(f"image {number} is missing from {folder} ({len(files)} images, {box_count} boxes)")
    return [by_number[number] for number in numbers]


def _image_number(path: Path) -> int:
    """The last number in the file's name, or 0 if it has none."""
    numbers = re.findall(r"\d+", path.stem)
    return int(numbers[-1]) if numbers else 0
