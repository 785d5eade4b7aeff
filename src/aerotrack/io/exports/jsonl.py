"""JSON Lines: a record a frame, with what a gimbal loop needs."""

import json
import math
import time
from pathlib import Path
from typing import Any

from aerotrack.core.errors import InputError
from aerotrack.core.steps import Step, Target
from aerotrack.io.exports.annotations import rounded
from aerotrack.io.exports.lines import LineFile

FieldOfView = tuple[float, float | None]
"""Degrees across and, unless the pixels are square, down."""


def checked_fov(fov: float | tuple[float, ...] | None) -> FieldOfView | None:
    if fov is None:
        return None
    angles = fov if isinstance(fov, tuple) else (fov,)
    if len(angles) not in (1, 2) or not all(0 < angle < 180 for angle in angles):
        raise InputError("The field of view is one or two angles, across and down, between 0 and 180 degrees.")
    return angles[0], angles[1] if len(angles) == 2 else None


class JsonLines(LineFile):
    def __init__(self, path: Path | None, fov: FieldOfView | None = None) -> None:
        super().__init__(path)
        self._fov = fov

    def add(self, step: Step) -> None:
        age = None if step.source_frame.received is None else round(time.monotonic() - step.source_frame.received, 4)
        record = {"frame": step.frame, "time": round(step.time, 4), "age": age, "dropped": step.dropped}
        self.write(json.dumps(record | {"targets": [self._entry(target, step) for target in step.targets]}) + "\n")

    def _entry(self, target: Target, step: Step) -> dict[str, Any]:
        result, (width, height) = target.result, step.size
        box = rounded(result.box)
        entry = {"id": target.id, "label": target.label, "box": box, "confidence": round(result.confidence, 3)}
        entry["state"] = result.state
        if not width:
            return entry
        right, down = box.centre[0] - width / 2, box.centre[1] - height / 2
        entry["offset"] = round(right, 2), round(down, 2)
        if self._fov:
            across, upright = self._fov
            focal = width / 2 / math.tan(math.radians(across / 2))
            x, y = right / focal, down / (height / 2 / math.tan(math.radians(upright / 2)) if upright else focal)
            entry["yaw"] = round(math.degrees(math.atan(x)), 3)
            entry["pitch"] = round(math.degrees(math.atan2(-y, math.hypot(1, x))), 3)
        return entry
