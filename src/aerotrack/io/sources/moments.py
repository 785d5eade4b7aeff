"""Places in a video, as users give them."""

import re
from numbers import Integral
from typing import NamedTuple

from aerotrack.core.errors import InputError
from aerotrack.core.frames import Frame
from aerotrack.io.sources.source import SAME_TIME, Recording

When = int | str
"""A frame's number, or a time such as "12.5s" or "1:02.5"."""


class Moment(NamedTuple):
    value: float
    is_time: bool

    def number_in(self, recording: Recording) -> int:
        return recording.number_at(self.value) if self.is_time else int(self.value)

    def is_after(self, frame: Frame) -> bool:
        return self.value > frame.time + SAME_TIME if self.is_time else self.value > frame.number

    def is_before(self, frame: Frame) -> bool:
        return self.value < frame.time - SAME_TIME if self.is_time else self.value < frame.number

    def __str__(self) -> str:
        return f"{self.value:g} s" if self.is_time else f"frame {self.value:.0f}"


def parse_moment(when: When) -> Moment:
    text = str(when).strip().lower() if isinstance(when, Integral | str) else ""
    if re.fullmatch(r"\d{1,12}", text):
        return Moment(int(text), is_time=False)
    if match := re.fullmatch(r"(?:(?:(\d{1,4}):)?(\d{1,6}):)?(\d{1,9}(?:\.\d*)?|\.\d+) ?s?", text):
        hours, minutes, seconds = map(float, match.groups("0"))
        return Moment(3600 * hours + 60 * minutes + seconds, is_time=True)
    raise InputError(f"{when!r} is neither a frame's number, such as 250, nor a time, such as '12.5s' or '1:02.5'.")
