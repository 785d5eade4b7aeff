"""A Siamese tracker that runs its authors' checkpoint."""

from abc import abstractmethod
from typing import Any

from aerotrack.core.boxes import Box
from aerotrack.imaging.picture import Picture
from aerotrack.networks import loading
from aerotrack.networks.weights.catalogue import Checkpoint
from aerotrack.trackers.base import TargetTracker, Tracker
from aerotrack.trackers.guard import Guarded


class SiameseTracker(Tracker):
    checkpoint: Checkpoint

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self._network = loading.load_siamese(self.checkpoint, self.settings.device)

    def _start(self, picture: Picture, box: Box) -> TargetTracker:
        return Guarded(picture, box, self._loop_for)

    @abstractmethod
    def _loop_for(self, picture: Picture, box: Box) -> TargetTracker: ...
