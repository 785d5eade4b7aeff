"""What a run yields: for each frame, the targets in it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from aerotrack.core.arrays import Image
from aerotrack.core.classes import ClassNumbers
from aerotrack.core.errors import InputError
from aerotrack.core.frames import Frame
from aerotrack.core.results import Result, State


class Target(NamedTuple):
    """One object in one frame. It unpacks as ``id, label, result``.

    Attributes
    ----------
    id : int
        The same in every frame.
    label : str
        Its class, or empty.
    result : Result
        Its box, confidence and state.
    """

    id: int
    label: str
    result: Result


@dataclass(frozen=True, slots=True, repr=False)
class Step:
    """One frame and the targets in it, as `aerotrack.track` and `aerotrack.scan` yield them.

    Attributes
    ----------
    source_frame : Frame
        The frame as the source gave it. `frame`, `time` and `image` are short for its parts.
    targets : list of Target
        In the order of their ids. A target that was given a box is here from then on, lost or not.
    dropped : int
        Frames of a live source that were passed over since the last step.
    columns : tuple of str
        The optional columns that this run fills, in each result's `extras`.
    filler : bool
        True for a frame of which a saved track says nothing. Videos show it, and annotations must not call it empty.
    classes : ClassNumbers
        Numbers for the labels. A run's steps share it, so that a class has one number throughout.
    """

    source_frame: Frame
    targets: list[Target]
    dropped: int = 0
    columns: tuple[str, ...] = ()
    filler: bool = False
    classes: ClassNumbers = field(default_factory=ClassNumbers, compare=False)

    @property
    def frame(self) -> int:
        """The frame's number, from 0."""
        return self.source_frame.number

    @property
    def time(self) -> float:
        """Seconds since the source's first frame."""
        return self.source_frame.time

    @property
    def image(self) -> Image:
        """The pixels: an array of (height, width, 3) in BGR order, or of (height, width) for grey."""
        return self.source_frame.image

    @property
    def size(self) -> tuple[int, int]:
        """The frame's width and height, in pixels."""
        return self.source_frame.size

    @property
    def result(self) -> Result:
        """The first target's result. In a frame that has no target, asking for it is an `AerotrackError`."""
        if not self.targets:
            raise InputError(f"Frame {self.frame} has no target, and so no result. Look at step.targets first.")
        return self.targets[0].result

    @property
    def visible(self) -> list[Target]:
        """The targets that are not lost."""
        return [target for target in self.targets if target.result.state != State.LOST]

    def with_column(self, name: str, values: Iterable[float | None]) -> Self:
        """Return the step with an optional column filled in. Do so on every step of a run, the first included.

        Parameters
        ----------
        name : str
            A key of `core.tracks.OPTIONAL_COLUMNS`.
        values : iterable of float or None
            One for each target, and None where it is unknown.
        """
        targets = []
        for target, value in zip(self.targets, values, strict=True):
            if value is not None:
                result = replace(target.result, extras={**target.result.extras, name: value})
                target = target._replace(result=result)
            targets.append(target)
        columns = self.columns if name in self.columns else (*self.columns, name)
        return replace(self, targets=targets, columns=columns)

    def __repr__(self) -> str:
        """Show it without its pixels."""
        return f"Step(frame={self.frame}, time={self.time:g}, targets={self.targets})"
