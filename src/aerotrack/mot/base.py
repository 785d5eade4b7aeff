"""What the loop over frames runs."""

from typing import Protocol

from aerotrack.core.frames import Frame
from aerotrack.core.steps import Target
from aerotrack.imaging.picture import Picture


class MultiTracker(Protocol):
    """Follows any number of targets. `MarkedTargets` starts from given boxes, and `DetectedTargets` from detections."""

    def update(self, frame: Frame, picture: Picture) -> list[Target]:
        """Find every target in the next frame.

        Parameters
        ----------
        frame : Frame
            Its number and time. Frames may come forwards or backwards, and a live source skips some.
        picture : Picture
            Its pixels, checked, with the seconds since the last frame. Work on it is shared by all who use it.

        Returns
        -------
        list of Target
            In the order of their ids.

        Raises
        ------
        InputError
            If the user's input for this frame is not usable. The loop adds the frame's number to the message.
        """
