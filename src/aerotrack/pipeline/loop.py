"""The one loop: frames in, steps out. Every command that tracks runs on it."""

from collections.abc import Iterable, Iterator

from aerotrack.core.classes import ClassNumbers
from aerotrack.core.errors import AerotrackError
from aerotrack.core.frames import Frame
from aerotrack.core.steps import Step
from aerotrack.imaging.picture import Picture
from aerotrack.mot.base import MultiTracker


def run(frames: Iterable[Frame], tracker: MultiTracker) -> Iterator[Step]:
    """Show each frame to the tracker, and yield what it found. Frames may come forwards or backwards."""
    classes = ClassNumbers()
    previous = None
    for frame in frames:
        elapsed = None
        dropped = 0
        if previous:
            elapsed = abs(frame.time - previous.time) or None
            dropped = max(frame.number - previous.number - 1, 0)
        try:
            targets = tracker.update(frame, Picture(frame.image, elapsed, frame.pose))
        except AerotrackError as error:
            error.args = (f"Frame {frame.number}: {error}",)
            raise
        previous = frame
        yield Step(frame, targets, dropped, classes=classes)
