"""What the export formats share."""

from functools import lru_cache

from aerotrack.core.boxes import Box
from aerotrack.core.steps import Step, Target

UNLABELLED = "target"


def rounded(box: Box) -> Box:
    """As the CSV has it, so that an export is the same from a run and from its saved track."""
    x, y, w, h = box  # Rounding to a whole number is several times as fast as rounding to decimals.
    return Box(round(x * 100) / 100, round(y * 100) / 100, (round(w * 100) or 1) / 100, (round(h * 100) or 1) / 100)


def class_name(target: Target) -> str:
    return printable(target.label) or UNLABELLED


@lru_cache(1024)
def printable(label: str) -> str:
    """On one line, and without characters that XML forbids."""
    return "".join(filter(str.isprintable, " ".join(label.split())))


def training_boxes(step: Step, classes: dict[str, int]) -> list[tuple[Target, int, Box]]:
    """The visible targets, their class numbers from 0, and their boxes cut to the frame. New classes are added."""
    found, (width, height) = [], step.size
    for target in step.visible:
        x, y, w, h = rounded(target.result.box)
        left, top, right, bottom = max(x, 0.0), max(y, 0.0), min(x + w, width), min(y + h, height)
        if left < right and top < bottom:
            number = classes.setdefault(class_name(target), len(classes))
            found.append((target, number, rounded(Box(left, top, right - left, bottom - top))))
    return found


def frame_stem(step: Step) -> str:
    return f"frame_{step.frame:06d}"
