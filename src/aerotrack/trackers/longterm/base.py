"""What the long-term trackers share: each gives a core, and the layer does the rest."""

from abc import abstractmethod
from typing import Any

from aerotrack.core.boxes import Box
from aerotrack.imaging.picture import Picture
from aerotrack.trackers.base import TargetTracker, Tracker
from aerotrack.trackers.guard import Guarded
from aerotrack.trackers.longterm.local_tracker import LocalTracker
from aerotrack.trackers.longterm.loop import LongTermLoop


class LongTermTracker(Tracker):
    def _start(self, picture: Picture, box: Box) -> TargetTracker:
        return Guarded(picture, box, self._loop_for)

    def _loop_for(self, picture: Picture, box: Box) -> TargetTracker:
        return LongTermLoop(picture, box, self._local_tracker(picture, box), self.settings)

    @abstractmethod
    def _local_tracker(self, picture: Picture, box: Box) -> LocalTracker[Any]: ...
