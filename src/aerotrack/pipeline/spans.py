"""The part of a source that a run covers."""

from collections.abc import Iterable, Iterator
from itertools import dropwhile, islice

from aerotrack.core.errors import InputError
from aerotrack.core.frames import Frame
from aerotrack.core.threads import ahead
from aerotrack.io.sources.live import LiveSource
from aerotrack.io.sources.moments import Moment
from aerotrack.io.sources.source import Recording


class Span:
    """From a start to an end, both included. Without an end, it goes on as long as the source."""

    def __init__(self, source: Recording | LiveSource, start: Moment, end: Moment | None, deblur: bool = False) -> None:
        self._source = source
        self._start = start
        self._end = end
        self._deblur = deblur
        self.reached_its_end = False
        """False while frames remain, and where the source ended first."""

    def frames(self) -> Iterable[Frame]:
        """A file is decoded on another thread. A live source is not read ahead, for it must give its newest frame."""
        if isinstance(self._source, LiveSource):
            return prepared(self._until_the_end(dropwhile(self._start.is_after, self._source)), self._deblur)
        frames = self._source.forwards(self._start.number_in(self._source))
        return ahead(prepared(self._until_the_end(frames), self._deblur))

    def _until_the_end(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        end = self._end
        for frame in frames:
            if end and end.is_before(frame):
                break
            yield frame
            if end and not end.is_time and frame.number >= end.value:  # A live source need not give more.
                break
        else:
            return
        self.reached_its_end = True


def frames_between(source: Recording, begin: int, end: int, deblur: bool) -> Iterable[Frame]:
    """From one frame to another, both included. They come backwards if the second is the earlier."""
    frames = source.backwards(end, begin) if end < begin else islice(source.forwards(begin), end - begin + 1)
    return ahead(prepared(frames, deblur))


def prepared(frames: Iterable[Frame], deblur: bool) -> Iterable[Frame]:
    """The frames as trackers are to see them."""
    if not deblur:
        return frames
    from aerotrack.pipeline.deblurring import deblurred

    return deblurred(frames)


def no_frames(start: Moment, end: Moment | None) -> InputError:
    """The error for a span that turned out to be empty."""
    return InputError(f"There is no frame from {start} to {end or 'the end'}.")
