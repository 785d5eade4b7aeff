"""What to follow, and over which frames: checked before any kernel is loaded."""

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


@dataclass(frozen=True)
class Plan:
    source: Recording | LiveSource
    marks: list[Mark]
    start: Moment
    end: Moment | None = None
    both_ways: bool = False
    deblur: bool = False
    independent: bool = False

    @property
    def length(self) -> int | None:
        """The number of steps, where it is known beforehand."""
        if self.source.length is None or self.start.is_time or (self.end and self.end.is_time):
            return None
        return int(min(self.source.length, self.end.value + 1 if self.end else self.source.length) - self.start.value)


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
) -> Plan:
    first, last, marked = (None if when is None else parse_moment(when) for when in (start, end, at))
    if targets is not None and (box is not None or point is not None or label or marked):
        raise InputError(
            "A file of targets holds its own boxes, frames and labels. Leave out the other options for them."
        )
    if isinstance(source, LiveSource):
        if both_ways or marked:
            raise InputError("--both-ways and --at need a file. On a live source, the box is for the first frame.")
        frame = 0
    else:
        first = first and Moment(first.number_in(source), is_time=False)
        frame = (marked or first or Moment(0, is_time=False)).number_in(source)
    if targets is None:
        marks = checked_marks(first_marks(frame, box, point, label))
    else:
        marks = checked_marks(read_marks(Path(targets)) if isinstance(targets, str | Path) else targets)  # type: ignore[arg-type]
    if both_ways:  # Without --at, --start is where the box is.
        first = first if first and (marked or targets is not None) else Moment(0, is_time=False)
    elif not isinstance(source, LiveSource):
        first = Moment(max(first.value if first else 0, marks[0].frame), is_time=False)
    return Plan(source, marks, first or Moment(0, is_time=False), last, both_ways, deblur, independent)
