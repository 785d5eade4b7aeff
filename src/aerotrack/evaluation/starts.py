"""Jittered first boxes. One run is chaotic, so a change is judged on the mean of several."""

import zlib

import numpy as np

from aerotrack.core.boxes import Box

JITTER = 0.03


def jittered(box: Box, sequence: str, start: int) -> Box:
    """Start 0 is the box itself. The others move and resize it by up to 3%, the same way for every tracker."""
    if start == 0:
        return box
    random = np.random.default_rng([zlib.crc32(sequence.encode(errors="replace")), start])
    dx, dy, dw, dh = random.uniform(-JITTER, JITTER, 4).tolist()
    centre = box.x + box.w * (0.5 + dx), box.y + box.h * (0.5 + dy)
    return Box.around(centre, (box.w * (1 + dw), box.h * (1 + dh)))
