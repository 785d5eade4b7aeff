"""A generated aerial scene with exact ground truth, for the demo and the tests."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from aerotrack.core.arrays import Floats, Image
from aerotrack.core.boxes import Box
from aerotrack.core.frames import Frame

# Lengths are in ground units. The ground is one square tile, repeated.
_TILE = 1024
_ROAD = 512
_CAR = np.array([40, 20])
_LANE = 17
_SPEED = 3.0
_FIELDS = [(62, 112, 78), (84, 138, 112), (96, 140, 160), (70, 100, 120), (58, 96, 62)]
_RED = (45, 45, 200)
# Lane, start, speed and colour. The red ones are the look-alikes.
_TRAFFIC = [(-1, 330, -2.0, _RED), (-1, 760, -2.0, (225, 225, 225)), (1, -110, _SPEED, (50, 70, 190)),
            (1, 130, _SPEED, (170, 110, 50)), (-1, 80, -2.0, _RED)]  # fmt: skip


@dataclass(frozen=True)
class Scene:
    """A red car on a road, filmed by a swaying, zooming camera. It passes look-alikes and an overpass."""

    length: int = 240
    size: tuple[int, int] = (640, 360)
    car_length: float = 40.0
    """In pixels, in the first frame."""
    occluder_width: float = 0.35
    """In car lengths: above 1, the car is hidden for a while. It arrives there near frame 100."""
    seed: int = 0
    fps: float = 30.0

    @property
    def files(self) -> list[Path]:
        return []

    def __iter__(self) -> Iterator[Frame]:
        for number in range(self.length):
            yield Frame(number, number / self.fps, self.image(number))

    def box(self, number: int) -> Box:
        """The tight box round the whole car, hidden or not."""
        camera = self._camera(number)
        x, y = (camera @ [*self._target(number), 1])[:2]
        width, height = np.abs(camera[:2, :2]) @ _CAR
        return Box.around((float(x), float(y)), (float(width), float(height)))

    def hidden(self, number: int) -> bool:
        """Whether the overpass covers all of the car."""
        width = self._overpass.shape[1]
        return bool(abs(self._target(number)[0] - self._overpass_centre[0]) <= (width - _CAR[0]) / 2)

    def image(self, number: int) -> Image:
        camera = self._camera(number)
        image = cv2.warpAffine(self._ground, camera[:2], self.size, borderMode=cv2.BORDER_WRAP)
        for lane, start, speed, colour in _TRAFFIC:
            _paste(image, _car(colour, False), camera, (start + speed * number, _ROAD + lane * _LANE))
        _paste(image, _car(_RED, True), camera, self._target(number))
        if self.occluder_width:
            _paste(image, self._overpass, camera, self._overpass_centre)
        noise = np.random.default_rng([self.seed, number]).integers(0, 5, image.shape, np.uint8)
        return cv2.add(image, noise)

    def _target(self, number: int) -> tuple[float, float]:
        return _SPEED * number, _ROAD + _LANE + 2 * math.sin(number / 17)

    def _camera(self, number: int) -> Floats:
        """From the ground to the image."""
        phases = np.random.default_rng(self.seed).uniform(0, 2 * np.pi, 3)
        sway = np.sin(number / np.array([23, 13, 41]) + phases)
        zoom = self.car_length / _CAR[0] * (1 + 0.2 * math.sin(number / 45))
        turn = cv2.getRotationMatrix2D((0, 0), 7 * sway[2], zoom)[:, :2]
        spot = np.array(self.size) * (0.5 + np.array([0.12, 0.1]) * sway[:2])
        return np.vstack([np.column_stack([turn, spot - turn @ (_SPEED * number, _ROAD)]), [0, 0, 1]])

    @property
    def _overpass_centre(self) -> tuple[float, float]:
        return 100 * _SPEED + self._overpass.shape[1] / 2, _ROAD

    @cached_property
    def _overpass(self) -> Image:
        shape = 220, max(round(self.occluder_width * _CAR[0]), 1), 1
        concrete = np.random.default_rng(self.seed).integers(165, 185, shape, np.uint8)
        return np.dstack([concrete, concrete, concrete, np.full_like(concrete, 255)])

    @cached_property
    def _ground(self) -> Image:
        random = np.random.default_rng(self.seed)
        plots = np.array(_FIELDS, np.uint8)[random.integers(len(_FIELDS), size=(8, 8))]
        ground = cv2.resize(plots, (_TILE, _TILE), interpolation=cv2.INTER_NEAREST)
        for x, y, radius, shade in random.integers([0, 0, 5, 0], [_TILE, _TILE, 14, 30], (260, 4)).tolist():
            cv2.circle(ground, (x + 3, y + 3), radius, (35, 55, 40), -1, cv2.LINE_AA)
            cv2.circle(ground, (x, y), radius, (40, 80 + shade, 45), -1, cv2.LINE_AA)
        ground[_ROAD - 2 * _LANE : _ROAD + 2 * _LANE] = 95
        ground[_ROAD - 1 : _ROAD + 1, np.arange(_TILE) % 32 < 14] = 215
        grain = sum(cv2.resize(random.normal(0, 5, (n, n)), (_TILE, _TILE)) for n in (32, 128, 512))
        return np.clip(ground + np.atleast_3d(grain), 0, 250).astype(np.uint8)


def _car(colour: tuple[int, int, int], striped: bool) -> Image:
    car = np.full((_CAR[1], _CAR[0], 4), (*colour, 255), np.uint8)
    car[3:-3, 25:31, :3] = car[4:-4, 5:9, :3] = (50, 40, 35)
    if striped:
        car[7:-7, 11:23, :3] = 235
    car[[0, 0, -1, -1], [0, -1, 0, -1]] = 0
    return car


def _paste(image: Image, sprite: Image, camera: Floats, centre: tuple[float, float]) -> None:
    """Blend in a BGRA sprite that lies on the ground, at sub-pixel position."""
    sides = np.array(sprite.shape[1::-1])
    middle = (camera @ [*centre, 1])[:2]
    reach = np.abs(camera[:2, :2]) @ (sides / 2 + 1)
    left, top = np.maximum(middle - reach, 0).astype(int)
    right, bottom = np.minimum(middle + reach + 1, image.shape[1::-1]).astype(int)
    if right <= left or bottom <= top:
        return
    origin = middle - 0.5 - camera[:2, :2] @ ((sides - 1) / 2) - (left, top)
    layer = cv2.warpAffine(sprite, np.column_stack([camera[:2, :2], origin]), (right - left, bottom - top))
    region = image[top:bottom, left:right]
    region[:] = np.minimum(layer[..., :3] + region * (1 - layer[..., 3:] / 255), 255)
