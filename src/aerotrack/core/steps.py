"""What a run yields: for each frame, the targets in it."""

from typing import NamedTuple

from aerotrack.core.arrays import Image
from aerotrack.core.results import Result, State


class Target(NamedTuple):
    id: int
    label: str
    result: Result


class Step(NamedTuple):
    frame: int
    time: float
    image: Image
    targets: list[Target]
    """By id. A target is here from its first box on, lost or not."""
    received: float | None = None
    """For a live source, `time.monotonic()` when the frame arrived."""
    dropped: int = 0
    """Frames of a live source passed over since the last step."""

    @property
    def result(self) -> Result:
        """Of the first target."""
        return self.targets[0].result

    @property
    def visible(self) -> list[Target]:
        return [target for target in self.targets if target.result.state != State.LOST]

    @property
    def size(self) -> tuple[int, int]:
        return self.image.shape[1], self.image.shape[0]


class Filler(Step):
    """A frame of which a saved track says nothing. Videos show it, and annotations must not call it empty."""
