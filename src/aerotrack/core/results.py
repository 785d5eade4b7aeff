"""What a tracker says about one target in one frame."""

import struct
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple, Self

import numpy as np

from aerotrack.core.arrays import Flags, Floats
from aerotrack.core.boxes import Box

# The confidences that part the states, for a tracker that has nothing else to go by.
_LOST_BELOW = 0.25
_UNCERTAIN_BELOW = 0.6

# A packed mask begins with its x, y, rows and columns.
_MASK_HEADER = struct.Struct("<4i")


class State(StrEnum):
    """How far to trust a box. Each member equals its string.

    Attributes
    ----------
    TRACKING
        The box can be trusted.
    UNCERTAIN
        The box deserves a look.
    LOST
        The target was not found, and the box is only a guess.
    """

    TRACKING = "tracking"
    UNCERTAIN = "uncertain"
    LOST = "lost"

    def __repr__(self) -> str:
        """Show it as its string."""
        return repr(self.value)


STATES = tuple(State)
"""For keeping a state as a number: its place here."""


def state_for(confidence: float) -> State:
    """Return the state, for a tracker that has nothing more than its confidence to go by."""
    if confidence < _LOST_BELOW:
        return State.LOST
    if confidence < _UNCERTAIN_BELOW:
        return State.UNCERTAIN
    return State.TRACKING


class Mask(NamedTuple):
    """The target's pixels, in a window of the frame.

    Attributes
    ----------
    x, y : int
        The window's top-left pixel in the frame.
    pixels : (rows, columns) ndarray of bool
        True on the target.
    """

    x: int
    y: int
    pixels: Flags

    def in_frame(self, shape: tuple[int, ...]) -> Flags:
        """Return the mask as an image of the frame's size.

        Parameters
        ----------
        shape : tuple of int
            The frame's ``shape``.

        Returns
        -------
        (height, width) ndarray of bool
            True on the target.
        """
        rows, columns = self.pixels.shape
        whole = np.zeros(shape[:2], np.bool_)
        whole[self.y : self.y + rows, self.x : self.x + columns] = self.pixels
        return whole

    def packed(self) -> bytes:
        """Return it at one bit a pixel, for keeping."""
        return _MASK_HEADER.pack(self.x, self.y, *self.pixels.shape) + np.packbits(self.pixels).tobytes()

    @classmethod
    def unpacked(cls, data: bytes) -> Self:
        """Read what `packed` returned."""
        x, y, rows, columns = _MASK_HEADER.unpack_from(data)
        bits = np.frombuffer(data, np.uint8, offset=_MASK_HEADER.size)
        return cls(x, y, np.unpackbits(bits, count=rows * columns).reshape(rows, columns).astype(np.bool_))


class Insight(NamedTuple):
    """Why a tracker chose its box.

    Attributes
    ----------
    response : (rows, columns) ndarray of float
        How well each place matched, with the expected place in the middle.
    signals : mapping of str to float
        Inner values beyond the result's `diagnostics`.
    """

    response: Floats
    signals: Mapping[str, float] = {}


@dataclass(frozen=True, slots=True)
class Result:
    """One target in one frame.

    Attributes
    ----------
    box : Box
        Where the target is, in pixels. When it is lost, this is the best guess.
    confidence : float
        From 0 to 1. For the long-term trackers, the chance that the box overlaps the target by over 0.2.
    state : State
        Equals ``"tracking"``, ``"uncertain"`` or ``"lost"``.
    diagnostics : mapping of str to float
        The tracker's inner signals, by name. They may change between versions.
    mask : Mask or None
        The target's pixels, from trackers that segment it.
    insight : callable or None
        Gives an `Insight`. It holds much memory, so it is there only while the tracker's `explaining` is set.
    extras : mapping of str to float
        The values of a track's optional columns, by name. One that is unknown is left out.
    absent : bool
        True where a person marked the target as not in view. Its state is then lost, and that is no failure.
    """

    box: Box
    confidence: float
    state: State
    diagnostics: Mapping[str, float] = field(default_factory=dict, repr=False)
    mask: Mask | None = field(default=None, repr=False, compare=False)
    insight: Callable[[], Insight] | None = field(default=None, repr=False, compare=False)
    extras: Mapping[str, float] = field(default_factory=dict, repr=False)
    absent: bool = field(default=False, repr=False)


def absent_from(box: Box) -> Result:
    """Return the result of a target that is marked absent, and was last in this box."""
    return Result(box, 0.0, State.LOST, absent=True)
