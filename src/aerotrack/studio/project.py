"""What a person has decided: keyframes, labels and the tracker. Each edit gives a new `Project`."""

import csv
import io
from itertools import groupby, pairwise
from typing import NamedTuple, Self

import msgspec

from aerotrack.core.boxes import Box
from aerotrack.core.errors import InputError
from aerotrack.core.marks import MAX_TARGETS
from aerotrack.io.exports.annotations import printable
from aerotrack.io.outputs import as_spreadsheet_text

_LONGEST_LABEL = 100


class Keyframe(msgspec.Struct, frozen=True):
    """A target's box in one frame or, without one, its absence."""

    id: int
    frame: int
    box: Box | None


class Segment(NamedTuple):
    """The frames that are tracked from one box, up to the next keyframe or the end of the video."""

    id: int
    box: Box
    frames: range
    """It starts on the box's frame, and may count down."""

    @property
    def backwards(self) -> bool:
        return self.frames.step < 0

    @property
    def origin(self) -> tuple[int, Box, int, bool]:
        """What its results depend on. Where it stops is not part of that."""
        return self.id, self.box, self.frames.start, self.backwards


class Project(msgspec.Struct, frozen=True):
    """It is saved as JSON, under these fields' names."""

    tracker: str
    settings: dict[str, str] = {}
    keys: tuple[Keyframe, ...] = ()
    """By id, then by frame. A target's first has a box."""
    labels: dict[int, str] = {}
    """Every target has an entry."""
    both_ways: bool = False

    def marked(self, key: Keyframe) -> Self:
        """With this keyframe, in place of any that its target has on that frame."""
        has_started = any(other.id == key.id and other.frame < key.frame for other in self.keys)
        if key.box is None and not has_started:
            raise InputError("A target can be marked absent only after its first box.")
        if key.id not in self.labels and len(self.labels) >= MAX_TARGETS:
            raise InputError(f"The limit is {MAX_TARGETS} targets.")
        others = [other for other in self.keys if (other.id, other.frame) != (key.id, key.frame)]
        return self.with_keys([*others, key])

    def unmarked(self, target: int, frame: int) -> Self:
        """Without this keyframe."""
        return self.with_keys([key for key in self.keys if (key.id, key.frame) != (target, frame)])

    def without(self, target: int) -> Self:
        """Without this target."""
        return self.with_keys([key for key in self.keys if key.id != target])

    def with_keys(self, keys: list[Keyframe]) -> Self:
        """With these alone. Absences before a target's first box go, and so does a target that has no box left."""
        kept = []
        started = set()
        for key in sorted(keys, key=lambda key: (key.id, key.frame)):
            if key.box:
                started.add(key.id)
            if key.id in started:
                kept.append(key)
        labels = {target: self.labels.get(target, "") for target in sorted(started)}
        return msgspec.structs.replace(self, keys=tuple(kept), labels=labels)

    def labelled(self, target: int, label: str) -> Self:
        """With the label on one line, and without the apostrophe that a CSV would lose."""
        if target not in self.labels:
            return self
        plain = printable(label).lstrip("' ")[:_LONGEST_LABEL].strip()
        return msgspec.structs.replace(self, labels=self.labels | {target: plain})

    def segments(self, length: int) -> list[Segment]:
        """In a video of this many frames."""
        found = []
        for target, grouped in groupby(self.keys, lambda key: key.id):
            keys = list(grouped)
            first = keys[0]
            if self.both_ways and first.frame > 0 and first.box:
                found.append(Segment(target, first.box, range(first.frame, -1, -1)))
            for key, following in pairwise([*keys, Keyframe(target, length, None)]):
                if key.box:
                    found.append(Segment(target, key.box, range(key.frame, following.frame)))
        return found

    def as_csv(self) -> str:
        """As `aerotrack track --targets` reads it."""
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(["frame", "id", "label", "x", "y", "w", "h"])
        for key in self.keys:
            writer.writerow([key.frame, key.id, as_spreadsheet_text(self.labels[key.id]), *(key.box or [""] * 4)])
        return text.getvalue()
