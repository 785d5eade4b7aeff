"""What to follow, and over which frames: checked before any kernel is loaded."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aerotrack.core.errors import InputError
from aerotrack.core.marks import Mark, checked_marks, first_marks
from aerotrack.io.mark_files import read_marks
from aerotrack.io.outputs import PathLike
from aerotrack.io.sources.live import LiveSource
from aerotrack.io.sources.moments import Moment, When, parse_moment
from aerotrack.io.sources.source import Recording

_HINDSIGHT_PASSES = 3  # There, back, and once more for the output.


@dataclass(frozen=True)
class Plan:
    """One run of `track`."""

    source: Recording | LiveSource
    marks: list[Mark]
    """In the order of frames."""
    start: Moment
    """Of the output. For a recording, it is a frame's number."""
    end: Moment | None = None
    both_ways: bool = False
    deblur: bool = False
    independent: bool = False
    hindsight: bool = False

    @property
    def recording(self) -> Recording:
        """The source, for the work that `plan` allows on files only."""
        assert not isinstance(self.source, LiveSource)
        return self.source

    @property
    def work(self) -> int | None:
        """The number of frames, over all passes, that a progress bar can expect, where that is known beforehand."""
        expected = self.source.expected_length
        if expected is None or self.start.is_time or (self.end and self.end.is_time):
            return None
        stop = min(expected, self.end.value + 1) if self.end else expected
        passes = _HINDSIGHT_PASSES if self.hindsight else 1
        return passes * int(stop - self.start.value)


def plan(
    source: Recording | LiveSource,
    box: Any = None,
    point: Any = None,
    label: str | Sequence[str] = "",
    targets: PathLike | Iterable[Mark] | None = None,
    start: When | None = None,
    end: When | None = None,
    at: When | None = None,
    both_ways: bool = False,
    deblur: bool = False,
    independent: bool = False,
    hindsight: bool = False,
) -> Plan:
    """Turn the options of `aerotrack.track` into marks and a span, or refuse them."""
    first = parse_moment(0 if start is None else start)
    last = None if end is None else parse_moment(end)
    if targets is not None and (box is not None or point is not None or label or at is not None):
        raise InputError(
            "A file of targets holds its own boxes, frames and labels. Leave out the other options for them."
        )
    if isinstance(source, LiveSource):
        if both_ways or at is not None:
            raise InputError("--both-ways and --at need a file. On a live source, the box is for the first frame.")
        if hindsight:
            raise InputError("--hindsight needs a file, because it goes over the frames again.")
        marks = first_marks(0, box, point, label) if targets is None else _given_marks(targets, None)
        return Plan(source, checked_marks(marks), first, last, both_ways, deblur, independent)

    first_frame = first.number_in(source)
    if targets is None:
        marked_frame = first_frame if at is None else parse_moment(at).number_in(source)
        marks = checked_marks(first_marks(marked_frame, box, point, label))
    else:
        marks = checked_marks(_given_marks(targets, source))
    if not both_ways:
        first_frame = max(first_frame, marks[0].frame)
    elif targets is None and at is None:  # Then --start only said where the box is.
        first_frame = 0
    return Plan(source, marks, Moment(first_frame, is_time=False), last, both_ways, deblur, independent, hindsight)


def _given_marks(targets: PathLike | Iterable[Mark], source: Recording | None) -> Iterable[Mark]:
    return read_marks(Path(targets), source) if isinstance(targets, str | os.PathLike) else targets
