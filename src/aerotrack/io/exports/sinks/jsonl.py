"""JSON Lines: a record a frame, with what a gimbal loop needs."""

import json
import math
import time
from pathlib import Path
from typing import Any

from aerotrack.core.arrays import Pair
from aerotrack.core.steps import Step, Target
from aerotrack.core.tracks import OPTIONAL_COLUMNS
from aerotrack.io.exports.annotations import rounded, rounded_confidence
from aerotrack.io.exports.base import Context, FieldOfView
from aerotrack.io.exports.lines import LineFile


class JsonLines(LineFile):
    """Each record is flushed at once."""

    def __init__(self, path: Path | None, context: Context) -> None:
        super().__init__(path, context)
        self._fov = context.fov

    def add(self, step: Step) -> None:
        received = step.source_frame.received
        record = {
            "frame": step.frame,
            "time": round(step.time, 4),
            "age": None if received is None else round(time.monotonic() - received, 4),
            "dropped": step.dropped,
            "targets": [self._entry(target, step) for target in step.targets],
        }
        self.write(json.dumps(record) + "\n")

    def _entry(self, target: Target, step: Step) -> dict[str, Any]:
        result = target.result
        box = rounded(result.box)
        entry = {
            "id": target.id,
            "label": target.label,
            "box": box,
            "confidence": rounded_confidence(result),
            "state": result.state,
        }
        width, height = step.size
        if width:  # A saved track that is exported without its source has no size.
            offset = box.centre[0] - width / 2, box.centre[1] - height / 2
            entry["offset"] = [round(pixels, 2) for pixels in offset]
            if self._fov:
                entry |= _angles(offset, step.size, self._fov)
        for name in step.columns:
            value = result.extras.get(name)
            entry[name] = None if value is None else round(value, OPTIONAL_COLUMNS[name].decimals or None)
        return entry


def _angles(offset: Pair, size: Pair, fov: FieldOfView) -> dict[str, float]:
    """Degrees right and up from the optical axis of a pinhole camera."""
    across, down = fov
    focal_across = size[0] / 2 / math.tan(math.radians(across / 2))
    focal_down = size[1] / 2 / math.tan(math.radians(down / 2)) if down else focal_across
    x = offset[0] / focal_across
    y = offset[1] / focal_down
    yaw = math.atan(x)
    pitch = math.atan2(-y, math.hypot(1, x))
    return {"yaw": round(math.degrees(yaw), 3), "pitch": round(math.degrees(pitch), 3)}
