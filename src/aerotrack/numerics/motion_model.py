"""A box that moves with the camera and at its own speed. Points are complex numbers, x + iy."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from aerotrack.core.arrays import Complexes, Floats, Pair
from aerotrack.core.boxes import Box
from aerotrack.core.similarity import Similarity

_CRUISING_SECONDS = 1.5  # An unseen object keeps its speed for this long,
_COASTING_SECONDS = 1.5  # and then slows down with this time constant.
_VELOCITY_SECONDS = 0.25  # The time constant with which the velocity follows the sightings.
_LONG_GAP_SECONDS = 0.5  # After a gap this long, one sighting would otherwise all but replace the velocity.
_LONG_GAP_GAIN = 0.5  # The share of the velocity's error that such a sighting corrects.

_REACH = 0.35  # In spans: the distance from the predicted place at which nearness is a half.
_REACH_A_SECOND = 0.6  # In spans: how much the reach grows for each second unseen.


def centres(boxes: Floats) -> Complexes:
    """The centre of each row of x, y, w, h."""
    return boxes @ np.array([1, 1j, 0.5, 0.5j])


@dataclass
class MotionModel:
    """A constant-velocity model of one object. Call `predict` for each frame, then `update` if it was found."""

    position: complex
    """Of the centre, in pixels."""
    size: Pair
    velocity: complex = 0j
    """Pixels a second, against the scene."""
    unseen: float = 0.0
    """Seconds since it was last seen."""
    sightings: int = 0

    @classmethod
    def at(cls, box: Box) -> Self:
        """Start at rest on this box."""
        return cls(complex(*box.centre), box.size)

    @property
    def box(self) -> Box:
        return Box.around((self.position.real, self.position.imag), self.size)

    def nearness(self, points: Complexes, span: float, widening: bool = True) -> Floats:
        """1 at the predicted place, and a half at a distance in proportion to `span`, which is in pixels.

        With `widening`, that distance grows while the object is unseen.
        """
        growth = _REACH_A_SECOND * self.unseen if widening else 0.0
        reach = span * (_REACH + growth)
        return 1 / (1 + (abs(points - self.position) / reach) ** 2)

    def predict(self, camera: Similarity, seconds: float) -> None:
        """Move on by this long, in which the picture moved by `camera`."""
        slowing = math.exp(-seconds / _COASTING_SECONDS) if self.unseen > _CRUISING_SECONDS else 1
        self.velocity *= camera.factor * slowing
        self.position = camera.move(self.position) + self.velocity * seconds
        self.unseen += seconds

    def update(self, box: Box) -> None:
        """Move to where the object was found, and correct the velocity by the prediction's error."""
        position = complex(*box.centre)
        if self.unseen:
            if self.unseen < _LONG_GAP_SECONDS:
                # The first few sightings are averaged, so that the velocity need not climb slowly from zero.
                gain = max(1 - math.exp(-self.unseen / _VELOCITY_SECONDS), 1 / (self.sightings + 1))
            else:
                gain = _LONG_GAP_GAIN
            self.velocity += gain * (position - self.position) / self.unseen
        self.position = position
        self.size = box.size
        self.unseen = 0.0
        self.sightings += 1
