"""Small bright or dark targets, by their relative local contrast against the clutter round them."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import cv2
import numpy as np

from aerotrack.core.arrays import Flags, Floats, Image
from aerotrack.core.similarity import Similarity
from aerotrack.detectors.detections import Detections
from aerotrack.detectors.rlcm import CELL, rlcm
from aerotrack.detectors.settings import DetectorSettings
from aerotrack.imaging.palettes import rainbow_of, temperatures
from aerotrack.imaging.picture import Picture
from aerotrack.numerics.jit import inlined, kernel

# A contrast of this many times the clutter scores 0.5.
_STRONG_RATIO = 4.8
# The setting `weak` is kept within these scores: at 0 all noise would be a target, and at 1 the ratio is infinite.
_WEAK_RANGE = 0.05, 0.99
# In spans of the frame's values. Without it, noise in a black sky has unbounded relative contrast.
_PEDESTAL = 4.0
# In levels. The span of a flat 16-bit frame is taken as this, so that its noise is not stretched into targets.
_LEAST_SPAN = 32
# In spans: one grey level, the clutter that even a perfectly smooth sky is given.
_LEAST_CLUTTER = 1 / 255

# A target lies within this many pixels of its brightest one. The ring of clutter begins there,
_NEAR = 8
# and ends here.
_FAR = 22
# The background's level is the mean of the ring's innermost pixels, this many deep.
_LEVEL_DEPTH = 4
# Clutter is the difference between pixels this far apart, which is about the size of the smallest targets.
_STRIDE = 3
# With no more differences than this, too much of the ring is ignored or outside the frame to judge it.
_FEWEST_DIFFERENCES = 40
# Sensors' outermost pixels are unreliable, and so are those this close to burnt-in text.
_RIM = 2
# A target's pixels rise above the background by at least this share of its peak.
_SHARE_OF_PEAK = 0.5
# A box's side is this many deviations of those pixels' places, and a margin in pixels.
_SIDE_DEVIATIONS = 5
_SIDE_MARGIN = 3


class ContrastDetector:
    """The threshold adapts to each place: a score of 0.5 means a contrast of `_STRONG_RATIO` times the clutter."""

    def __init__(self, settings: DetectorSettings, ignored: Flags) -> None:
        self._ignored = ignored
        self._has_looked = False
        self._rainbow: int | None = None
        weak = min(max(settings.weak, _WEAK_RANGE[0]), _WEAK_RANGE[1])
        self._least_ratio = _STRONG_RATIO * weak / (1 - weak)
        self._inversions = {"bright": [False], "dark": [True], "both": [False, True]}[settings.polarity]

    def detect(self, picture: Picture, motion: Similarity) -> Detections:
        grey = self._temperatures(picture)
        low, high = np.percentile(grey[::8, ::8], [1, 99]) if grey.dtype == np.uint16 else (0, 255)
        find = partial(self._find, grey, max(float(high - low), _LEAST_SPAN))
        with ThreadPoolExecutor() as pool:  # The polarities are independent, and the kernels release the GIL.
            rows = np.concatenate(list(pool.map(find, self._inversions)))
        ratios = rows[:, 4]
        return Detections(rows[:, :4], ratios / (ratios + _STRONG_RATIO))

    def _temperatures(self, picture: Picture) -> Image:
        """The grey picture or, for a rainbow palette, what it stands for."""
        if not self._has_looked:
            self._rainbow = rainbow_of(picture.pixels)
            self._has_looked = True
        return picture.grey() if self._rainbow is None else temperatures(picture.pixels, self._rainbow)

    def _find(self, grey: Image, span: float, inverted: bool) -> Floats:
        """Rows of x, y, w, h and the ratio to the clutter, for the bright targets or, if inverted, the dark ones."""
        values = (~grey if inverted else grey).astype(np.uint16)
        np.copyto(values, 0, where=self._ignored)
        contrast = rlcm(values, _PEDESTAL * span)
        summits = contrast == cv2.dilate(contrast, np.ones((CELL, CELL), np.uint8))
        summits &= contrast >= self._least_ratio * span * _LEAST_CLUTTER
        found = _targets(values, self._ignored, contrast, summits, span * _LEAST_CLUTTER, self._least_ratio)
        return np.array(found).reshape(-1, 5)


@kernel("UniTuple(f8, 2)(u2[:,::1], b1[:,::1], intp, intp, f8)")
def _surroundings(values: Image, ignored: Flags, y: int, x: int, most_clutter: float) -> tuple[float, float]:
    """The mean level close by, and the clutter: the RMS difference between nearby pixels in a ring.

    The clutter is infinite where it cannot be judged, and as soon as it is sure to pass `most_clutter`.
    """
    squares = 0.0
    differences = 0.0
    level_sum = 0.0
    level_count = 0.0
    for row in range(max(y - _FAR, 0), min(y + _FAR, len(values) - _STRIDE), 2):
        for column in range(max(x - _FAR, 0), min(x + _FAR, values.shape[1] - _STRIDE), 2):
            distance = max(abs(row + 1 - y), abs(column + 1 - x))
            if distance <= _NEAR:
                continue
            if ignored[row, column] or ignored[row + _STRIDE, column] or ignored[row, column + _STRIDE]:
                continue
            here = np.float64(values[row, column])
            squares += (values[row + _STRIDE, column] - here) ** 2 + (values[row, column + _STRIDE] - here) ** 2
            differences += 2
            if distance < _NEAR + _LEVEL_DEPTH:
                level_sum += here
                level_count += 1
        if squares > 2 * (most_clutter * _FAR) ** 2:
            return 0.0, np.inf
    clutter = np.sqrt(squares / differences) if differences > _FEWEST_DIFFERENCES else np.inf
    return level_sum / max(level_count, 1), clutter


@inlined
def _brightest_in_cell(values: Image, y: int, x: int) -> tuple[int, int]:
    """The measure is flat over a cell, so the pixels themselves say where the target is."""
    top = max(y - CELL // 2, 0)
    left = max(x - CELL // 2, 0)
    cell = values[top : y + CELL // 2 + 1, left : x + CELL // 2 + 1]
    down, across = divmod(cell.argmax(), cell.shape[1])
    return top + down, left + across


@inlined
def _is_unreliable(ignored: Flags, row: int, column: int) -> bool:
    rows, columns = ignored.shape
    if min(row, column, rows - 1 - row, columns - 1 - column) < _RIM:
        return True
    return bool(ignored[row - _RIM : row + _RIM + 1, column - _RIM : column + _RIM + 1].any())


@kernel("List(UniTuple(f8, 5))(u2[:,::1], b1[:,::1], f4[:,::1], b1[:,::1], f8, f8)")
def _targets(
    values: Image, ignored: Flags, contrast: Floats, summits: Flags, least_clutter: float, least_ratio: float
) -> list[tuple[float, float, float, float, float]]:
    """A box and a ratio to the clutter, for each summit of the contrast that stands out enough."""
    found = [(0.0, 0.0, 0.0, 0.0, 0.0)][:0]  # Numba cannot tell an empty list's type.
    seen = np.zeros(values.shape, np.bool_)
    for place in np.flatnonzero(summits):
        y, x = divmod(place, values.shape[1])
        if seen[y, x]:
            continue
        row, column = _brightest_in_cell(values, y, x)
        if seen[row, column]:
            continue
        seen[row, column] = True
        level, clutter = _surroundings(values, ignored, row, column, contrast[y, x] / least_ratio - least_clutter)
        ratio = contrast[y, x] / (clutter + least_clutter)
        if ratio < least_ratio:
            continue
        top = max(row - _NEAR, 0)
        left = max(column - _NEAR, 0)
        seen[top : row + _NEAR + 1, left : column + _NEAR + 1] = True
        if _is_unreliable(ignored, row, column):
            continue
        peak = values[row, column]
        cut = max(level + _SHARE_OF_PEAK * (peak - level), peak - contrast[y, x])
        downs, acrosses = np.nonzero(values[top : row + _NEAR + 1, left : column + _NEAR + 1] >= min(cut, peak))
        width = _SIDE_DEVIATIONS * acrosses.std() + _SIDE_MARGIN
        height = _SIDE_DEVIATIONS * downs.std() + _SIDE_MARGIN
        box_x = left + acrosses.mean() + (1 - width) / 2
        box_y = top + downs.mean() + (1 - height) / 2
        found.append((box_x, box_y, width, height, ratio))
    return found
