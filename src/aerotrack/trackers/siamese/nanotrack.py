"""NanoTrack v3 (Honglin Chu), as published: a small Siamese network with a fixed template."""

import math
from typing import Any

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.core.boxes import Box
from aerotrack.imaging.crops import Crop
from aerotrack.imaging.features.descriptors import pooled, unit_rows
from aerotrack.imaging.picture import Picture
from aerotrack.networks.architectures.nanotrack import STRIDE, NanotrackNetwork
from aerotrack.networks.weights.catalogue import NANOTRACK
from aerotrack.networks.weights.store import verified_folder
from aerotrack.trackers.base import Tracker
from aerotrack.trackers.siamese.proposals import ProposalLoop, ProposalSettings
from aerotrack.trackers.target_tracker import TargetTracker

# The side of the search crop in the network, as published.
_SEARCH_PIXELS = 255

# A box's appearance is the backbone's features at this many points a side.
_DESCRIPTOR_GRID = 3
# The log-odds that a box is on the target, from the cosine between its appearance and the given box's.
# benchmarks/fit_nanotrack_confidence.py fits them.
_BIAS = -7.2
_LIKENESS_WEIGHT = 13.0


class NanotrackLoop(ProposalLoop):
    """Matches each crop with a head that has the first frame's template built in.

    The network's score says that there is some object, and stays high when the target has gone. So the confidence
    comes from how much the box looks like the one that was given. It never changes the box.
    """

    def __init__(self, picture: Picture, box: Box, network: NanotrackNetwork, settings: ProposalSettings) -> None:
        super().__init__(picture, box, settings, _SEARCH_PIXELS)
        self._network = network
        template = network.embed(self._template_crop(picture, box).planes())
        self._head = network.head(template, _SEARCH_PIXELS)
        self.correct(picture, box)

    def correct(self, picture: Picture, box: Box) -> None:
        super().correct(picture, box)
        self._propose(Crop.around(picture, box, _SEARCH_PIXELS, self._fill))
        self._given_appearance = self._appearance()

    def _propose(self, crop: Crop) -> tuple[Floats, Floats]:
        features = self._network.embed(crop.planes())
        self._last_view = crop, features
        scores, distances = self._head.match(features)
        return crop.boxes_from_distances(distances, STRIDE), scores

    def _confidence(self, score: float) -> tuple[float, dict[str, float]]:
        likeness = float(self._appearance() @ self._given_appearance)
        confidence = 1 / (1 + math.exp(-_BIAS - _LIKENESS_WEIGHT * likeness))
        return confidence, {"score": score, "likeness": likeness}

    def _appearance(self) -> Floats:
        """Return the features of the present box in the last crop, at unit length."""
        crop, features = self._last_view
        del self._last_view  # With many targets, their crops would take much memory.
        channels_last = np.ascontiguousarray(features[0].transpose(1, 2, 0))
        in_cells = crop.in_cells(np.array([self._box]), STRIDE)
        return unit_rows(pooled(channels_last, in_cells, _DESCRIPTOR_GRID, _DESCRIPTOR_GRID))[0]


class Nanotrack(Tracker):
    """NanoTrack without the long-term layer."""

    name = "nanotrack"
    settings_class = ProposalSettings

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self._network = NanotrackNetwork(verified_folder(NANOTRACK))

    def _start(self, picture: Picture, box: Box) -> TargetTracker:
        return NanotrackLoop(picture, box, network=self._network, settings=self.settings)
