"""Frames kept as image files."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np

from aerotrack.core.arrays import Image
from aerotrack.core.errors import InputError
from aerotrack.core.frames import Frame
from aerotrack.io.sources.memory import reuse_freed_frames
from aerotrack.io.sources.source import SAME_TIME, check_pixels

IMAGE_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}


@dataclass(frozen=True)
class ImageSequence:
    """A `Recording` with one image file for each frame, at a steady rate."""

    files: Sequence[Path]
    fps: float

    @property
    def length(self) -> int:
        return len(self.files)

    def __iter__(self) -> Iterator[Frame]:
        return self.forwards(0)

    def number_at(self, seconds: float) -> int:
        number = math.ceil((seconds - SAME_TIME) * self.fps)
        return min(max(number, 0), self.length)

    def times(self) -> Sequence[float]:
        return [number / self.fps for number in range(self.length)]

    def forwards(self, first: int) -> Iterator[Frame]:
        return map(self._frame, range(first, self.length))

    def backwards(self, first: int, last: int) -> Iterator[Frame]:
        if last >= self.length:
            raise InputError(f"The source has no frame {last}: the last is {self.length - 1}.")
        return map(self._frame, range(last, first - 1, -1))

    def _frame(self, number: int) -> Frame:
        return Frame(number, number / self.fps, read_image(self.files[number]))


def list_frames(folder: Path) -> list[Path]:
    """List a folder's images in natural order, without hidden files and unnumbered strays such as cover.jpg."""
    images = [path for path in folder.iterdir() if _is_visible_image(path)]
    if not images:
        raise InputError(f"The folder {folder} holds no images ({', '.join(sorted(IMAGE_SUFFIXES))}).")
    numbered = [path for path in images if re.search(r"\d", path.stem)]
    frames = sorted(numbered or images, key=_natural_order)
    for _, same_place in groupby(frames, key=_natural_order):
        names = sorted(path.name for path in same_place)
        if len(names) > 1:
            raise InputError(f"{names[0]} and {names[1]} in {folder} are the same frame. Keep one of them.")
    return frames


def read_image(path: Path) -> Image:
    """Read an image as BGR or grey, at the file's own depth."""
    reuse_freed_frames()
    try:
        data = np.fromfile(path, np.uint8)  # cv2.imread cannot open every path on Windows.
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    check_pixels(_stated_pixels(path), path)
    image = cv2.imdecode(data, cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH) if len(data) else None
    if image is None:
        raise InputError(f"{path} is damaged, or is not an image.")
    return image


def _is_visible_image(path: Path) -> bool:
    is_hidden = path.name.startswith(".")
    return path.suffix.lower() in IMAGE_SUFFIXES and not is_hidden and path.is_file()


def _natural_order(path: Path) -> list[tuple[str, int]]:
    """Return a key that sorts frame2 before frame10: the name in pieces, each some text and then a number."""
    pieces = re.findall(r"(\D*)(\d*)", path.stem.casefold())
    return [(text, int(digits) if digits else -1) for text, digits in pieces]


def _stated_pixels(path: Path) -> float:
    """Read the number of pixels from the header. OpenCV would take the memory first."""
    import PIL.Image

    try:
        with PIL.Image.open(path) as header:
            return header.width * header.height
    except (PIL.Image.DecompressionBombError, PIL.Image.DecompressionBombWarning):
        return math.inf
    except (OSError, ValueError):  # OpenCV knows some kinds that Pillow does not.
        return 0
