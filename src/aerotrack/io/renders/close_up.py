"""A steady close-up video that follows the first target."""

import math
from pathlib import Path

from aerotrack.core.boxes import Box
from aerotrack.core.results import Result, State
from aerotrack.core.steps import Step
from aerotrack.imaging.camera import camera_motion_from
from aerotrack.imaging.picture import Picture
from aerotrack.io.exports.base import Context
from aerotrack.io.renders.encoder import VideoWriter
from aerotrack.numerics.motion_model import MotionModel

# The video's height and width, in pixels.
_SHAPE = (640, 640)
# It shows a square of this many times the target's longer side,
_TARGET_SIDES = 3.0
# but of at least this many pixels of the frame, so that a tiny target keeps some surroundings.
_SMALLEST_SIDE = 96.0
# Where the square shrinks, each pixel is the mean of up to this many samples a side.
_SMOOTHING = 2
# What lies beyond the frame.
_BLACK = (0, 0, 0, 0)

# The time constants, in seconds, with which the view eases towards the box's centre,
_CENTRE_SECONDS = 0.15
# and towards its size.
_ZOOM_SECONDS = 1.0


class CloseUp:
    """A sink that writes a square video of the first step's first target."""

    def __init__(self, path: Path, context: Context) -> None:
        self._writer = VideoWriter(path, context.fps)
        self._view: _SteadyView | None = None
        self._time = 0.0

    def add(self, step: Step) -> None:
        if self._view is None and not step.targets:
            return
        elapsed = max(step.time - self._time, 0)
        self._time = step.time
        picture = Picture(step.image, elapsed, step.source_frame.pose)
        if self._view is None:
            self._view = _SteadyView(step, picture)
        box = self._view.update(step, picture)

        side = max(_TARGET_SIDES * max(box.size), _SMALLEST_SIDE)
        picture.expose_for(box)
        patch = picture.patch(box.centre, (side, side), _SHAPE, smoothing=_SMOOTHING, fill=_BLACK)
        self._writer.write(patch, step.time)

    def close(self) -> None:
        self._writer.close()


class _SteadyView:
    """A box that moves with the camera, which cancels its shake, and eases towards a target, which hides its jitter."""

    def __init__(self, first: Step, picture: Picture) -> None:
        target = first.targets[0]
        self._target_id = target.id
        self._motion = MotionModel.at(target.result.box)
        self._camera = camera_motion_from(picture)

    def update(self, step: Step, picture: Picture) -> Box:
        """Move on to this step, and return the box. It coasts while the step lacks the target."""
        self._motion.predict(self._camera.measure(picture), picture.elapsed)
        for target in step.targets:
            if target.id == self._target_id:
                self._ease_towards(target.result, picture.elapsed)
                break
        return self._motion.box

    def _ease_towards(self, result: Result, elapsed: float) -> None:
        predicted = self._motion.box
        centre = predicted.towards(result.box, _eased_share(elapsed, _CENTRE_SECONDS)).centre
        size = predicted.size
        if result.state != State.LOST:
            size = predicted.towards(result.box, _eased_share(elapsed, _ZOOM_SECONDS)).size

        lag = abs(complex(*centre) - complex(*result.box.centre))
        if lag > max(predicted.size):
            # The target has jumped, as when it is found again. Cut to it, and do not take the jump for speed.
            self._motion.update(Box.around(result.box.centre, size))
            self._motion.velocity = 0j
        else:
            self._motion.update(Box.around(centre, size))


def _eased_share(elapsed: float, time_constant: float) -> float:
    """Return the share of a gap that exponential smoothing closes in this time: 1 − exp(−t / τ)."""
    return -math.expm1(-elapsed / time_constant)
