"""NanoTrack v3 (Honglin Chu), as published: a small Siamese network with a fixed template."""

from typing import Any

from aerotrack.core.arrays import Floats
from aerotrack.core.boxes import Box
from aerotrack.imaging.crops import Crop
from aerotrack.imaging.picture import Picture
from aerotrack.networks.architectures.nanotrack import STRIDE, NanotrackNetwork
from aerotrack.networks.weights.catalogue import NANOTRACK
from aerotrack.networks.weights.store import verified_folder
from aerotrack.trackers.base import Tracker
from aerotrack.trackers.siamese.proposals import ProposalLoop, ProposalSettings
from aerotrack.trackers.target_tracker import TargetTracker

# The side of the search crop in the network, as published.
_SEARCH_PIXELS = 255


class NanotrackLoop(ProposalLoop):
    """Matches each crop with a head that has the first frame's template built in."""

    def __init__(self, picture: Picture, box: Box, network: NanotrackNetwork, settings: ProposalSettings) -> None:
        super().__init__(picture, box, settings, _SEARCH_PIXELS)
        self._network = network
        template = network.embed(self._template_crop(picture, box).planes())
        self._head = network.head(template, _SEARCH_PIXELS)

    def _propose(self, crop: Crop) -> tuple[Floats, Floats]:
        features = self._network.embed(crop.planes())
        scores, distances = self._head.match(features)
        return crop.boxes_from_distances(distances, STRIDE), scores


class Nanotrack(Tracker):
    """NanoTrack without the long-term layer."""

    name = "nanotrack"
    settings_class = ProposalSettings

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self._network = NanotrackNetwork(verified_folder(NANOTRACK))

    def _start(self, picture: Picture, box: Box) -> TargetTracker:
        return NanotrackLoop(picture, box, network=self._network, settings=self.settings)
