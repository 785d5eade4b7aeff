"""What the long-term trackers share: each gives a core, and the layer does the rest."""

from abc import abstractmethod
from typing import Any

from aerotrack.core.boxes import Box
from aerotrack.imaging.camera import StillCamera, camera_motion_from
from aerotrack.imaging.picture import Picture
from aerotrack.trackers.base import Tracker
from aerotrack.trackers.longterm.local_tracker import LocalTracker
from aerotrack.trackers.longterm.loop import LongTermLoop
from aerotrack.trackers.target_tracker import TargetTracker


class LongTermTracker(Tracker):
    def _start(self, picture: Picture, box: Box) -> TargetTracker:
        camera = camera_motion_from(picture) if self.settings.camera_motion else StillCamera()
        return LongTermLoop(picture, box, self._local_tracker(picture, box), camera, self.settings)

    @abstractmethod
    def _local_tracker(self, picture: Picture, box: Box) -> LocalTracker[Any]: ...
