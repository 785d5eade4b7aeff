"""What a person has decided: marks, labels and the tracker. Each edit gives a new `Work`."""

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
    """The frames that are tracked from one box. `frames` may count down."""

    id: int
    box: Box
    frames: range

    @property
    def origin(self) -> tuple[int, Box, int, int]:
        """What its results depend on: not where it stops."""
        return self.id, self.box, self.frames.start, self.frames.step


class Project(msgspec.Struct, frozen=True):
    tracker: str
    settings: dict[str, str] = {}
    keys: tuple[Keyframe, ...] = ()
    """By id, then by frame. A target's first has a box."""
    labels: dict[int, str] = {}
    both_ways: bool = False

    def marked(self, key: Keyframe) -> Self:
        if key.box is None and not any(other.id == key.id and other.frame < key.frame for other in self.keys):
            raise InputError("A target can be marked absent only after its first box.")
        if key.id not in self.labels and len(self.labels) >= MAX_TARGETS:
            raise InputError(f"The limit is {MAX_TARGETS} targets.")
        return self._with([*(other for other in self.keys if (other.id, other.frame) != (key.id, key.frame)), key])

    def unmarked(self, target: int, frame: int | None = None) -> Self:
        """Without this mark or, if no frame is given, without the target."""
        return self._with([key for key in self.keys if key.id != target or frame not in (None, key.frame)])

    def labelled(self, target: int, label: str) -> Self:
        plain = printable(label).lstrip("' ")[:_LONGEST_LABEL].strip()
        return msgspec.structs.replace(self, labels={k: plain if k == target else v for k, v in self.labels.items()})

    def segments(self, length: int) -> list[Segment]:
        found = []
        for target, group in groupby(self.keys, lambda key: key.id):
            keys = list(group)
            if self.both_ways and keys[0].frame and keys[0].box:
                found.append(Segment(target, keys[0].box, range(keys[0].frame, -1, -1)))
            pairs = pairwise([*keys, Keyframe(target, length, None)])
            found += [Segment(target, key.box, range(key.frame, after.frame)) for key, after in pairs if key.box]
        return found

    def as_csv(self) -> str:
        """As `aerotrack track --targets` reads it."""
        text = io.StringIO()
        rows = [(k.frame, k.id, as_spreadsheet_text(self.labels[k.id]), *(k.box or [""] * 4)) for k in self.keys]
        csv.writer(text, lineterminator="\n").writerows([("frame", "id", "label", *"xywh"), *rows])
        return text.getvalue()

    def _with(self, keys: list[Keyframe]) -> Self:
        kept, started = [], set[int]()
        for key in sorted(keys, key=lambda key: (key.id, key.frame)):
            if key.box or key.id in started:
                kept.append(key)
                started.add(key.id)
        labels = {target: self.labels.get(target, "") for target in sorted(started)}
        return msgspec.structs.replace(self, keys=tuple(kept), labels=labels)
