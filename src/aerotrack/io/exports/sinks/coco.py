"""COCO's detection format, with each box's track_id."""

import json
from pathlib import Path

import msgspec

from aerotrack.core.classes import ClassNumbers
from aerotrack.core.steps import Step
from aerotrack.io.exports.annotations import frame_stem, training_boxes
from aerotrack.io.exports.base import Context
from aerotrack.io.exports.spool import Spool

_BETWEEN_ENTRIES = b",\n"


class CocoFile:
    """An image's id is its frame's number plus one."""

    def __init__(self, path: Path, context: Context) -> None:
        self._spool = Spool(path)
        self._classes = ClassNumbers(first=1)
        self._annotation_count = 0

    def add(self, step: Step) -> None:
        width, height = step.size
        image = {"id": step.frame + 1, "file_name": f"{frame_stem(step)}.jpg", "width": width, "height": height}
        annotations = []
        for target_id, class_number, box in training_boxes(step, self._classes):
            self._annotation_count += 1
            annotation = {
                "id": self._annotation_count,
                "image_id": image["id"],
                "category_id": class_number,
                "track_id": target_id,
                "bbox": box,
                "area": round(box.w * box.h, 2),
                "iscrowd": 0,
                "segmentation": [],
            }
            annotations.append(msgspec.json.encode(annotation))
        self._spool.add({"images": msgspec.json.encode(image), "annotations": _BETWEEN_ENTRIES.join(annotations)})

    def close(self) -> None:
        categories = [{"id": number, "name": name, "supercategory": ""} for number, name in self._classes.names.items()]
        # Names are escaped to ASCII, for readers that open the file in the locale's encoding.
        heading = json.dumps({"info": {}, "licenses": [], "categories": categories})
        with self._spool.final_file() as file:
            file.write(heading.removesuffix("}").encode())
            for name in ("images", "annotations"):
                file.write(f', "{name}": [\n'.encode())
                separator = b""
                for entries in filter(None, self._spool.parts(name)):
                    file.write(separator + entries)
                    separator = _BETWEEN_ENTRIES
                file.write(b"\n]")
            file.write(b"}\n")
