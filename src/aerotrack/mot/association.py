"""Early association: pairing predicted tracks with detections, in time that grows with their number."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching
from scipy.spatial import KDTree

from aerotrack.core.arrays import Complexes, Floats, Indices

# A track's own detection is among this many nearest, even in a queue of cars.
_NEAREST = 6


def nearby(tracks: Complexes, detections: Complexes) -> Indices:
    """A row for each track, of its few nearest detections."""
    tree = KDTree(np.column_stack([detections.real, detections.imag]))
    ranks = range(1, min(_NEAREST, len(detections)) + 1)
    _, nearest = tree.query(np.column_stack([tracks.real, tracks.imag]), ranks)
    return nearest


def best_pairs(candidates: Indices, gains: Floats, detections: int) -> tuple[Indices, Indices]:
    """The tracks and detections whose pairing has the greatest total gain.

    `gains` has a value for each of the `candidates`. A track may stay alone, for a gain of 0.
    """
    tracks, places = np.nonzero(gains > 0)
    # The solver pairs every row, so each track gets a column of its own that stands for staying alone.
    alone = np.arange(len(gains))
    rows = np.concatenate([tracks, alone]).astype(np.int32)
    columns = np.concatenate([candidates[tracks, places], detections + alone]).astype(np.int32)
    # It seeks the least cost, and takes a cost of 0 for no edge at all.
    ceiling = gains.max(initial=0) + 1
    costs = np.concatenate([ceiling - gains[tracks, places], np.full(len(alone), ceiling)])
    rows, columns = min_weight_full_bipartite_matching(csr_array((costs, (rows, columns))))
    paired = columns < detections
    return rows[paired], columns[paired]
