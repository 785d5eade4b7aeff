"""One-pass evaluation of one sequence, under each toolkit's rules."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from aerotrack.core.arrays import Floats
from aerotrack.core.boxes import overlap

DISTANCES = np.arange(51.0)
RELATIVE_DISTANCES = np.arange(51) / 100
OVERLAPS = np.linspace(0, 1, 21)
# MATLAB's 0:0.05:1 counts from both ends. The last bits decide ties, and with them some third decimals.
_MATLAB_OVERLAPS = np.array([k * 0.05 if k <= 10 else 1 - (20 - k) * 0.05 for k in range(21)])


class Curves(NamedTuple):
    """The share of frames that pass each threshold."""

    by_distance: Floats
    by_relative_distance: Floats
    by_overlap: Floats

    @property
    def precision(self) -> float:
        return float(self.by_distance[20])

    @property
    def normalised_precision(self) -> float:
        """Within 0.2 of the target's size."""
        return float(self.by_relative_distance[20])

    @property
    def auc(self) -> float:
        return float(self.by_overlap.mean())

    @property
    def success(self) -> float:
        """At an overlap of 0.5."""
        return float(self.by_overlap[10])

    def measures(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in ("precision", "normalised_precision", "auc", "success")}


def mean_curves(all_curves: Iterable[Curves]) -> Curves:
    columns = list(zip(*all_curves, strict=True))
    return Curves(*(sum(column[1:], column[0]) / len(column) for column in columns))


class _Errors(NamedTuple):
    distance: Floats
    relative_distance: Floats
    overlap: Floats


@dataclass(frozen=True)
class Protocol:
    errors: Callable[[Floats, Floats], _Errors]
    overlaps: Floats

    def curves(self, boxes: ArrayLike, truth: ArrayLike) -> Curves:
        """Both hold a row for every frame, in the annotation file's coordinates."""
        errors = self.errors(np.array(boxes, float), np.asarray(truth, float))
        frames = max(len(errors.overlap), 1)

        def at_most(values: Floats, thresholds: Floats) -> Floats:
            return np.searchsorted(np.sort(values), thresholds, side="right") / frames  # NaN sorts last.

        above = np.searchsorted(np.sort(-errors.overlap), -self.overlaps) / frames
        return Curves(at_most(errors.distance, DISTANCES), at_most(errors.relative_distance, RELATIVE_DISTANCES), above)


def _centres(boxes: Floats) -> Floats:
    return boxes[:, :2] + (boxes[:, 2:] - 1) / 2


def _measure(boxes: Floats, truth: Floats, hits: ArrayLike, misses: ArrayLike) -> _Errors:
    """Frames in `hits` pass every distance, and those in `misses` fail every overlap."""
    with np.errstate(all="ignore"):
        offsets = _centres(boxes) - _centres(truth)
        distances = (np.sqrt(d[:, 0] ** 2 + d[:, 1] ** 2) for d in (offsets, offsets / truth[:, 2:]))
        distance, relative = (np.where(hits, -1, values) for values in distances)
        return _Errors(distance, relative, np.where(misses, -1, np.minimum(overlap(boxes, truth), 1)))


def _official(boxes: Floats, truth: Floats) -> _Errors:
    """The MATLAB toolkits of UAV123, UAVDT, VisDrone and DTB70."""
    empty = np.isnan(boxes).all(axis=1) | (boxes[:, 2] <= 0) | (boxes[:, 3] <= 0)
    repaired = empty & ~np.isnan(truth).any(axis=1)
    boxes = boxes[np.maximum.accumulate(np.where(repaired, 0, np.arange(len(boxes))))]
    boxes[0] = truth[0]
    invalid = ~(truth > 0).all(axis=1)
    return _measure(boxes, truth, invalid, invalid)


def _got10k(boxes: Floats, truth: Floats) -> _Errors:
    boxes[0] = truth[0]
    labelled = ~np.isnan(truth).any(axis=1)
    return _measure(boxes[labelled], truth[labelled], False, False)


def _pysot(boxes: Floats, truth: Floats) -> _Errors:
    return _measure(boxes, truth, ~(_centres(truth) > 0).all(axis=1), ~(truth[:, 2:] > 0).all(axis=1))


PROTOCOLS = {
    "official": Protocol(_official, _MATLAB_OVERLAPS),
    "got10k": Protocol(_got10k, OVERLAPS),
    "pysot": Protocol(_pysot, OVERLAPS),
}
