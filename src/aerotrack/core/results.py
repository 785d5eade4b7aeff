"""What a tracker says about one frame."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aerotrack.core.arrays import Floats
from aerotrack.core.boxes import Box


class State(StrEnum):
    """How far to trust a box. Each member equals its string."""

    TRACKING = "tracking"
    UNCERTAIN = "uncertain"
    LOST = "lost"

    def __repr__(self) -> str:
        return repr(self.value)


STATES = tuple(State)
"""For keeping a state as a number: its place here."""


def state_for(confidence: float) -> State:
    """For a tracker that has nothing more than its confidence to go by."""
    return State.LOST if confidence < 0.25 else State.UNCERTAIN if confidence < 0.6 else State.TRACKING


class Mask(NamedTuple):
    """The target's pixels, in a window of the frame whose top-left pixel is (x, y)."""

    x: int
    y: int
    pixels: NDArray[np.bool_]

    def in_frame(self, shape: tuple[int, ...]) -> NDArray[np.bool_]:
        """As large as the frame, given `frame.shape`."""
        whole = np.zeros(shape[:2], np.bool_)
        whole[self.y : self.y + len(self.pixels), self.x : self.x + self.pixels.shape[1]] = self.pixels
        return whole


class Insight(NamedTuple):
    """Why a tracker chose its box."""

    response: Floats
    """How well each place matched, with the expected one in the middle."""
    signals: Mapping[str, float] = {}


@dataclass(frozen=True, slots=True)
class Result:
    """The target in one frame. When it is lost, `box` is the best guess."""

    box: Box
    confidence: float
    """From 0 to 1."""
    state: State
    diagnostics: Mapping[str, float] = field(default_factory=dict, repr=False)
    """The tracker's inner signals, by name."""
    mask: Mask | None = field(default=None, repr=False, compare=False)
    """From trackers that segment the target."""
    insight: Callable[[], Insight] | None = field(default=None, repr=False, compare=False)
    """Only while the tracker's `explaining` is set, for it holds much memory."""
