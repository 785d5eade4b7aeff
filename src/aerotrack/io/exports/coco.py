"""COCO's detection format, with each box's track_id. Its two long lists wait in temporary files."""

import json
import shutil
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import msgspec

from aerotrack.core.steps import Step
from aerotrack.io.exports.annotations import frame_stem, training_boxes
from aerotrack.io.outputs import replacing, writing


def images_folder(path: Path) -> Path:
    return path.with_name(f"{path.stem}-images")


class CocoFile:
    def __init__(self, path: Path) -> None:
        self._path, self._classes, self._count = path, dict[str, int](), 0
        with writing(path), ExitStack() as stack:
            self._lists = {name: stack.enter_context(TemporaryFile()) for name in ("images", "annotations")}
            self._stack = stack.pop_all()

    def add(self, step: Step) -> None:
        (width, height), image_id = step.size, step.frame + 1
        self._append(
            "images", {"id": image_id, "file_name": f"{frame_stem(step)}.jpg", "width": width, "height": height}
        )
        for target, number, box in training_boxes(step, self._classes):
            self._count += 1
            ids = {"id": self._count, "image_id": image_id, "category_id": number + 1, "track_id": target.id}
            self._append(
                "annotations", ids | {"bbox": box, "area": round(box.w * box.h, 2), "iscrowd": 0, "segmentation": []}
            )

    def close(self) -> None:
        categories = [{"id": number + 1, "name": name, "supercategory": ""} for name, number in self._classes.items()]
        with self._stack, replacing(self._path) as scratch, scratch.open("wb") as file:
            # Names are escaped to ASCII, for readers that open the file in the locale's encoding.
            file.write(json.dumps({"info": {}, "licenses": [], "categories": categories})[:-1].encode())
            for name, spool in self._lists.items():
                file.write(f', "{name}": [\n'.encode())
                spool.seek(0)
                shutil.copyfileobj(spool, file)
                file.write(b"\n]")
            file.write(b"}\n")

    def _append(self, name: str, entry: dict[str, Any]) -> None:
        spool: IO[bytes] = self._lists[name]
        with writing(self._path):
            spool.write(b",\n" * bool(spool.tell()) + msgspec.json.encode(entry))
