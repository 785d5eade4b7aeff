"""The pages of a TIFF. Each has a directory of tags, which ends with the offset of the next (TIFF 6.0, section 2)."""

import struct
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from aerotrack.core.arrays import Image
from aerotrack.core.errors import InputError
from aerotrack.io.sources.source import check_pixels

_SUFFIXES = (".tif", ".tiff")

# Tags. The first is a set of flags.
_KIND_OF_PAGE = 254
_WIDTH = 256
_HEIGHT = 257
# Its flags for a reduced copy of another page, and for a mask.
_NOT_A_FRAME = 0b101
# The type of a tag whose value has 16 bits, and that of one with 64. The tags above otherwise have 32.
_VALUE_FORMATS = {3: "H", 16: "Q"}
# A directory with more tags than there are names for is damaged.
_MOST_TAGS = 2**16


class _Layout(NamedTuple):
    """How a file writes its numbers, in the notation of `struct`."""

    order: str
    offset: str
    tag_count: str
    tag: str
    """Its name, its type, how many values it has, and the first bytes of those."""
    first_offset_at: int


# By the first four bytes. The last two are BigTIFF.
_LAYOUTS = {
    b"II*\0": _Layout("<", "I", "H", "HHI4s", 4),
    b"MM\0*": _Layout(">", "I", "H", "HHI4s", 4),
    b"II+\0": _Layout("<", "Q", "Q", "HHQ8s", 8),
    b"MM\0+": _Layout(">", "Q", "Q", "HHQ8s", 8),
}


class Directory(NamedTuple):
    """The offsets of a file's pages, by their places in it."""

    offsets: dict[int, int]
    """Without thumbnails and other reduced copies."""
    is_whole: bool
    """False if the list of pages breaks off."""


def is_tiff(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES


def read_directory(path: Path) -> Directory:
    """List the pages without decoding any. A file that is no TIFF after all has one, at offset 0."""
    try:
        with path.open("rb") as file:
            layout = _LAYOUTS.get(file.read(4))
            return _walk(file, layout, path) if layout else Directory({0: 0}, is_whole=True)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def starting_at(path: Path, offset: int) -> Image:
    """Return the file's bytes, changed in memory only, so that the page at this offset is the first."""
    data = np.memmap(path, np.uint8, mode="c")
    layout = _LAYOUTS[bytes(data[:4])]
    struct.pack_into(layout.order + layout.offset, data.data, layout.first_offset_at, offset)
    return data


def _walk(file: BinaryIO, layout: _Layout, path: Path) -> Directory:
    def number(kind: str) -> int:
        return struct.unpack(layout.order + kind, file.read(struct.calcsize(layout.order + kind)))[0]

    pixels: dict[int, int] = {}
    file_size = path.stat().st_size
    file.seek(layout.first_offset_at)
    try:
        offset = number(layout.offset)
        while 0 < offset < file_size and offset not in pixels:
            file.seek(offset)
            tag_count = min(number(layout.tag_count), _MOST_TAGS)
            tags = _values(file.read(tag_count * struct.calcsize(layout.order + layout.tag)), layout)
            check_pixels(tags[_WIDTH] * tags[_HEIGHT], path)
            is_copy = tags.get(_KIND_OF_PAGE, 0) & _NOT_A_FRAME
            pixels[offset] = 0 if is_copy else tags[_WIDTH] * tags[_HEIGHT]
            offset = number(layout.offset)
        is_whole = offset == 0
    except (struct.error, KeyError):
        is_whole = False
    counts = [count for count in pixels.values() if count]
    if len(counts) == 2 and counts[1] < counts[0]:  # A photo and its thumbnail, which not every camera flags.
        pixels = {offset: count if count == counts[0] else 0 for offset, count in pixels.items()}
    offsets = {place: offset for place, offset in enumerate(pixels) if pixels[offset]}
    return Directory(offsets or {0: 0}, is_whole)


def _values(tags: bytes, layout: _Layout) -> dict[int, int]:
    """Of the few tags that matter here."""
    return {
        name: struct.unpack_from(layout.order + _VALUE_FORMATS.get(kind, "I"), value)[0]
        for name, kind, _, value in struct.iter_unpack(layout.order + layout.tag, tags)
        if name in (_KIND_OF_PAGE, _WIDTH, _HEIGHT)
    }
