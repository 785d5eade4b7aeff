"""Reading one image."""

import math
import warnings
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from aerotrack.core.arrays import Image
from aerotrack.core.errors import InputError
from aerotrack.imaging.levels import in_whole_levels
from aerotrack.io.sources.folder.tiff import starting_at
from aerotrack.io.sources.memory import reuse_freed_frames
from aerotrack.io.sources.source import check_pixels

_AS_STORED = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH
# OpenCV decodes no more bytes than this from memory.
_MOST_BYTES = 2**31 - 1


class DamagedImage(InputError):
    """The file is there, but its bytes are no picture."""


class Page(NamedTuple):
    """Where an image is kept."""

    path: Path
    place: int = 0
    """Among the pages of a TIFF."""
    offset: int = 0
    """Of the directory of that page, in bytes."""


def read_image(path: Path) -> Image:
    """Read an image as BGR or grey, in 8 bits or, if it is deeper, in 16."""
    return read_page(Page(path))


def read_page(page: Page) -> Image:
    """As `read_image`, for any page of a file."""
    reuse_freed_frames()
    check_pixels(_stated_pixels(page.path), page.path)
    image = None
    try:
        with suppress(cv2.error):
            image = _decoded(page)
    except OSError as error:
        raise InputError(f"Cannot read {page.path}: {error.strerror}.") from error
    if image is None:
        raise DamagedImage(f"{page.path} is damaged, or is not an image.")
    return in_whole_levels(image)


def _decoded(page: Page) -> Image | None:
    """From memory where that is possible: by name, OpenCV cannot open every path on Windows, and walks every page."""
    if page.path.stat().st_size > _MOST_BYTES:
        _, images = cv2.imreadmulti(str(page.path), page.place, 1, flags=_AS_STORED)
        return images[0] if images else None
    data = starting_at(page.path, page.offset) if page.offset else np.fromfile(page.path, np.uint8)
    return cv2.imdecode(data, _AS_STORED)


def _stated_pixels(path: Path) -> float:
    """Read the number of pixels from the header. OpenCV would take the memory first."""
    import PIL.Image

    warnings.filterwarnings("ignore", module="PIL.TiffImagePlugin")  # It warns of damage that is named anyway.
    try:
        with PIL.Image.open(path) as header:
            return header.width * header.height
    except (PIL.Image.DecompressionBombError, PIL.Image.DecompressionBombWarning):
        return math.inf
    except (OSError, ValueError):  # OpenCV knows some kinds that Pillow does not.
        return 0
