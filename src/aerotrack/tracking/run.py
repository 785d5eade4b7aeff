"""The loop over a source's frames."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from aerotrack.arrays import Image
from aerotrack.errors import InputError
from aerotrack.media.opening import open_source
from aerotrack.media.source import Frame
from aerotrack.outputs import PathLike
from aerotrack.results import Result
from aerotrack.trackers.registry import DEFAULT, create

if TYPE_CHECKING:
    from aerotrack.trackers.base import Tracker


class Step(NamedTuple):
    """One frame and the target in it."""

    frame: int
    time: float
    image: Image
    result: Result


def follow(frames: Iterable[Frame], box: Iterable[float], tracker: "Tracker") -> Iterator[Step]:
    last: Frame | None = None
    for frame in frames:
        try:
            result = (
                tracker.update(frame.image, max(frame.time - last.time, 0)) if last else tracker.init(frame.image, box)
            )
        except InputError as error:
            raise InputError(f"Frame {frame.number}: {error}") from None
        last = frame
        yield Step(*frame, result)


def track(source: PathLike, box: Iterable[float], tracker: str = DEFAULT, **settings: Any) -> Iterator[Step]:
    """Follow the target at `box` through a video or a folder of frames, the first frame included."""
    return follow(open_source(source), box, create(tracker, **settings))
