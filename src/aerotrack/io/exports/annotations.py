"""What the export formats share."""

from functools import lru_cache
from typing import NamedTuple

from aerotrack.core.boxes import Box
from aerotrack.core.classes import ClassNumbers
from aerotrack.core.results import Result, State
from aerotrack.core.steps import Step, Target

UNLABELLED = "target"
# The least confidence that is written for a target that was lost. Zero is kept for one that was marked absent.
LEAST_CONFIDENCE = 0.001


def rounded(box: Box) -> Box:
    """To 0.01 px, as the CSV has it, so that an export is the same from a run and from its saved track."""
    # Rounding to a whole number is several times as fast as rounding to decimals.
    x = round(box.x * 100) / 100
    y = round(box.y * 100) / 100
    return Box(x, y, max(round(box.w * 100), 1) / 100, max(round(box.h * 100), 1) / 100)


def rounded_confidence(result: Result) -> float:
    """As the CSV has it."""
    confidence = round(result.confidence, 3)
    if result.state == State.LOST and not result.absent:
        return max(confidence, LEAST_CONFIDENCE)
    return confidence


def class_name(target: Target) -> str:
    """Its label, or a name for a target without one."""
    return printable(target.label) or UNLABELLED


def class_number(target: Target, classes: ClassNumbers) -> int:
    """A class that is new to `classes` is added."""
    return classes.number(class_name(target), target.result.extras.get("class_id"))


@lru_cache(1024)
def printable(label: str) -> str:
    """On one line, and without characters that XML forbids."""
    return "".join(filter(str.isprintable, " ".join(label.split())))


def is_doubtful(step: Step) -> bool:
    """Whether a target may be in the frame without a right box. A detector would learn the wrong thing from it."""
    return any(result.state != State.TRACKING and not result.absent for _, _, result in step.targets)


class TrainingBox(NamedTuple):
    """One object of a training image."""

    id: int
    class_number: int
    box: Box
    """Cut to the frame."""


def training_boxes(step: Step, classes: ClassNumbers) -> list[TrainingBox]:
    """Of the targets that are in the frame."""
    width, height = step.size
    found = []
    for target in step.visible:
        x, y, w, h = rounded(target.result.box)
        left = max(x, 0.0)
        top = max(y, 0.0)
        right = min(x + w, width)
        bottom = min(y + h, height)
        if left < right and top < bottom:
            inside = rounded(Box(left, top, right - left, bottom - top))
            found.append(TrainingBox(target.id, class_number(target, classes), inside))
    return found


def frame_stem(step: Step) -> str:
    """The name of the frame's files in a data set."""
    return f"frame_{step.frame:06d}"
