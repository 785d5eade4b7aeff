"""A box that moves with the camera and at its own speed. Points are complex numbers, x + iy."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from aerotrack.core.arrays import Complexes, Floats, Pair
from aerotrack.core.boxes import Box
from aerotrack.core.similarity import Similarity

_COASTING_SECONDS = 1.5
_VELOCITY_SECONDS = 0.25
_LONG_GAP_SECONDS = 0.5
_REACH, _REACH_A_SECOND = 0.35, 0.6  # In spans.


def centres(boxes: Floats) -> Complexes:
    return boxes @ np.array([1, 1j, 0.5, 0.5j])


@dataclass
class MotionModel:
    position: complex
    size: Pair
    velocity: complex = 0j
    """Pixels a second, against the scene."""
    unseen: float = 0.0
    """Seconds since it was last seen."""
    sightings: int = 0

    @classmethod
    def at(cls, box: Box) -> Self:
        return cls(complex(*box.centre), box.size)

    @property
    def box(self) -> Box:
        return Box.around((self.position.real, self.position.imag), self.size)

    def nearness(self, points: Complexes, span: float, widening: bool = True) -> Floats:
        """1 at the predicted place, and a half at a distance that grows while it is unseen."""
        reach = span * (_REACH + _REACH_A_SECOND * self.unseen * widening)
        return 1 / (1 + (abs(points - self.position) / reach) ** 2)

    def predict(self, camera: Similarity, seconds: float) -> None:
        slowing = math.exp(-seconds / _COASTING_SECONDS) if self.unseen else 1
        self.velocity *= camera.factor * slowing
        self.position = camera.move(self.position) + self.velocity * seconds
        self.unseen += seconds

    def see(self, box: Box) -> None:
        position = complex(*box.centre)
        if self.unseen:
            gain = max(1 - math.exp(-self.unseen / _VELOCITY_SECONDS), 1 / (self.sightings + 1))
            self.velocity += (
                (gain if self.unseen < _LONG_GAP_SECONDS else 0.5) * (position - self.position) / self.unseen
            )
        self.position, self.size, self.unseen = position, box.size, 0.0
        self.sightings += 1
