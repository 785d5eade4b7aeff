"""Whatever stood in the scene while the target was elsewhere is not the target."""

import math
from collections import deque

from aerotrack.core.boxes import Box
from aerotrack.core.similarity import Similarity
from aerotrack.imaging.picture import Picture
from aerotrack.numerics.motion_model import MotionModel

# The kept frame is replaced at most this often, since that copies the whole of it.
_RENEWAL_SECONDS = 1.0
# This many of the latest places are not checked a second time.
_REMEMBERED_PLACES = 16
# In pixels. However far the camera has zoomed, no smaller box is looked up.
_SMALLEST_SIDE = 4


class BackgroundCheck:
    """Keeps one frame in which the target was beyond doubt, and how the camera has moved since."""

    picture: Picture
    """The kept frame."""
    target: Box
    """Where the target was in it."""

    def __init__(self, picture: Picture, target: Box) -> None:
        self._age_seconds = math.inf
        self.renew(picture, target)

    def renew(self, picture: Picture, target: Box) -> None:
        """Keep this frame, in which the target is beyond doubt, unless the kept one is still fresh."""
        if self._age_seconds < _RENEWAL_SECONDS:
            return
        self.picture = picture.copy()
        self.target = target
        self._age_seconds = 0.0
        self._camera_since = Similarity()
        self._checked: deque[complex] = deque(maxlen=_REMEMBERED_PLACES)

    def predict(self, camera: Similarity, seconds: float) -> None:
        """Take in the camera's motion up to the next frame."""
        self._camera_since = camera.after(self._camera_since)
        self._age_seconds += seconds

    def carried_forward(self, box: Box) -> MotionModel:
        """Return something that stood in this box of the kept frame, as if it had not moved since."""
        point = self._camera_since.move(complex(*box.centre))
        return MotionModel(point, box.size, unseen=self._age_seconds)

    def unchecked_place(self, box: Box) -> Box | None:
        """Return where a box of the current frame lies in the kept one.

        The answer is None if the place is outside the kept frame, or was checked before.
        """
        point = self._camera_since.undo(complex(*box.centre))
        width, height = self.picture.size
        if not (0 <= point.real <= width and 0 <= point.imag <= height):
            return None
        if any(abs(point - checked) < min(box.size) for checked in self._checked):
            return None
        zoom = abs(self._camera_since.factor)
        place = Box.around((point.real, point.imag), (box.w / zoom, box.h / zoom))
        return place.confined(self.picture.size, _SMALLEST_SIDE)

    def note_checked(self, place: Box) -> None:
        """Remember that this place in the kept frame needs no further check."""
        self._checked.append(complex(*place.centre))
