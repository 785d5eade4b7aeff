"""Marks from the key frames of a "CVAT for video" file."""

import logging
import math
import re
from pathlib import Path
from xml.etree import ElementTree

from aerotrack.core.boxes import Box
from aerotrack.core.errors import InputError
from aerotrack.core.marks import Mark
from aerotrack.io.sources.display import Display, Size
from aerotrack.io.sources.source import Recording
from aerotrack.io.tables.boxes import LARGEST_COORDINATE

# Scaling rounds a frame's sides, so two sizes of one video differ in shape by up to this share.
_SAME_SHAPE = 0.02

_log = logging.getLogger("aerotrack")


def read_cvat_marks(text: str, path: Path, source: Recording | None) -> list[Mark]:
    """Boxes are carried from the frames that CVAT showed to the source's, even if it had a larger or smaller copy."""
    root = _parsed(text, path)
    if root.find("track/box") is None:
        raise InputError(f'{path} holds no track of boxes. Export it from CVAT as "CVAT for video 1.1".')
    tracks = root.findall("track")
    tasks = max(len(root.findall("meta/project/tasks/task")), len({track.get("task_id") for track in tracks}))
    if tasks > 1:  # A project numbers its frames on from one video to the next.
        raise InputError(f"{path} is a CVAT project of {tasks} tasks. Export this video's task alone.")
    if others := sum(1 for track in tracks if track.find("box") is None):
        _log.warning("%s: %d tracks are not of boxes, and are not followed.", path, others)
    try:
        display = _from_cvat_to(source.display, root, path) if source else None
        return [
            Mark(int(box.attrib["frame"]), int(track.attrib["id"]), _box(box, display), track.get("label", ""))
            for track in tracks
            for box in track.iterfind("box")
            if box.get("keyframe", "1") == "1"
        ]
    except InputError:
        raise
    except (KeyError, ValueError, ZeroDivisionError) as error:
        raise InputError(f"{path} has a track or box with a missing or bad attribute: {error}.") from error


def _parsed(text: str, path: Path) -> ElementTree.Element:
    if re.search(r"<!(DOCTYPE|ENTITY)", text):  # Entities can expand without bound, and CVAT writes none.
        raise InputError(f"{path} declares a document type, which CVAT's files do not.")
    try:
        return ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"{path} is not valid XML: {error}.") from error


def _from_cvat_to(source: Display, root: ElementTree.Element, path: Path) -> Display:
    """CVAT shows a video's stored pixels: it neither mirrors them nor makes them square."""
    original = root.find("meta//original_size")
    if original is None:
        return source
    drawn_on = int(original.findtext("width", "")), int(original.findtext("height", ""))
    if drawn_on == source.stored_size:
        return source
    sizes = "{} was drawn on frames of {}x{}, and the source's are {}x{}".format(path, *drawn_on, *source.shown_size)
    if _have_one_shape(drawn_on, source.stored_size):
        display = source._replace(stored_size=drawn_on)
    elif _have_one_shape(drawn_on, source.shown_size):  # A copy that was made as a player shows it.
        display = Display(drawn_on, source.shown_size)
    else:
        raise InputError(f"{sizes}, of another shape. Is it the right source?")
    if drawn_on != source.shown_size:
        _log.warning("%s. Its boxes are scaled.", sizes)
    return display


def _have_one_shape(one: Size, other: Size) -> bool:
    return math.isclose(other[0] / one[0], other[1] / one[1], rel_tol=_SAME_SHAPE)


def _box(element: ElementTree.Element, display: Display | None) -> Box | None:
    """The box round a rotated one. None where the target is outside."""
    if element.get("outside") == "1":
        return None
    left, top, right, bottom = (float(element.attrib[name]) for name in ("xtl", "ytl", "xbr", "ybr"))
    turn = math.radians(float(element.get("rotation", 0)))
    if not all(abs(value) < LARGEST_COORDINATE for value in (left, top, right, bottom, turn)):
        raise ValueError("a number is not finite")
    cosine = abs(math.cos(turn))
    sine = abs(math.sin(turn))
    width = (right - left) * cosine + (bottom - top) * sine
    height = (right - left) * sine + (bottom - top) * cosine
    box = Box.around(((left + right) / 2, (top + bottom) / 2), (width, height))
    return display.shown_box(box) if display else box
