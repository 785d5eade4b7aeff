"""A generated aerial scene with exact ground truth, for the demo and the tests.

This module says where everything is in each frame, and `scenery` draws it. Lengths are in ground units, which are the
pixels of the ground's picture, unless they are said to be in pixels of the frame.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from aerotrack.core.arrays import Floats, Image, Pair
from aerotrack.core.boxes import Box
from aerotrack.core.frames import Frame
from aerotrack.io.sources import scenery
from aerotrack.io.sources.scenery import CAR_LENGTH, CAR_WIDTH, LANE_OFFSET, ROAD_Y, Colour

# Speeds along the road, in ground units a frame.
_TARGET_SPEED = 3.0
_ONCOMING_SPEED = -2.0
# The frame in which the target's centre reaches the overpass.
_OVERPASS_FRAME = 100

# Each wobble is a sine. Its pace is in frames a radian.
# The target weaves across its lane, by this many ground units.
_WEAVE = 2
_WEAVE_PACE = 17
# The camera zooms in and out, by this share.
_ZOOM = 0.2
_ZOOM_PACE = 45
# It pans, by these shares of the frame's width and height.
_PAN = (0.12, 0.1)
_PAN_PACES = (23, 13)
# It rolls, by this many degrees.
_ROLL = 7
_ROLL_PACE = 41

# Sensor noise is added to each pixel, from 0 to just under this many grey levels.
_NOISE_LEVELS = 5

_RED = (45, 45, 200)
_NEARLY_RED = (50, 70, 190)
_WHITE = (225, 225, 225)
_BLUE = (170, 110, 50)

_TARGET_LANE_Y = ROAD_Y + LANE_OFFSET
_ONCOMING_LANE_Y = ROAD_Y - LANE_OFFSET


class _Car(NamedTuple):
    """One of the other cars. The red ones are the target's look-alikes."""

    start_x: float
    y: float
    speed: float
    colour: Colour


_TRAFFIC = [
    _Car(start_x=330, y=_ONCOMING_LANE_Y, speed=_ONCOMING_SPEED, colour=_RED),
    _Car(start_x=760, y=_ONCOMING_LANE_Y, speed=_ONCOMING_SPEED, colour=_WHITE),
    _Car(start_x=-110, y=_TARGET_LANE_Y, speed=_TARGET_SPEED, colour=_NEARLY_RED),
    _Car(start_x=130, y=_TARGET_LANE_Y, speed=_TARGET_SPEED, colour=_BLUE),
    _Car(start_x=80, y=_ONCOMING_LANE_Y, speed=_ONCOMING_SPEED, colour=_RED),
]


@dataclass(frozen=True)
class Scene:
    """A `Source` of a red car on a road, filmed by a swaying, zooming camera. It passes look-alikes and an overpass."""

    length: int = 240
    """In frames."""
    size: tuple[int, int] = (640, 360)
    """The frame's width and height, in pixels."""
    car_length: float = 40.0
    """In pixels, in the first frame."""
    occluder_width: float = 0.35
    """Of the overpass, in car lengths: above 1, the car is hidden for a while. It arrives there near frame 100."""
    seed: int = 0
    fps: float = 30.0

    @property
    def files(self) -> list[Path]:
        return []

    def __iter__(self) -> Iterator[Frame]:
        for number in range(self.length):
            yield Frame(number, number / self.fps, self.image(number))

    def box(self, number: int) -> Box:
        """Return the tight box round the whole car in this frame, hidden or not."""
        camera = self._camera(number)
        x, y = scenery.in_frame(camera, _target_centre(number))
        width, height = scenery.upright_size(camera, np.array([CAR_LENGTH, CAR_WIDTH]))
        return Box.around((float(x), float(y)), (float(width), float(height)))

    def hidden(self, number: int) -> bool:
        """Say whether the overpass covers all of the car in this frame."""
        target_x, _ = _target_centre(number)
        overpass_x, _ = self._overpass_centre
        leeway = (self._overpass_width - CAR_LENGTH) / 2
        return bool(abs(target_x - overpass_x) <= leeway)

    def image(self, number: int) -> Image:
        """Draw this frame, in 8-bit BGR."""
        camera = self._camera(number)
        image = cv2.warpAffine(self._ground, camera[:2], self.size, borderMode=cv2.BORDER_WRAP)
        for car in _TRAFFIC:
            centre = car.start_x + car.speed * number, car.y
            scenery.paste(image, scenery.car(car.colour, roof_patch=False), camera, centre)
        scenery.paste(image, scenery.car(_RED, roof_patch=True), camera, _target_centre(number))
        if self.occluder_width:
            scenery.paste(image, self._overpass, camera, self._overpass_centre)
        random = np.random.default_rng([self.seed, number])
        noise = random.integers(0, _NOISE_LEVELS, image.shape, np.uint8)
        return cv2.add(image, noise)

    def _camera(self, number: int) -> Floats:
        """Return the 3 × 3 matrix that carries the ground to this frame."""
        phases = np.random.default_rng(self.seed).uniform(0, 2 * np.pi, 3)
        sway = np.sin(number / np.array([*_PAN_PACES, _ROLL_PACE]) + phases)
        pan = np.array(_PAN) * sway[:2]
        roll = _ROLL * sway[2]
        zoom = self.car_length / CAR_LENGTH * (1 + _ZOOM * math.sin(number / _ZOOM_PACE))
        linear = cv2.getRotationMatrix2D((0, 0), roll, zoom)[:, :2]

        # The camera keeps pace with the target, and holds the road beside it near the middle of the frame.
        aim_on_ground = _TARGET_SPEED * number, ROAD_Y
        aim_in_frame = np.array(self.size) * (0.5 + pan)
        shift = aim_in_frame - linear @ aim_on_ground
        return np.vstack([np.column_stack([linear, shift]), [0, 0, 1]])

    @property
    def _overpass_width(self) -> int:
        return max(round(self.occluder_width * CAR_LENGTH), 1)

    @property
    def _overpass_centre(self) -> Pair:
        near_edge = _OVERPASS_FRAME * _TARGET_SPEED
        return near_edge + self._overpass_width / 2, ROAD_Y

    @cached_property
    def _overpass(self) -> Image:
        return scenery.overpass(self._overpass_width, self.seed)

    @cached_property
    def _ground(self) -> Image:
        return scenery.ground(self.seed)


def _target_centre(number: int) -> Pair:
    """Return where the target is on the ground in this frame."""
    weave = _WEAVE * math.sin(number / _WEAVE_PACE)
    return _TARGET_SPEED * number, _TARGET_LANE_Y + weave
