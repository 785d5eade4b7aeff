"""The tracking side of the camera: one target at a time, started and stopped from another thread."""

import logging
import threading
import time
from collections.abc import Iterable
from typing import NamedTuple

from aerotrack.core.arrays import Pair
from aerotrack.core.boxes import Box
from aerotrack.core.errors import InputError
from aerotrack.core.frames import Frame
from aerotrack.core.marks import Mark
from aerotrack.core.results import State
from aerotrack.mot.marked import MarkedTargets, NewTracker

_STALE_SECONDS = 1.0


class Order(NamedTuple):
    """What to follow, as shares of the frame's width and height."""

    corner: Pair
    far_corner: Pair | None = None
    """Without it, `corner` is a point on the object."""

    def mark(self, frame: Frame) -> Mark:
        height, width = frame.image.shape[:2]
        x, y = self.corner[0] * width, self.corner[1] * height
        if self.far_corner is None:
            return Mark(frame.number, 1, point=(x, y))
        return Mark(frame.number, 1, Box(x, y, self.far_corner[0] * width - x, self.far_corner[1] * height - y))


class Sight(NamedTuple):
    order: Order
    box: Box | None
    """In pixels. None while the target is lost."""
    time: float


class Pursuit(threading.Thread):
    """The two threads share only whole, immutable values."""

    def __init__(self, frames: Iterable[Frame], new_tracker: NewTracker) -> None:
        super().__init__(daemon=True)
        self._frames, self._new_tracker = frames, new_tracker
        self._sight: Sight | None = None
        self.order: Order | None = None
        self.frame_size = 0, 0
        self.failure: Exception | None = None
        self.stopping = threading.Event()

    def sight(self) -> Sight | None:
        """For the present order. A box from a source that has gone quiet counts as lost."""
        sight = self._sight
        if sight is None or sight.order is not self.order:
            return None
        return sight._replace(box=None) if time.monotonic() - sight.time > _STALE_SECONDS else sight

    def run(self) -> None:
        current, group = None, None
        try:
            for frame in self._frames:
                if self.stopping.is_set():
                    break
                self.frame_size, order, marks = (frame.image.shape[1], frame.image.shape[0]), self.order, []
                if order is not current:
                    current, group, marks = (
                        order,
                        order and MarkedTargets(self._new_tracker),
                        [order.mark(frame)] if order else [],
                    )
                if order:
                    box = None
                    try:
                        if group and (result := group.step(frame, marks).result).state != State.LOST:
                            box = result.box
                    except InputError as error:  # The camera stays up, for the next order.
                        logging.getLogger("aerotrack").warning("%s", error)
                        group = None
                    self._sight = Sight(order, box, time.monotonic())
        except Exception as error:
            self.failure = error
