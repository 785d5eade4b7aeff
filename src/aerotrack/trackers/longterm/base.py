"""What the long-term trackers share: each gives a core, and the layer does the rest."""

from abc import abstractmethod
from typing import Any

from aerotrack.core.boxes import Box
from aerotrack.imaging.picture import Picture
from aerotrack.trackers.base import Follower, Tracker
from aerotrack.trackers.guard import Guarded
from aerotrack.trackers.longterm.local_tracker import Core
from aerotrack.trackers.longterm.loop import LongTermFollower


class LongTermTracker(Tracker):
    def _start(self, picture: Picture, box: Box) -> Follower:
        return Guarded(picture, box, self._follower_for)

    def _follower_for(self, picture: Picture, box: Box) -> Follower:
        return LongTermFollower(picture, box, self._core(picture, box), self.settings)

    @abstractmethod
    def _core(self, picture: Picture, box: Box) -> Core[Any]: ...
