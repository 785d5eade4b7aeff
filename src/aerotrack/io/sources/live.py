"""A live source: always the newest frame, and a new connection when the old one breaks."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from aerotrack.core.arrays import Image
from aerotrack.core.errors import InputError
from aerotrack.core.frames import Frame
from aerotrack.io.sources.display import Size, resized, size_of
from aerotrack.io.sources.feeds import Arrival, FeedBroken
from aerotrack.io.sources.source import DEFAULT_FPS

# The pause before connecting again.
_RETRY_SECONDS = 0.25
# How often a wait for a frame checks whether it is time to give up.
_POLL_SECONDS = 0.2
# The longest wait for the reading thread to end. It may be held up in FFmpeg until the time-out.
_JOIN_SECONDS = 1
# A sender's clock that steps further than this from ours has been reset.
_CLOCK_SLIP_SECONDS = 1.0

_log = logging.getLogger("aerotrack")


class _Newest(NamedTuple):
    """The last arrival, with its place in the source."""

    number: int
    time: float
    """Seconds since the first frame."""
    received: float
    """`time.monotonic()` when it arrived."""
    arrival: Arrival


class LiveSource:
    """A `Source` whose thread reads all the time, so that frames never queue behind a slow tracker.

    `connect` starts a feed, and is called again whenever that breaks. After `give_up` seconds without a frame, reading
    fails. `name` goes into messages, so it must hold no secret. The source can be read only once. Every frame
    has the size of the first, whatever a later connection sends.
    """

    fps = DEFAULT_FPS
    length = None
    expected_length = None

    def __init__(
        self, name: str, connect: Callable[[], Iterator[Arrival]], give_up: float, files: Sequence[Path] = ()
    ) -> None:
        self.name = name
        self.files = files
        self._connect = connect
        self._give_up = give_up
        self._first_size: Size | None = None
        self._latest_size: Size | None = None
        self._stop = threading.Event()
        # The reading thread sets the three values below under this condition, and notifies it.
        self._changed = threading.Condition()
        self._newest: _Newest | None = None
        self._ended = False
        self._error: Exception | None = None

    @property
    def received(self) -> int:
        """The number of frames so far, dropped ones included."""
        return self._newest.number + 1 if self._newest else 0

    def __iter__(self) -> Iterator[Frame]:
        reader = threading.Thread(target=self._read, daemon=True)
        reader.start()
        try:
            next_number = 0
            quiet_since = time.monotonic()
            while newest := self._wait_for(next_number, quiet_since):
                next_number = newest.number + 1
                quiet_since = newest.received
                yield Frame(newest.number, newest.time, self._fitted(newest.arrival.image()), newest.received)
        finally:
            self._stop.set()
            reader.join(_JOIN_SECONDS)

    def _fitted(self, image: Image) -> Image:
        size = size_of(image)
        self._first_size = self._first_size or size
        if size not in (self._first_size, self._latest_size):
            _log.warning("%s now sends %dx%d. Its frames are scaled to %dx%d.", self.name, *size, *self._first_size)
        self._latest_size = size
        return resized(image, self._first_size)

    def _wait_for(self, number: int, quiet_since: float) -> _Newest | None:
        """Wait for this frame or a later one. Return None if the feed ends first, or raise what ended it."""
        with self._changed:
            while self.received <= number and not self._ended:
                if time.monotonic() - quiet_since > self._give_up:
                    raise InputError(f"{self.name} gave no frame for {self._give_up:g} s. See --give-up.")
                self._changed.wait(_POLL_SECONDS)
            if self.received > number:
                return self._newest
        if self._error is not None:
            raise self._error
        return None

    def _read(self) -> None:
        """Run the reading thread: one connection after another, until the feed ends, fails or is stopped."""
        failure = None
        try:
            while not self._stop.is_set():
                should_reconnect = self._read_one_connection()
                if not should_reconnect:
                    break
                self._stop.wait(_RETRY_SECONDS)
        except Exception as error:
            failure = error
        with self._changed:
            self._ended = True
            self._error = failure
            self._changed.notify()

    def _read_one_connection(self) -> bool:
        """Publish a feed's arrivals while it lasts. Return whether it broke, and so should be connected again."""
        worked_before = self.received > 0
        has_delivered = False
        try:
            for arrival in self._connect():
                if self._stop.is_set():
                    break
                if worked_before and not has_delivered:
                    _log.warning("%s is back.", self.name)
                self._publish(arrival, same_connection=has_delivered)
                has_delivered = True
        except FeedBroken as fault:
            # A refusal at the very start is an error. Silence may only mean that the sender has not begun.
            if self.received == 0 and not fault.quiet:
                raise InputError(f"Cannot open {self.name}: {fault}.") from None
            if has_delivered and not self._stop.is_set():
                _log.warning("%s: %s. Reconnecting.", self.name, fault)
            return True
        return False

    def _publish(self, arrival: Arrival, same_connection: bool) -> None:
        """Make this the newest frame. The one before it is dropped, unless it was taken."""
        now = time.monotonic()
        previous = self._newest
        seconds = 0.0
        if previous:
            seconds = previous.time + _seconds_between(previous, arrival, now, same_connection)
        with self._changed:
            self._newest = _Newest(self.received, seconds, now, arrival)
            self._changed.notify()


def _seconds_between(previous: _Newest, arrival: Arrival, now: float, same_connection: bool) -> float:
    """Measure by the sender's clock, which the network does not disturb, or by ours where that cannot be trusted."""
    by_our_clock = now - previous.received
    if not same_connection or arrival.stamp is None or previous.arrival.stamp is None:
        return by_our_clock
    by_their_clock = arrival.stamp - previous.arrival.stamp
    if by_their_clock > 0 and abs(by_their_clock - by_our_clock) < _CLOCK_SLIP_SECONDS:
        return by_their_clock
    return by_our_clock
