"""What a user says about a target in one frame."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from aerotrack.core.arrays import Pair
from aerotrack.core.errors import InputError

MAX_TARGETS = 1000


class Mark(NamedTuple):
    """An id's first mark starts it, and later ones correct it. With no box or point, it is absent until the next."""

    frame: int
    id: int
    box: Iterable[float] | None = None
    label: str = ""
    point: Pair | None = None

    @property
    def absent(self) -> bool:
        return self.box is None and self.point is None


def first_marks(frame: int, boxes: Any, points: Any, labels: str | Sequence[str]) -> list[Mark]:
    """Ids count from 1, boxes before points. Each argument is one item or several."""
    places = [(box, None) for box in _several(boxes)] + [(None, point) for point in _several(points)]
    names = [labels] if isinstance(labels, str) else list(labels) or [""]
    if len(names) not in (1, len(places)):
        raise InputError(f"There are {len(names)} labels for {len(places)} targets. Give one for all, or one each.")
    return [Mark(frame, n + 1, box, names[n % len(names)], point) for n, (box, point) in enumerate(places)]


def checked_marks(marks: Iterable[Mark]) -> list[Mark]:
    """In the order of frames, from each id's first box on, and with its label on every mark."""
    ordered, labels, started, kept = (
        sorted(marks, key=lambda mark: mark[:2]),
        dict[int, str](),
        set[int](),
        list[Mark](),
    )
    for mark in ordered:
        if min(mark.frame, mark.id) < 0:
            raise InputError(f"Frames and ids count from 0, so there is no target {mark.id} in frame {mark.frame}.")
        if mark.label and labels.setdefault(mark.id, mark.label) != mark.label:
            raise InputError(f"Target {mark.id} is labelled both {labels[mark.id]!r} and {mark.label!r}.")
    for before, mark in zip([None, *ordered], ordered, strict=False):
        if before and before[:2] == mark[:2]:
            raise InputError(f"Target {mark.id} is marked twice in frame {mark.frame}.")
        if not mark.absent:
            started.add(mark.id)
        if mark.id in started:
            kept.append(mark._replace(label=labels.get(mark.id, "")))
    if not kept:
        raise InputError(
            "Say what to track, with --box X,Y,W,H, --point X,Y or --targets FILE, or draw it in aerotrack studio."
        )
    if len(started) > MAX_TARGETS:
        raise InputError(f"There are {len(started)} targets; the limit is {MAX_TARGETS}.")
    return kept


def _several(items: Any) -> list[Any]:
    if items is None:
        return []
    if isinstance(items, str) or not isinstance(items, Iterable):
        return [items]
    items = list(items)
    return items if all(np.ndim(item) for item in items) else [items]
