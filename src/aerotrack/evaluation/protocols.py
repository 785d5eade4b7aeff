"""One-pass evaluation of one sequence, under each toolkit's rules."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from aerotrack.core.arrays import Floats
from aerotrack.core.boxes import overlap

DISTANCES = np.arange(51.0)
"""The precision plot's thresholds on the centre's error, in pixels."""
RELATIVE_DISTANCES = np.arange(51) / 100
"""The normalised precision plot's thresholds, in shares of the target's size."""
OVERLAPS = np.linspace(0, 1, 21)
"""The success plot's thresholds."""
# MATLAB's 0:0.05:1 counts from both ends. The last bits decide ties, and with them some third decimals.
_MATLAB_OVERLAPS = np.concatenate([np.arange(11) * 0.05, 1 - np.arange(9, -1, -1) * 0.05])

# Where papers read a single figure off each curve, as places in the thresholds.
_AT_20_PIXELS = 20
_AT_A_FIFTH_OF_THE_SIZE = 20
_AT_HALF_OVERLAP = 10

# As a distance this passes every threshold, and as an overlap it fails every one.
_BELOW_ALL_THRESHOLDS = -1


class Curves(NamedTuple):
    """The share of frames that pass each threshold."""

    by_distance: Floats
    by_relative_distance: Floats
    by_overlap: Floats

    @property
    def precision(self) -> float:
        """The share of frames with the centre within 20 pixels."""
        return float(self.by_distance[_AT_20_PIXELS])

    @property
    def normalised_precision(self) -> float:
        """The share of frames with the centre within 0.2 of the target's size."""
        return float(self.by_relative_distance[_AT_A_FIFTH_OF_THE_SIZE])

    @property
    def auc(self) -> float:
        """The area under the success curve."""
        return float(self.by_overlap.mean())

    @property
    def success(self) -> float:
        """The share of frames with an overlap above 0.5."""
        return float(self.by_overlap[_AT_HALF_OVERLAP])

    def measures(self) -> dict[str, float]:
        """The four single figures, by name."""
        return {name: getattr(self, name) for name in ("precision", "normalised_precision", "auc", "success")}


def mean_curves(all_curves: Iterable[Curves]) -> Curves:
    """The mean of each kind of curve, with equal weights."""
    means = []
    for same_kind in zip(*all_curves, strict=True):
        total = sum(same_kind[1:], start=same_kind[0])
        means.append(total / len(same_kind))
    return Curves(*means)


class _Errors(NamedTuple):
    """Each array has a value for each frame that counts."""

    distance: Floats
    relative_distance: Floats
    overlap: Floats


@dataclass(frozen=True)
class ScoringRules:
    """One toolkit's protocol: how it treats first frames, absent targets and empty boxes, and its thresholds."""

    errors: Callable[[Floats, Floats], _Errors]
    """It takes the tracker's boxes, which it may change, and the true ones."""
    overlap_thresholds: Floats

    def curves(self, boxes: ArrayLike, truth: ArrayLike) -> Curves:
        """Score one run. Both arguments are shaped (frames, 4), in the annotation file's coordinates."""
        errors = self.errors(np.array(boxes, float), np.asarray(truth, float))
        return Curves(
            by_distance=_share_at_most(errors.distance, DISTANCES),
            by_relative_distance=_share_at_most(errors.relative_distance, RELATIVE_DISTANCES),
            by_overlap=_share_above(errors.overlap, self.overlap_thresholds),
        )


def _share_at_most(values: Floats, thresholds: Floats) -> Floats:
    """For each threshold. NaN sorts last, so it passes none."""
    counts = np.searchsorted(np.sort(values), thresholds, side="right")
    return counts / max(len(values), 1)


def _share_above(values: Floats, thresholds: Floats) -> Floats:
    """For each threshold. The values are negated so that NaN, which sorts last, passes none."""
    counts = np.searchsorted(np.sort(-values), -thresholds)
    return counts / max(len(values), 1)


def _centres(boxes: Floats) -> Floats:
    """As the toolkits have them: midway between the first pixel and the last."""
    return boxes[:, :2] + (boxes[:, 2:] - 1) / 2


def _lengths(offsets: Floats) -> Floats:
    return np.sqrt(offsets[:, 0] ** 2 + offsets[:, 1] ** 2)


def _measure(boxes: Floats, truth: Floats, hits: ArrayLike = False, misses: ArrayLike = False) -> _Errors:
    """Frames flagged in `hits` pass every distance, and those in `misses` fail every overlap."""
    with np.errstate(all="ignore"):
        offsets = _centres(boxes) - _centres(truth)
        relative_offsets = offsets / truth[:, 2:]
        overlaps = np.minimum(overlap(boxes, truth), 1)
        return _Errors(
            distance=np.where(hits, _BELOW_ALL_THRESHOLDS, _lengths(offsets)),
            relative_distance=np.where(hits, _BELOW_ALL_THRESHOLDS, _lengths(relative_offsets)),
            overlap=np.where(misses, _BELOW_ALL_THRESHOLDS, overlaps),
        )


def _official(boxes: Floats, truth: Floats) -> _Errors:
    """The MATLAB toolkits of UAV123, UAVDT, VisDrone and DTB70.

    An empty box repeats the one before, and the first box is the truth. A frame whose true box has a number that is
    not positive is a hit for precision and a miss for success.
    """
    empty = np.isnan(boxes).all(axis=1) | (boxes[:, 2] <= 0) | (boxes[:, 3] <= 0)
    labelled = ~np.isnan(truth).any(axis=1)
    # A frame whose box is replaced counts as frame 0, so the running maximum is the last frame that kept its own.
    own_frames = np.where(empty & labelled, 0, np.arange(len(boxes)))
    boxes = boxes[np.maximum.accumulate(own_frames)]
    boxes[0] = truth[0]
    invalid = ~(truth > 0).all(axis=1)
    return _measure(boxes, truth, hits=invalid, misses=invalid)


def _got10k(boxes: Floats, truth: Floats) -> _Errors:
    """The got10k package. The first box is the truth, and frames without the target are dropped."""
    boxes[0] = truth[0]
    labelled = ~np.isnan(truth).any(axis=1)
    return _measure(boxes[labelled], truth[labelled])


def _pysot(boxes: Floats, truth: Floats) -> _Errors:
    """pysot. No box is changed. A frame without the target is a hit for precision and a miss for success."""
    has_centre = (_centres(truth) > 0).all(axis=1)
    has_area = (truth[:, 2:] > 0).all(axis=1)
    return _measure(boxes, truth, hits=~has_centre, misses=~has_area)


PROTOCOLS = {
    "official": ScoringRules(_official, _MATLAB_OVERLAPS),
    "got10k": ScoringRules(_got10k, OVERLAPS),
    "pysot": ScoringRules(_pysot, OVERLAPS),
}
