"""A Siamese tracker that runs its authors' checkpoint."""

from typing import Any

from aerotrack.networks import loading
from aerotrack.networks.weights.catalogue import Checkpoint
from aerotrack.trackers.base import Tracker


class SiameseTracker(Tracker):
    """Loads the network of a subclass's `checkpoint`, on the device that its settings name."""

    checkpoint: Checkpoint

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self._network = loading.load_siamese(self.checkpoint, self.settings.device)
