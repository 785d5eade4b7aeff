"""What a tracker says about one frame."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from aerotrack.boxes import Box


class State(StrEnum):
    """How far to trust a box. Each member equals its string."""

    TRACKING = "tracking"
    UNCERTAIN = "uncertain"
    LOST = "lost"

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True, slots=True)
class Result:
    """The target in one frame. When it is lost, `box` is the best guess."""

    box: Box
    confidence: float
    """From 0 to 1."""
    state: State
    diagnostics: Mapping[str, float] = field(default_factory=dict, repr=False)
    """The tracker's inner signals, by name."""
