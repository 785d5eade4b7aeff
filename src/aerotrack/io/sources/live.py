"""A live source: always the newest frame, and a new connection when the old one breaks."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from aerotrack.core.errors import InputError
from aerotrack.core.frames import Frame
from aerotrack.io.sources.feeds import Arrival, Broken
from aerotrack.io.sources.source import DEFAULT_FPS

_RETRY_SECONDS = 0.25
_CLOCK_SLIP_SECONDS = 1.0  # A sender's clock that steps further than this from ours has been reset.

_log = logging.getLogger("aerotrack")


class _Newest(NamedTuple):
    number: int
    time: float
    received: float
    arrival: Arrival


class LiveSource:
    """A thread reads all the time, so that frames never queue behind a slow tracker."""

    fps, length = DEFAULT_FPS, None

    def __init__(
        self, name: str, connect: Callable[[], Iterator[Arrival]], give_up: float, files: Sequence[Path] = ()
    ) -> None:
        self.name, self.files, self._connect, self._give_up = name, files, connect, give_up
        self._change, self._stop = threading.Condition(), threading.Event()
        self._newest: _Newest | None = None
        self._ending: BaseException | None = None

    @property
    def received(self) -> int:
        """The number of frames so far, dropped ones included."""
        return self._newest.number + 1 if self._newest else 0

    def __iter__(self) -> Iterator[Frame]:
        reader = threading.Thread(target=self._read, daemon=True)
        reader.start()
        try:
            taken, since = 0, time.monotonic()
            while newest := self._wait_for_newer(taken, since):
                taken, since = newest.number + 1, newest.received
                yield Frame(newest.number, newest.time, newest.arrival.image(), newest.received)
        finally:
            self._stop.set()
            reader.join(1)

    def _wait_for_newer(self, taken: int, since: float) -> _Newest | None:
        with self._change:
            while self.received <= taken and self._ending is None:
                if time.monotonic() - since > self._give_up:
                    raise InputError(f"{self.name} gave no frame for {self._give_up:g} s. See --give-up.")
                self._change.wait(0.2)
            if self.received > taken:
                return self._newest
        if isinstance(self._ending, StopIteration):
            return None
        raise self._ending  # type: ignore[misc]

    def _read(self) -> None:
        ending: BaseException = StopIteration()
        try:
            while not self._stop.is_set() and self._read_until_broken():
                self._stop.wait(_RETRY_SECONDS)
        except Exception as error:
            ending = error
        with self._change:
            self._ending = ending
            self._change.notify()

    def _read_until_broken(self) -> bool:
        before = self.received
        try:
            for arrival in self._connect():
                if self._stop.is_set():
                    break
                if self.received == before > 0:
                    _log.warning("%s is back.", self.name)
                self._publish(arrival, continues=self.received > before)
        except Broken as fault:
            if not self.received and not fault.quiet:
                raise InputError(f"Cannot open {self.name}: {fault}.") from None
            if self.received > before and not self._stop.is_set():
                _log.warning("%s: %s. Reconnecting.", self.name, fault)
            return True
        return False

    def _publish(self, arrival: Arrival, continues: bool) -> None:
        now, last, seconds = time.monotonic(), self._newest, 0.0
        if last:
            step = now - last.received
            if continues and arrival.stamp is not None and last.arrival.stamp is not None:
                stated = arrival.stamp - last.arrival.stamp
                step = stated if stated > 0 and abs(stated - step) < _CLOCK_SLIP_SECONDS else step
            seconds = last.time + step
        with self._change:
            self._newest = _Newest(self.received, seconds, now, arrival)
            self._change.notify()
