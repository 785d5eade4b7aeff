"""What every source of frames offers."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from aerotrack.arrays import Image

DEFAULT_FPS = 30.0


class Frame(NamedTuple):
    number: int
    """From 0."""
    time: float
    """Seconds since the first frame."""
    image: Image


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
