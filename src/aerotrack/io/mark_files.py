"""Marks from a CSV file, or from CVAT's key frames."""

import math
import re
from collections.abc import Iterable
from pathlib import Path
from xml.etree import ElementTree

from aerotrack.core.boxes import Box
from aerotrack.core.errors import InputError
from aerotrack.core.marks import Mark
from aerotrack.core.results import State
from aerotrack.io.tables import Row, read_rows
from aerotrack.io.text import read_text

MARK_COLUMNS = "frame", "id", "label", "state"
_ABSENT = {"absent", "lost", "outside"}


def read_marks(path: Path) -> list[Mark]:
    text = read_text(path)
    marks = (
        _cvat_marks(text, path) if text.lstrip().startswith("<") else marks_of(read_rows(path, "xywh", MARK_COLUMNS))
    )
    if all(mark.absent for mark in marks):
        raise InputError(f"{path} holds no box.")
    return marks


def marks_of(rows: Iterable[Row]) -> list[Mark]:
    """Without an id column, rows of one frame are as many targets, and rows of several frames are one."""
    marks, has_ids = [], True
    for row in rows:
        state = row.text("state").lower()
        if state and state not in {*_ABSENT, *State, "visible"}:
            raise row.fault(f"the state {state[:40]!r} is not one of absent, {', '.join(State)}")
        box = None if state in _ABSENT else box_of(row)
        marks.append(Mark(row.count("frame", 0), row.count("id", 1), box, row.text("label")))
        has_ids = "id" in row.cells
    if has_ids or len({mark.frame for mark in marks}) > 1:
        return marks
    return [mark._replace(id=number) for number, mark in enumerate(marks, start=1)]


def box_of(row: Row) -> Box | None:
    """None where all four cells are empty."""
    values = [value for value in map(row.number, "xywh") if value is not None]
    if not values:
        return None
    if len(values) < 4 or min(values[2:]) <= 0 or max(map(abs, values)) > 1e9:
        raise row.fault("a box needs x, y, and a w and h above 0. Leave all four empty where the target is absent")
    return Box(*values)


def _cvat_marks(text: str, path: Path) -> list[Mark]:
    if re.search(r"<!(DOCTYPE|ENTITY)", text):  # Entities can expand without bound, and CVAT writes none.
        raise InputError(f"{path} declares a document type, which CVAT's files do not.")
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"{path} is not valid XML: {error}.") from error
    if root.find("track/box") is None:
        raise InputError(f'{path} holds no track of boxes. Export it from CVAT as "CVAT for video 1.1".')
    try:
        return [
            Mark(int(box.attrib["frame"]), int(track.attrib["id"]), _cvat_box(box), track.get("label", ""))
            for track in root.iterfind("track")
            for box in track.iterfind("box")
            if box.get("keyframe", "1") == "1"
        ]
    except (KeyError, ValueError) as error:
        raise InputError(f"{path} has a track or box with a missing or bad attribute: {error}.") from error


def _cvat_box(element: ElementTree.Element) -> Box | None:
    if element.get("outside") == "1":
        return None
    left, top, right, bottom = (float(element.attrib[name]) for name in ("xtl", "ytl", "xbr", "ybr"))
    turn = math.radians(float(element.get("rotation", 0)))
    if not all(abs(value) < 1e9 for value in (left, top, right, bottom, turn)):
        raise ValueError("a number is not finite")
    cosine, sine = abs(math.cos(turn)), abs(math.sin(turn))
    width, height = right - left, bottom - top
    size = width * cosine + height * sine, width * sine + height * cosine
    return Box.around(((left + right) / 2, (top + bottom) / 2), size)
