"""What every output of a run is."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from aerotrack.core.steps import Step
from aerotrack.io.sources.source import DEFAULT_FPS, Recording

FieldOfView = tuple[float, float | None]
"""Degrees across and, unless the pixels are square, down."""


@dataclass(frozen=True)
class Context:
    """What a sink may need to know beyond its steps."""

    fps: float = DEFAULT_FPS
    recording: Recording | None = None
    """The source, unless it is live or was not given."""
    images: bool = False
    """Whether a data set gets the frames too."""
    fov: FieldOfView | None = None
    destination: Path | None = None
    """Where the output ends up. A sink may be writing beside an earlier one that is still there."""


class Sink(Protocol):
    """An output. It is made from a path, or None for standard output, and a `Context`, when its first step is ready.

    It only writes: claiming the path, keeping an earlier file safe and naming an `OSError` are done for it.
    """

    def add(self, step: Step) -> None:
        """Take the next step.

        Parameters
        ----------
        step : Step
            Frames come in rising order, perhaps with gaps. Its image is blank unless the format asks for pixels.
        """

    def close(self) -> None:
        """Leave a file that opens. It is called once, however the run ends."""
