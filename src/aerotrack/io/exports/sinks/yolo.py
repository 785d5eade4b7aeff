"""A YOLO data set in Ultralytics' layout: a file a frame, of class, centre and size from 0 to 1."""

import json
from pathlib import Path

import cv2
import yaml

from aerotrack.core.classes import ClassNumbers
from aerotrack.core.errors import OutputError
from aerotrack.core.steps import Step
from aerotrack.io.exports.annotations import frame_stem, training_boxes
from aerotrack.io.exports.base import Context
from aerotrack.io.exports.sinks.images import FrameImages
from aerotrack.io.outputs import write_atomically
from aerotrack.io.renders.overlay import viewable
from aerotrack.io.sources.folder import read_image
from aerotrack.io.text import read_text

_IMAGES = "images/train"
_LABELS = "labels/train"
_DESCRIPTION = "data.yaml"
# Ultralytics wants a name for every number up to the last, so one that no class has is called this.
_UNUSED_NAME = "unused_{}"
# In decibels. A frame and its own JPEG are more alike than this, and frames of two clips far less.
_SAME_PICTURE_PSNR = 25


class YoloFolder:
    """Written into an earlier set, it keeps that set's class numbers, since some of its labels may stay."""

    def __init__(self, folder: Path, context: Context) -> None:
        self._folder = folder
        self._destination = context.destination or folder
        self._description, names = _earlier_description(self._destination / _DESCRIPTION)
        self._classes = ClassNumbers(names)
        self._images = FrameImages(folder / _IMAGES, context) if context.images else None
        self._unchecked_source = None if context.images else context.recording
        for part in (_IMAGES, _LABELS):
            (folder / part).mkdir(parents=True, exist_ok=True)
        self._describe()
        # Ultralytics would take its index of the earlier labels for that of the new ones. It makes it again.
        for index in self._destination.glob("labels/*.cache"):
            index.unlink()

    def add(self, step: Step) -> None:
        self._check_earlier_image(step)
        width, height = step.size
        class_count = len(self._classes.names)
        lines = []
        for _, class_number, box in training_boxes(step, self._classes):
            x, y = box.centre
            lines.append(f"{class_number} {x / width:.6f} {y / height:.6f} {box.w / width:.6f} {box.h / height:.6f}\n")
        if len(self._classes.names) > class_count:
            self._describe()
        # The label goes first: an image without one would pass for an image of nothing.
        write_atomically(self._folder / _LABELS / f"{frame_stem(step)}.txt", "".join(lines))
        if self._images:
            self._images.add(step)

    def close(self) -> None:
        """The set is whole after every step."""

    def _describe(self) -> None:
        names = self._classes.names
        lines = [yaml.safe_dump(self._description, sort_keys=False, allow_unicode=True), "names:\n"]
        for number in range(max(names, default=-1) + 1):
            name = names.get(number, _UNUSED_NAME.format(number))
            lines.append(f"  {number}: {json.dumps(name, ensure_ascii=False)}\n")
        write_atomically(self._folder / _DESCRIPTION, "".join(lines))

    def _check_earlier_image(self, step: Step) -> None:
        """New labels must not be paired with the images of another clip."""
        path = self._destination / _IMAGES / f"{frame_stem(step)}.jpg"
        if self._unchecked_source is None or not path.exists():
            return
        ours = viewable(next(self._unchecked_source.forwards(step.frame)).image)
        theirs = viewable(read_image(path))
        self._unchecked_source = None
        if ours.shape != theirs.shape or cv2.PSNR(ours, theirs) < _SAME_PICTURE_PSNR:
            raise OutputError(f"{path} is from another clip. Add --images to replace it, or choose another folder.")


def _earlier_description(path: Path) -> tuple[dict[str, object], dict[int, str]]:
    """The other entries of a set that is there already, and its classes by number."""
    description: dict[str, object] = {"train": _IMAGES, "val": _IMAGES}
    if not path.exists():
        return description, {}
    try:
        earlier = dict(yaml.safe_load(read_text(path)))
        listed = earlier.pop("names") or {}
        numbered = listed.items() if isinstance(listed, dict) else enumerate(listed)
        names = {int(number): str(name) for number, name in numbered if name != _UNUSED_NAME.format(number)}
    except (yaml.YAMLError, TypeError, ValueError, KeyError):
        raise OutputError(f"{path} does not list a set's classes. Move it, or choose another folder.") from None
    earlier.pop("nc", None)  # The count of classes, which the names give too.
    return description | earlier, names
