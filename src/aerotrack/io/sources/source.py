"""What every source of frames offers."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol

from aerotrack.core.errors import InputError
from aerotrack.core.frames import Frame
from aerotrack.io.sources.display import Display

# Frames a second, for a source that states no rate.
DEFAULT_FPS = 30.0
# Seconds within which two times are the same. Times are written to four decimals, and must find their frame again.
SAME_TIME = 1e-4
# Pixels in a frame. A small file can state a size that would take all the memory.
_MOST_PIXELS = 8192 * 8192


def check_pixels(count: float, name: object) -> None:
    """Refuse a frame of too many pixels. The message calls its source by this name."""
    if count > _MOST_PIXELS:
        raise InputError(f"{name} is over the limit of {_MOST_PIXELS:,} pixels a frame.")


class Source(Protocol):
    """Anything that yields frames in order: a video, a folder of images, a stream, a camera or a generated scene.

    Attributes
    ----------
    fps : float
        The nominal rate, in frames a second. Real rates vary, so measure time by each frame's own `time`.
    length : int or None
        The true number of frames, or None if the source is live or ends early. Counting may read the whole source.
    files : sequence of Path
        The files that are read, so that no output overwrites one.
    """

    @property
    def fps(self) -> float:
        """The nominal rate, in frames a second."""

    @property
    def length(self) -> int | None:
        """The true number of frames, or None if the source is live or ends early."""

    @property
    def files(self) -> Sequence[Path]:
        """The files that are read."""

    def __iter__(self) -> Iterator[Frame]:
        """Read the frames in order.

        Yields
        ------
        Frame
            Numbers count from 0, and a live source leaves gaps where it drops frames. Times are in seconds since the
            first frame. An image is (height, width, 3) in BGR order or (height, width) in grey, of uint8 or uint16.
            All have the size of the first.

        Raises
        ------
        InputError
            If the source ends early, or cannot be read on. The frames before that have been yielded.
        """


class Recording(Source, Protocol):
    """A source that can be read again, from any frame and in either direction.

    A frame has the same number and time however it is reached, and the same pixels unless damage has touched it.
    Numbers have no holes, and times always rise. What is left of a damaged frame, or the last good picture, stands in
    for it, and a warning names it. Several iterators may be open at once.
    """

    @property
    def expected_length(self) -> int | None:
        """The number of frames that a header states. It costs nothing but may be wrong, so it is for progress."""

    @property
    def display(self) -> Display:
        """How the frames that are yielded differ from those that are stored."""

    @property
    def skipped(self) -> Sequence[Path]:
        """The images of a folder that are not among its frames."""

    def number_at(self, seconds: float) -> int:
        """Find the first frame at or after a time.

        Parameters
        ----------
        seconds : float
            Since the first frame. A frame that is up to `SAME_TIME` earlier counts as being at this time.

        Returns
        -------
        int
            The frame's number, or one past the last if there is no such frame.
        """

    def times(self) -> Sequence[float]:
        """List the time of every frame. This may read the whole source.

        Returns
        -------
        sequence of float
            Seconds since the first frame, by frame number. Its length is the true number of frames.
        """

    def forwards(self, first: int) -> Iterator[Frame]:
        """Read from a frame to the end.

        Parameters
        ----------
        first : int
            The number of the frame to start with. Nothing is yielded if it is past the end.

        Yields
        ------
        Frame
            Every frame from `first` on.

        Raises
        ------
        InputError
            If the source ends early, or cannot be read on.
        """

    def backwards(self, first: int, last: int) -> Iterator[Frame]:
        """Read a range of frames in reverse, in bounded memory.

        Parameters
        ----------
        first, last : int
            The lowest and the highest frame number. Both are included.

        Yields
        ------
        Frame
            Every frame from `last` down to `first`.

        Raises
        ------
        InputError
            If there is no frame `last`, or the source cannot be read.
        """
