"""A live source's frames for as long as the studio runs, and what is wrong when none comes."""

import time
from collections.abc import Callable, Iterator

from aerotrack.core.frames import Frame
from aerotrack.io.sources.display import resized
from aerotrack.io.sources.live import LiveSource
from aerotrack.studio.faults import reported

# After this long without a frame, in seconds, the last one no longer passes for live.
_QUIET_SECONDS = 2
# The pause before a source that failed is opened again.
_REOPENING_SECONDS = 1


class Stream:
    """It waits for the first frame as it is made.

    A source connects again by itself, but it ends on an error, as when a stream comes back with only its sound.
    `reopen` then gives another in its place.
    """

    def __init__(self, source: LiveSource, reopen: Callable[[], LiveSource] | None) -> None:
        self._reopen = reopen
        self._frames = iter(source)
        self.first = next(self._frames)
        self._last = self.first
        self._clock_offset = 0.0
        self._waiting_since: float | None = None
        self._failure = ""

    @property
    def fault(self) -> str:
        """Why no frame comes. Empty while they do."""
        if self._failure:
            return self._failure
        since = self._waiting_since
        if since is not None and time.monotonic() - since > _QUIET_SECONDS:
            return "The stream has stopped, and this is its last frame. The studio goes on when it returns."
        return ""

    def __iter__(self) -> Iterator[Frame]:
        while True:
            try:
                yield from self._read()
            except Exception as error:
                outlook = "The studio keeps trying." if self._reopen else "Start the studio again to go on."
                self._failure = f"The stream has stopped. {reported(error)} {outlook}"
            else:
                self._failure = "The stream has ended."
                return
            if self._reopen is None:
                return
            time.sleep(_REOPENING_SECONDS)
            self._frames = self._reopened(self._reopen)

    def _read(self) -> Iterator[Frame]:
        self._waiting_since = time.monotonic()
        for frame in self._frames:
            self._waiting_since = None  # Time that the trackers take is not the stream's silence.
            self._failure = ""
            self._last = self._following_on(frame)
            yield self._last
            self._waiting_since = time.monotonic()

    @staticmethod
    def _reopened(reopen: Callable[[], LiveSource]) -> Iterator[Frame]:
        """A generator, so that a failure to open comes where one to read does."""
        yield from reopen()

    def _following_on(self, frame: Frame) -> Frame:
        """A new source counts from 0 again, and may have another size. Tracks need one count, clock and size."""
        last = self._last
        if frame.time + self._clock_offset < last.time and frame.received and last.received:
            self._clock_offset = last.time + (frame.received - last.received) - frame.time
        image = resized(frame.image, last.size)
        return frame._replace(
            number=max(frame.number, last.number + 1), time=frame.time + self._clock_offset, image=image
        )
