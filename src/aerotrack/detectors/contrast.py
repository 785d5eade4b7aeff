"""Small bright or dark targets, by their relative local contrast against the clutter round them."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import cv2
import numpy as np

from aerotrack.core.arrays import Floats, Image
from aerotrack.core.similarity import Similarity
from aerotrack.detectors.detections import Detections
from aerotrack.detectors.rlcm import CELL, rlcm
from aerotrack.mot.settings import ScanSettings
from aerotrack.numerics.jit import kernel

_STRONG_RATIO = 4.8
_PEDESTAL = 4.0  # In spans of the frame's values. Without it, noise in a black sky has unbounded relative contrast.
_NEAR, _FAR, _SHARE = 8, 22, 0.5
_FLOOR = 1 / 255


class ContrastDetector:
    """The threshold adapts to each place: a score of 0.5 means a contrast of `_STRONG_RATIO` times the clutter."""

    def __init__(self, settings: ScanSettings, ignored: Image) -> None:
        self._ignored, self._weak = ignored, min(max(settings.weak, 0.05), 0.99)
        self._inversions = {"bright": [False], "dark": [True], "both": [False, True]}[settings.polarity]

    def detect(self, grey: Image, motion: Similarity, seconds: float) -> Detections:
        low, high = np.percentile(grey[::8, ::8], [1, 99]) if grey.dtype == np.uint16 else (0, 255)
        find = partial(self._find, grey, max(float(high - low), 32))
        with ThreadPoolExecutor() as pool:  # The polarities are independent, and the kernels release the GIL.
            rows = np.concatenate(list(pool.map(find, self._inversions)))
        return Detections(rows[:, :4], rows[:, 4] / (rows[:, 4] + _STRONG_RATIO))

    def _find(self, grey: Image, span: float, inverted: bool) -> Floats:
        values = (~grey if inverted else grey).astype(np.uint16)
        np.copyto(values, 0, where=self._ignored)
        contrast, least = rlcm(values, _PEDESTAL * span), _STRONG_RATIO * self._weak / (1 - self._weak)
        summits = contrast == cv2.dilate(contrast, np.ones((CELL, CELL), np.uint8))
        summits &= contrast >= least * span * _FLOOR
        return np.array(_targets(values, self._ignored, contrast, summits, span * _FLOOR, least)).reshape(-1, 5)


@kernel("UniTuple(f8, 2)(u2[:,::1], b1[:,::1], intp, intp, f8)")
def _surroundings(values: Image, ignored: Image, y: int, x: int, most: float) -> tuple[float, float]:
    """The mean level close by, and the RMS step between nearby pixels in a ring: infinite above `most`."""
    steps = count = level = near = 0.0
    for v in range(max(y - _FAR, 0), min(y + _FAR, len(values) - 3), 2):
        for u in range(max(x - _FAR, 0), min(x + _FAR, values.shape[1] - 3), 2):
            reach = max(abs(v + 1 - y), abs(u + 1 - x))
            if reach > _NEAR and not (ignored[v, u] or ignored[v + 3, u] or ignored[v, u + 3]):
                here = np.float64(values[v, u])
                steps, count = steps + (values[v + 3, u] - here) ** 2 + (values[v, u + 3] - here) ** 2, count + 2
                level, near = level + here * (reach < _NEAR + 4), near + (reach < _NEAR + 4)
        if steps > 2 * (most * _FAR) ** 2:
            return 0.0, np.inf
    return level / max(near, 1), np.sqrt(steps / count) if count > 40 else np.inf


@kernel("List(UniTuple(f8, 5))(u2[:,::1], b1[:,::1], f4[:,::1], b1[:,::1], f8, f8)")
def _targets(
    values: Image, ignored: Image, contrast: Floats, summits: Image, floor: float, least: float
) -> list[tuple[float, float, float, float, float]]:
    """A box and a ratio for each summit. The measure is flat over a cell, so the pixels themselves give the box."""
    rows, columns = values.shape
    found, seen = [(0.0, 0.0, 0.0, 0.0, 0.0)][:0], np.zeros(values.shape, np.bool_)
    for place in np.flatnonzero(summits):
        y, x = divmod(place, columns)
        if seen[y, x]:
            continue
        top, left = max(y - CELL // 2, 0), max(x - CELL // 2, 0)
        cell = values[top : y + CELL // 2 + 1, left : x + CELL // 2 + 1]
        down, across = divmod(cell.argmax(), cell.shape[1])
        v, u = top + down, left + across
        top, left = max(v - _NEAR, 0), max(u - _NEAR, 0)
        if seen[v, u]:
            continue
        level, clutter = _surroundings(values, ignored, v, u, contrast[y, x] / least - floor)
        ratio = contrast[y, x] / (clutter + floor)
        seen[top : v + _NEAR + 1, left : u + _NEAR + 1] |= ratio >= least
        seen[v, u] = True
        on_the_rim = min(v, u, rows - 1 - v, columns - 1 - u) < 2  # Sensors' outermost pixels are unreliable.
        if ratio < least or on_the_rim or ignored[v - 2 : v + 3, u - 2 : u + 3].any():
            continue
        cut = max(level + _SHARE * (values[v, u] - level), values[v, u] - contrast[y, x])
        downs, acrosses = np.nonzero(values[top : v + _NEAR + 1, left : u + _NEAR + 1] >= min(cut, values[v, u]))
        width, height = 5 * acrosses.std() + 3, 5 * downs.std() + 3
        found.append(
            (left + acrosses.mean() + (1 - width) / 2, top + downs.mean() + (1 - height) / 2, width, height, ratio)
        )
    return found
