"""What a user says about a target in one frame."""

from collections.abc import Iterable
from itertools import pairwise
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from aerotrack.core.arrays import Pair
from aerotrack.core.errors import InputError

MAX_TARGETS = 1000
# Above this, a frame or an id would not survive a reader that takes numbers as floats.
LARGEST_COUNT = 2**53 - 1


class Mark(NamedTuple):
    """A box, a point or an absence, for one target in one frame.

    An id's first mark starts its track, and later ones correct it. With no box and no point, the target is absent
    until its next mark.

    Attributes
    ----------
    frame : int
        From 0.
    id : int
        Any whole number from 0, the same on all of a target's marks.
    box : (x, y, w, h) or None
        In pixels from 0.
    label : str
        The target's class. One of its marks is enough to give it.
    point : (x, y) or None
        In place of a box: a point on the object, whose box is then found.

    Examples
    --------
    >>> marks = [Mark(0, 1, (412, 230, 48, 26), "car"), Mark(300, 1)]
    >>> [mark.absent for mark in marks]
    [False, True]
    """

    frame: int
    id: int
    box: Iterable[float] | None = None
    label: str = ""
    point: Pair | None = None

    @property
    def absent(self) -> bool:
        """Whether it says that the target is not in view."""
        return self.box is None and self.point is None


def first_marks(frame: int, boxes: Any, points: Any, labels: Any) -> list[Mark]:
    """Make a mark of each box and each point, with ids from 1. Each argument is one item or several."""
    places = [{"box": box} for box in _several(boxes)] + [{"point": point} for point in _several(points)]
    is_one_label = isinstance(labels, str) or not isinstance(labels, Iterable)
    names = [labels] if is_one_label else list(labels) or [""]
    if len(names) == 1:
        names *= len(places)
    if len(names) != len(places):
        raise InputError(f"There are {len(names)} labels for {len(places)} targets. Give one for all, or one each.")
    return [Mark(frame, index + 1, label=names[index], **place) for index, place in enumerate(places)]


def checked_marks(marks: Iterable[Mark]) -> list[Mark]:
    """Return the marks in the order of frames, from each id's first box on, and with its label on every one."""
    ordered = sorted(map(_well_formed, marks), key=lambda mark: (mark.frame, mark.id))
    for before, mark in pairwise(ordered):
        if (before.frame, before.id) == (mark.frame, mark.id):
            raise InputError(f"Target {mark.id} is marked twice in frame {mark.frame}.")
    labels = _labels_by_id(ordered)
    started = set()
    kept = []
    for mark in ordered:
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


def _well_formed(mark: Mark) -> Mark:
    """Return it with whole numbers and a label that is text, as when a class's number was given."""
    if not isinstance(mark, Mark):
        raise InputError(f"Targets are a file, or a list of aerotrack.Mark, and not of {type(mark).__name__}.")
    for number in (mark.frame, mark.id):
        if not (isinstance(number, Real) and 0 <= number <= LARGEST_COUNT and number % 1 == 0):
            raise InputError(f"Frames and ids count from 0, so there is no target {mark.id!r} in frame {mark.frame!r}.")
    label = "" if mark.label is None else str(mark.label)
    return mark._replace(frame=int(mark.frame), id=int(mark.id), label=label)


def _labels_by_id(marks: list[Mark]) -> dict[int, str]:
    labels: dict[int, str] = {}
    for mark in marks:
        if mark.label and labels.setdefault(mark.id, mark.label) != mark.label:
            raise InputError(f"Target {mark.id} is labelled both {labels[mark.id]!r} and {mark.label!r}.")
    return labels


def _several(items: Any) -> list[Any]:
    """Make a list of boxes or points, from none, one or many."""
    if items is None:
        return []
    if isinstance(items, str) or not isinstance(items, Iterable):
        return [items]
    items = list(items)
    is_nested = all(np.ndim(item) for item in items)
    return items if is_nested else [items]
