"""What a tracker's author writes. `Tracker` puts the checks of users' input round it."""

from typing import Protocol

from aerotrack.core.boxes import Box
from aerotrack.core.results import Result
from aerotrack.imaging.picture import Picture


class TargetTracker(Protocol):
    """All that a tracker knows about one target. Each `Tracker.init` makes a new one, from a picture and a box."""

    def update(self, picture: Picture) -> Result:
        """Find the target in the next frame, and learn from it.

        Parameters
        ----------
        picture : Picture
            Of the same size as the first. Its `elapsed` gives the seconds since the last one.

        Returns
        -------
        Result
            With a finite box that has an area, even if the target is lost.
        """

    def correct(self, picture: Picture, box: Box) -> None:
        """Go on from a box that is known to be right, and keep what was learnt.

        Parameters
        ----------
        picture : Picture
            The one that `update` last saw, or the next.
        box : Box
            In pixels. At least part of it is in the frame.
        """
