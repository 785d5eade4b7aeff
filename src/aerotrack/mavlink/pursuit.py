"""The tracking side of the camera: one target at a time, started and stopped from another thread."""

import logging
import threading
import time
from collections.abc import Iterable
from typing import NamedTuple

from aerotrack.core.arrays import Pair
from aerotrack.core.boxes import Box
from aerotrack.core.errors import AerotrackError
from aerotrack.core.frames import Frame
from aerotrack.core.marks import Mark
from aerotrack.core.results import State
from aerotrack.core.steps import Target
from aerotrack.imaging.picture import Picture
from aerotrack.mot.marked import MarkedTargets, NewTracker
from aerotrack.pipeline.loop import run

# A box that is older than this is from a source that has gone quiet, and must not steer anything.
_STALE_SECONDS = 1.0


class Order(NamedTuple):
    """What to follow, as shares of the frame's width and height."""

    corner: Pair
    far_corner: Pair | None = None
    """Without it, `corner` is a point on the object."""

    def mark(self, frame: Frame) -> Mark:
        """The same in this frame's pixels."""
        width, height = frame.size
        x = self.corner[0] * width
        y = self.corner[1] * height
        if self.far_corner is None:
            return Mark(frame.number, 1, point=(x, y))
        return Mark(frame.number, 1, Box(x, y, self.far_corner[0] * width - x, self.far_corner[1] * height - y))


class Sight(NamedTuple):
    """Where the target of an order was last looked for."""

    order: Order
    box: Box | None
    """In pixels. None while the target is lost."""
    time: float
    """By `time.monotonic()`."""


class Pursuit(threading.Thread):
    """A thread, and the `MultiTracker` that it runs. It shares only whole, immutable values with the other thread."""

    def __init__(self, frames: Iterable[Frame], new_tracker: NewTracker) -> None:
        super().__init__(daemon=True)
        self._frames = frames
        self._new_tracker = new_tracker
        self._followed_order: Order | None = None
        self._tracker: MarkedTargets | None = None
        self._sight: Sight | None = None
        self.order: Order | None = None
        """Set it to follow another target, or none."""
        self.frame_size = 0, 0
        self.failure: Exception | None = None
        self.stopping = threading.Event()

    def sight(self) -> Sight | None:
        """For the present order. None until a frame has been tracked for it."""
        sight = self._sight
        if sight is None or sight.order is not self.order:
            return None
        if time.monotonic() - sight.time > _STALE_SECONDS:
            return sight._replace(box=None)
        return sight

    def run(self) -> None:
        try:
            for _ in run(self._frames, self):
                if self.stopping.is_set():
                    break
        except Exception as error:
            self.failure = error

    def update(self, frame: Frame, picture: Picture) -> list[Target]:
        """Follow the present order, and note the sight."""
        self.frame_size = frame.size
        order = self.order
        if order is None:
            return []
        if order is not self._followed_order:
            self._followed_order = order
            self._tracker = MarkedTargets(self._new_tracker, [order.mark(frame)])
        try:
            targets = self._tracker.update(frame, picture) if self._tracker else []
        except AerotrackError as error:  # The camera stays up, for the next order.
            logging.getLogger("aerotrack").warning("%s", error)
            self._tracker = None
            targets = []
        found = [target.result.box for target in targets if target.result.state != State.LOST]
        self._sight = Sight(order, found[0] if found else None, time.monotonic())
        return targets
