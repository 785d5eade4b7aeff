"""A YOLO data set in Ultralytics' layout: a file a frame, of class, centre and size from 0 to 1."""

import json
from pathlib import Path

from aerotrack.core.steps import Step
from aerotrack.io.exports.annotations import frame_stem, training_boxes
from aerotrack.io.exports.images import start_frame_folder
from aerotrack.io.outputs import write_atomically

IMAGES, _LABELS = "images/train", "labels/train"


class YoloFolder:
    def __init__(self, folder: Path) -> None:
        self._folder, self._classes = folder, dict[str, int]()
        start_frame_folder(folder / _LABELS)
        start_frame_folder(folder / IMAGES)

    def add(self, step: Step) -> None:
        lines = []
        for _, number, box in training_boxes(step, self._classes):
            shares = (value / side for value, side in zip((*box.centre, *box.size), step.size * 2, strict=True))
            lines.append(f"{number} {' '.join(f'{share:.6f}' for share in shares)}\n")
        write_atomically(self._folder / _LABELS / f"{frame_stem(step)}.txt", "".join(lines))

    def close(self) -> None:
        names = "".join(
            f"  {number}: {json.dumps(name, ensure_ascii=False)}\n" for name, number in self._classes.items()
        )
        write_atomically(self._folder / "data.yaml", f"train: {IMAGES}\nval: {IMAGES}\nnames:\n{names}")
