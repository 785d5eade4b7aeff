"""What every source of frames offers."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol

from aerotrack.core.errors import InputError
from aerotrack.core.frames import Frame

DEFAULT_FPS = 30.0
SAME_TIME = 1e-4  # Times are written to four decimals, and must find their frame again.
_MOST_PIXELS = 8192 * 8192


def check_pixels(count: float, name: object) -> None:
    if count > _MOST_PIXELS:
        raise InputError(f"{name} is over the limit of {_MOST_PIXELS:,} pixels a frame.")


class Source(Protocol):
    @property
    def fps(self) -> float: ...

    @property
    def length(self) -> int | None:
        """The number of frames, where the source states it."""

    @property
    def files(self) -> Sequence[Path]:
        """The files that are read."""

    def __iter__(self) -> Iterator[Frame]: ...


class Recording(Source, Protocol):
    """A source that can be read from any frame."""

    def number_at(self, seconds: float) -> int:
        """Of the first frame at or after this time. One past the last, if there is none."""

    def times(self) -> Sequence[float]:
        """Of every frame."""

    def forwards(self, first: int) -> Iterator[Frame]: ...

    def backwards(self, first: int, last: int) -> Iterator[Frame]:
        """From `last` down to `first`, in bounded memory."""
