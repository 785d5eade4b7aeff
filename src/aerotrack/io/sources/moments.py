"""Places in a video, as users give them."""

import re
from numbers import Integral
from typing import NamedTuple

from aerotrack.core.errors import InputError
from aerotrack.core.frames import Frame
from aerotrack.io.sources.source import SAME_TIME, Recording

When = int | str
"""A frame's number, or a time such as "12.5s" or "1:02.5"."""

# The digits are limited so that no number is too long to convert.
_FRAME_NUMBER = re.compile(r"\d{1,12}")
_TIME = re.compile(
    r"""
    (?:
        (?: (?P<hours> \d{1,4} ) : )?
        (?P<minutes> \d{1,6} ) :
    )?
    (?P<seconds> \d{1,9} (?: \.\d* )? | \.\d+ )
    [ ]? s?
    """,
    re.VERBOSE,
)


class Moment(NamedTuple):
    """A place in a source, by frame number or by time."""

    value: float
    """Seconds since the first frame if `is_time`, and otherwise a frame's number."""
    is_time: bool

    def number_in(self, recording: Recording) -> int:
        """Return the number of the first frame at or after this moment."""
        if self.is_time:
            return recording.number_at(self.value)
        return int(self.value)

    def is_after(self, frame: Frame) -> bool:
        if self.is_time:
            return self.value > frame.time + SAME_TIME
        return self.value > frame.number

    def is_before(self, frame: Frame) -> bool:
        if self.is_time:
            return self.value < frame.time - SAME_TIME
        return self.value < frame.number

    def __str__(self) -> str:
        if self.is_time:
            return f"{self.value:g} s"
        return f"frame {self.value:.0f}"


def parse_moment(when: When) -> Moment:
    """Read a whole number as a frame's, and one with a point, a colon or an "s" as a time."""
    text = str(when).strip().lower() if isinstance(when, Integral | str) else ""
    if _FRAME_NUMBER.fullmatch(text):
        return Moment(int(text), is_time=False)
    if match := _TIME.fullmatch(text):
        hours, minutes, seconds = map(float, match.groups(default="0"))
        return Moment(3600 * hours + 60 * minutes + seconds, is_time=True)
    raise InputError(f"{when!r} is neither a frame's number, such as 250, nor a time, such as '12.5s' or '1:02.5'.")
