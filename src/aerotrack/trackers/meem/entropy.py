"""MEEM's rating of its experts. A good one is sure that exactly one of the likely places holds the target."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from aerotrack.core.arrays import Floats

# A peak counts if it rises this share of the way from the map's lowest chance to its highest.
_PROMINENCE = 0.9
# The most peaks that one expert puts forward. A flat map is all peaks.
_MOST_PEAKS = 10

Places = NDArray[np.intp]
"""(places, 2): rows and columns of a map."""


class Rating(NamedTuple):
    """How the experts did in one frame."""

    merits: list[float]
    """Of each expert. Higher is better."""
    disagree: bool
    """Whether their best places differ."""


def rate_experts(log_chances: Floats, radius: float, entropy_weight: float) -> Rating:
    """Rate each expert's map, of an (experts, rows, columns) array. Places within `radius` cells count as one."""
    peaks = [_peaks(each, radius) for each in log_chances]
    candidates = _distinct(np.concatenate(peaks), radius)
    merits = []
    for own_chances, own_peaks in zip(log_chances, peaks, strict=True):
        places = _snapped(candidates, own_peaks, radius)
        merits.append(_merit(own_chances, places, entropy_weight))
    best_places = np.array([own_peaks[0] for own_peaks in peaks])
    return Rating(merits, disagree=len(_distinct(best_places, radius)) > 1)


def _peaks(log_chances: Floats, radius: float) -> Places:
    """Return the prominent local maxima, highest first."""
    chances = np.exp(log_chances - log_chances.max())
    odd_side = int(radius) | 1
    is_peak = chances == cv2.dilate(chances, np.ones((odd_side, odd_side), np.uint8))
    is_peak &= chances >= chances.min() + _PROMINENCE * np.ptp(chances) - 1e-12
    highest_first = np.argsort(-chances[is_peak])
    return np.argwhere(is_peak)[highest_first[:_MOST_PEAKS]]


def _distinct(places: Places, radius: float) -> Places:
    """Return the places that are not near an earlier one."""
    near = np.linalg.norm(places[:, None] - places, axis=2) < radius
    near_an_earlier = np.tril(near, -1).any(axis=1)
    return places[~near_an_earlier]


def _snapped(places: Places, peaks: Places, radius: float) -> Places:
    """Move each place to the nearest of an expert's own peaks, if there is one within the radius."""
    distances = np.linalg.norm(places[:, None] - peaks, axis=2)
    has_peak = distances.min(axis=1, keepdims=True) < radius
    return np.where(has_peak, peaks[distances.argmin(axis=1)], places)


def _merit(log_chances: Floats, places: Places, entropy_weight: float) -> float:
    """Return the log-likelihood that exactly one place is the target, less λ times the entropy of which one it is."""
    log_present = log_chances[tuple(places.T)]
    log_absent = np.log1p(-np.exp(log_present))
    log_likelihoods = log_present + log_absent.sum() - log_absent  # Of being here, and at none of the others.
    shares = softmax(log_likelihoods)
    entropy = -np.sum(shares * np.log(shares + 1e-300))
    return float(log_likelihoods.max() - entropy_weight * entropy)
