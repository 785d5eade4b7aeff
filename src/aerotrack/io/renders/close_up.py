"""A steady close-up video that follows the first target."""

import math
from pathlib import Path

from aerotrack.core.results import State
from aerotrack.core.steps import Step
from aerotrack.imaging.camera import GridFlow
from aerotrack.imaging.picture import Picture
from aerotrack.io.renders.encoder import VideoWriter
from aerotrack.numerics.motion_model import MotionModel

_PIXELS, _TARGET_SIZES, _LEAST_SIDE = 640, 3.0, 96.0
_CENTRE_SECONDS, _ZOOM_SECONDS = 0.15, 1.0


class CloseUp:
    """The view moves with the camera, which cancels its shake, and eases towards the box, which hides its jitter."""

    def __init__(self, path: Path, fps: float) -> None:
        self._writer = VideoWriter(path, fps)
        self._view: MotionModel | None = None
        self._time, self._id = 0.0, 0

    def add(self, step: Step) -> None:
        picture = Picture(step.image, max(step.time - self._time, 0))
        self._time = step.time
        if self._view is None:
            self._id, self._view, self._camera = step.targets[0].id, MotionModel.at(step.result.box), GridFlow(picture)
        view = self._view
        view.predict(self._camera.measure(picture), picture.elapsed)
        result = next((target.result for target in step.targets if target.id == self._id), None)
        if result:
            near = view.box.towards(result.box, -math.expm1(-picture.elapsed / _CENTRE_SECONDS))
            zoomed = view.box.towards(
                result.box, -math.expm1(-picture.elapsed / _ZOOM_SECONDS) * (result.state != State.LOST)
            )
            strayed = abs(complex(*near.centre) - complex(*result.box.centre)) > max(view.size)
            view.see(near.around((result.box if strayed else near).centre, zoomed.size))
            view.velocity *= not strayed
        side = max(_TARGET_SIZES * max(view.size), _LEAST_SIDE)
        picture.expose_for(view.box)
        self._writer.write(picture.patch(view.box.centre, (side, side), (_PIXELS,) * 2, 2, fill=(0,) * 4), step.time)

    def close(self) -> None:
        self._writer.close()
