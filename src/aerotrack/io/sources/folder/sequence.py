"""Images as a recording."""

import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from aerotrack.core.arrays import Image
from aerotrack.core.errors import InputError
from aerotrack.core.frames import Frame
from aerotrack.io.sources.damage import FrameNotice
from aerotrack.io.sources.display import OTHER_SIZE, Display, size_of
from aerotrack.io.sources.folder.images import DamagedImage, Page, read_page
from aerotrack.io.sources.folder.listing import list_frames
from aerotrack.io.sources.folder.tiff import is_tiff, read_directory
from aerotrack.io.sources.source import SAME_TIME

_log = logging.getLogger("aerotrack")


class ImageSequence:
    """A `Recording` with an image for each frame, at a steady rate.

    If it is `verbatim`, a damaged image is an error, and none is scaled. `early_end` says why there are not more.
    """

    def __init__(
        self,
        location: Path,
        pages: Sequence[Page],
        fps: float,
        skipped: Sequence[Path] = (),
        early_end: str | None = None,
        verbatim: bool = False,
    ) -> None:
        self.files = list(dict.fromkeys(page.path for page in pages))
        self.fps = fps
        self.skipped = skipped
        self.expected_length = len(pages)
        self.length = None if early_end else len(pages)
        self._location = location
        self._pages = pages
        self._early_end = early_end
        self._end_is_told = False
        self._verbatim = verbatim
        self._unreadable: set[int] = set()
        self._damaged = FrameNotice(location, "is damaged at {}. The last good picture stands in.")
        self._scaled = FrameNotice(location, OTHER_SIZE)

    @cached_property
    def display(self) -> Display:
        size = size_of(self._first_good_image())
        return Display(size, size)

    def __iter__(self) -> Iterator[Frame]:
        return self.forwards(0)

    def first_numbers(self) -> dict[Path, int]:
        """Return the number of each file's first frame."""
        return {page.path: number for number, page in reversed(list(enumerate(self._pages)))}

    def number_at(self, seconds: float) -> int:
        number = math.ceil((seconds - SAME_TIME) * self.fps)
        return min(max(number, 0), len(self._pages))

    def times(self) -> Sequence[float]:
        if self._early_end and not self._end_is_told:  # Whoever asks may never read up to the end.
            _log.warning("%s", self._early_end)
        return [number / self.fps for number in range(len(self._pages))]

    def forwards(self, first: int) -> Iterator[Frame]:
        yield from self._frames(range(first, len(self._pages)))
        if self._early_end:
            self._end_is_told = True
            raise InputError(self._early_end)

    def backwards(self, first: int, last: int) -> Iterator[Frame]:
        if last >= len(self._pages):
            raise InputError(self._early_end or f"The source has no frame {last}: the last is {len(self._pages) - 1}.")
        return self._frames(range(last, first - 1, -1))

    def _frames(self, numbers: Iterable[int]) -> Iterator[Frame]:
        with self._damaged.given_afterwards(), self._scaled.given_afterwards():
            for number in numbers:
                image = read_page(self._pages[number]) if self._verbatim else self._mended(number)
                yield Frame(number, number / self.fps, image)

    def _mended(self, number: int) -> Image:
        display = self.display
        image = self._latest_good_image(number)
        path = self._pages[number].path
        name = "" if path == self._location else path.name
        if number in self._unreadable:
            self._damaged.add(number, name)
        elif size_of(image) != display.stored_size:
            self._scaled.add(number, name)
        return display.shown_image(image)

    def _latest_good_image(self, last: int) -> Image:
        for number in range(last, -1, -1):
            if number not in self._unreadable:
                with suppress(DamagedImage):
                    return read_page(self._pages[number])
                self._unreadable.add(number)
        return self._first_good_image()

    def _first_good_image(self) -> Image:
        for page in self._pages[:-1]:
            with suppress(DamagedImage):
                return read_page(page)
        return read_page(self._pages[-1])


def open_folder(folder: Path, fps: float) -> ImageSequence:
    """A TIFF among the files gives all its pages, as when a camera splits a long recording."""
    files, skipped = list_frames(folder)
    pages = []
    for path in files:
        if is_tiff(path):
            its_pages, early_end = _pages_of(path)
            if early_end and len(its_pages) > 1:
                _log.warning("%s", early_end)
            pages += its_pages
        else:
            pages.append(Page(path))
    return ImageSequence(folder, pages, fps, skipped)


def open_tiff(path: Path, fps: float) -> ImageSequence:
    """Each page is a frame."""
    pages, early_end = _pages_of(path)
    return ImageSequence(path, pages, fps, early_end=early_end)


def _pages_of(path: Path) -> tuple[list[Page], str | None]:
    """A TIFF's pages, and why they end early if they do."""
    directory = read_directory(path)
    pages = [Page(path, place, offset) for place, offset in directory.offsets.items()]
    return pages, None if directory.is_whole else f"{path} is cut short: it breaks off after {len(pages)} pages."
