"""Whatever stood in the scene while the target was elsewhere is not the target."""

import math

from aerotrack.core.boxes import Box
from aerotrack.core.similarity import Similarity
from aerotrack.imaging.picture import Picture

_RENEWAL_SECONDS = 1.0


class BackgroundCheck:
    """Keeps one frame in which the target was beyond doubt, and how the camera has moved since."""

    picture: Picture
    target: Box

    def __init__(self, picture: Picture, target: Box) -> None:
        self._age = math.inf
        self.renew(picture, target)

    def renew(self, picture: Picture, target: Box) -> None:
        if self._age >= _RENEWAL_SECONDS:
            self.picture, self.target = picture.copy(), target
            self._camera, self._age, self._asked = Similarity(), 0.0, list[complex]()

    def predict(self, camera: Similarity, seconds: float) -> None:
        self._camera, self._age = camera.after(self._camera), self._age + seconds

    def unchecked_place(self, box: Box) -> Box | None:
        """Where this part of the scene lies in the kept frame, unless it is outside or was asked for before."""
        point, (width, height) = self._camera.undo(complex(*box.centre)), self.picture.size
        if not (0 <= point.real <= width and 0 <= point.imag <= height):
            return None
        if any(abs(point - asked) < min(box.size) for asked in self._asked):
            return None
        self._asked = [*self._asked[-15:], point]
        zoom = abs(self._camera.factor)
        return Box.around((point.real, point.imag), (box.w / zoom, box.h / zoom)).confined((width, height), 4)
