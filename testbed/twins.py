"""Generated scenes in which identical cars drive over textured ground, at 30 frames a second."""

import cv2
import numpy as np

from aerotrack.core.boxes import Box
from aerotrack.core.frames import Frame

WIDTH, HEIGHT = 640, 360
FPS = 30
_NOISE = 3  # In grey levels.
_MARGIN = 200  # Cars may be this far beyond the frame.


def car(size=(48, 24), colour=(30, 30, 210)):
    """Return the picture of one that faces right."""
    body = np.full((24, 48, 3), colour, np.uint8)
    body[3:21, 30:37] = body[4:20, 7:11] = 40  # Windows.
    body[1:5, 45:] = body[19:23, 45:] = 235  # Lamps.
    return cv2.resize(body, size, interpolation=cv2.INTER_AREA)


class Road:
    """Draws frames. `bar` gives the columns, from and to, that an occluder covers."""

    def __init__(self, seed=0, bar=(0, 0)):
        self._random = np.random.default_rng(seed)
        self._bar = slice(*bar)
        texture = sum(strength * self._blotches(side) for side, strength in ((40, 25), (10, 18), (3, 12)))
        ground = np.clip(texture[..., None] + (90, 120, 105), 0, 255).astype(np.uint8)
        self._ground = np.pad(ground, ((_MARGIN, _MARGIN), (_MARGIN, _MARGIN), (0, 0)))
        self._noise = self._random.normal(0, _NOISE, (2 * HEIGHT, WIDTH, 3)).astype(np.int8)

    def frames(self, *cars):
        """Each car is a picture and a list of its top-left corners. Later cars cover earlier ones."""
        for number in range(len(cars[0][1])):
            wide = self._ground.copy()
            for picture, path in cars:
                left, top = (round(value) + _MARGIN for value in path[number])
                wide[top : top + picture.shape[0], left : left + picture.shape[1]] = picture
            image = wide[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN]
            image[:, self._bar] = 110
            row = self._random.integers(HEIGHT)
            yield Frame(number, number / FPS, cv2.add(image, self._noise[row : row + HEIGHT], dtype=cv2.CV_8U))

    def _blotches(self, side):
        coarse = self._random.normal(size=(HEIGHT // side, WIDTH // side))
        return cv2.resize(coarse, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)


def drive(start, step, count):
    """Return the corners of a car that moves by this step in each frame."""
    return [(start[0] + step[0] * number, start[1] + step[1] * number) for number in range(count)]


def box_of(picture, corner):
    return Box(*corner, picture.shape[1], picture.shape[0])
