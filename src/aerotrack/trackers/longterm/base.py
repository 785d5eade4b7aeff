"""What the long-term trackers share: each gives a local tracker, and the layer does the rest."""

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
    """A tracker that notices when its target is lost, and searches for it.

    A subclass gives `_local_tracker`, and a `settings_class` that has the fields of `LongTermSettings`.
    """

    def _start(self, picture: Picture, box: Box) -> TargetTracker:
        camera = camera_motion_from(picture) if self.settings.camera_motion else StillCamera()
        local_tracker = self._local_tracker(picture, box)
        return LongTermLoop(picture, box, local_tracker, camera, self.settings)

    @abstractmethod
    def _local_tracker(self, picture: Picture, box: Box) -> LocalTracker[Any]:
        """Start the short-term tracker that the layer will steer.

        Parameters
        ----------
        picture : Picture
            The first frame.
        box : Box
            The target in it, in pixels.

        Returns
        -------
        LocalTracker
            A new one, which has learnt this target.
        """
