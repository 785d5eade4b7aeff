"""How the picture moves when the camera does. Points are complex numbers, x + iy."""

from typing import NamedTuple

import numpy as np

from aerotrack.core.arrays import Floats


class Similarity(NamedTuple):
    """A turn, zoom and shift of the image plane. Without arguments, it moves nothing."""

    factor: complex = 1
    """Its magnitude is the zoom, and its phase the turn."""
    shift: complex = 0
    """In pixels."""

    def move(self, point: complex) -> complex:
        """Where a point of the scene goes."""
        return self.factor * point + self.shift

    def undo(self, point: complex) -> complex:
        """Where a point of the scene came from."""
        return (point - self.shift) / self.factor

    def after(self, earlier: "Similarity") -> "Similarity":
        """The earlier motion and then this one, as one."""
        return Similarity(self.factor * earlier.factor, self.move(earlier.shift))

    def inverse(self) -> "Similarity":
        """The motion that leads back."""
        return Similarity(1 / self.factor, self.undo(0))

    def matrix(self) -> Floats:
        """The 2 × 3 matrix that OpenCV's warps take."""
        factor = complex(self.factor)
        shift = complex(self.shift)
        return np.array([[factor.real, -factor.imag, shift.real], [factor.imag, factor.real, shift.imag]])
