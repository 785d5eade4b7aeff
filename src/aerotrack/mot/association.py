"""Early association: pairing predicted tracks with detections, in time that grows with their number."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching
from scipy.spatial import KDTree

from aerotrack.core.arrays import Complexes, Floats

Indices = NDArray[np.intp]

_NEAREST = 6


def nearby(tracks: Complexes, detections: Complexes) -> Indices:
    """For each track, its few nearest detections."""
    tree = KDTree(np.column_stack([detections.real, detections.imag]))
    return tree.query(np.column_stack([tracks.real, tracks.imag]), range(1, min(_NEAREST, len(detections)) + 1))[1]


def best_pairs(candidates: Indices, gains: Floats, detections: int) -> tuple[Indices, Indices]:
    """The tracks and detections whose pairing has the greatest total gain. A track may stay alone, for a gain of 0."""
    tracks, places = np.nonzero(gains > 0)
    alone, top = np.arange(len(gains)), gains.max(initial=0) + 1
    rows, columns = np.concatenate([tracks, alone]), np.concatenate([candidates[tracks, places], detections + alone])
    costs = np.concatenate([top - gains[tracks, places], np.full(len(alone), top)])
    rows, columns = min_weight_full_bipartite_matching(
        csr_array((costs, (rows.astype(np.int32), columns.astype(np.int32))))
    )
    return rows[columns < detections], columns[columns < detections]
