"""What a detector is."""

from typing import Protocol

from aerotrack.core.similarity import Similarity
from aerotrack.detectors.detections import Detections
from aerotrack.imaging.picture import Picture


class Detector(Protocol):
    """Finds objects in frames. It is made from the `DetectorSettings` and the mask of pixels to ignore."""

    def detect(self, picture: Picture, motion: Similarity) -> Detections:
        """Find every object in the next frame.

        Parameters
        ----------
        picture : Picture
            Its `pixels` are the frame as it came: grey, BGR or BGRA, in 8 or 16 bits. All have one size.
        motion : Similarity
            How the picture has moved since the last one, for a detector that compares frames.

        Returns
        -------
        Detections
            Boxes in pixels, scores from 0 to 1, and classes if it knows any. A score of 0.5 can start a track, and one
            of 0.25 can continue one. Boxes on ignored pixels may be left in.
        """
