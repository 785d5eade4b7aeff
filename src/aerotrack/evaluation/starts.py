"""Jittered first boxes. One run is chaotic, so a change is judged on the mean of several."""

import zlib

import numpy as np

from aerotrack.core.boxes import Box

JITTER = 0.03
"""The most that a box is moved or resized, as a share of its side."""


def jittered(box: Box, sequence: str, start: int) -> Box:
    """Start 0 is the box itself. The others move and resize it by up to 3%, the same way for every tracker."""
    if start == 0:
        return box
    sequence_seed = zlib.crc32(sequence.encode(errors="replace"))
    random = np.random.default_rng([sequence_seed, start])
    shift_x, shift_y, growth_w, growth_h = random.uniform(-JITTER, JITTER, 4).tolist()
    centre = box.x + box.w * (0.5 + shift_x), box.y + box.h * (0.5 + shift_y)
    size = box.w * (1 + growth_w), box.h * (1 + growth_h)
    return Box.around(centre, size)
