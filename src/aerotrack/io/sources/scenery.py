"""The pictures that the generated scene is made of, seen from above, and how they are laid into a frame.

Lengths are in ground units, which are the pixels of these pictures. Colours are BGR. A sprite is a BGRA picture of
something that lies on the ground. A camera is a 3 × 3 matrix that carries the ground to a frame.
"""

import cv2
import numpy as np

from aerotrack.core.arrays import Floats, Image, Pair

Colour = tuple[int, int, int]

_OPAQUE = 255

# The ground is one square tile, repeated. This is its side.
_TILE = 1024

_FIELDS_A_SIDE = 8
_FIELD_COLOURS = [(62, 112, 78), (84, 138, 112), (96, 140, 160), (70, 100, 120), (58, 96, 62)]

_TREE_COUNT = 260
# A range leaves out its upper end, here and below.
_TREE_RADII = range(5, 14)
_TREE_COLOUR = (40, 80, 45)
_TREE_EXTRA_GREENS = range(30)
_SHADOW_COLOUR = (35, 55, 40)
# A tree's shadow lies this far to the right of it, and as far down.
_SHADOW_OFFSET = 3

# The road runs along x, with its centre line at this y.
ROAD_Y = 512
# From the centre line to the middle of either lane.
LANE_OFFSET = 17
_ASPHALT_GREY = 95
_DASH_GREY = 215
_DASH_LENGTH = 14
# From the start of one dash to the start of the next.
_DASH_PERIOD = 32

# Grain is a sum of layers of noise, from coarse to fine. Each has this many samples a side,
_GRAIN_SAMPLES = (32, 128, 512)
# and this standard deviation, in grey levels.
_GRAIN_DEVIATION = 5
# It leaves room for the sensor's noise.
_BRIGHTEST_GROUND = 250

CAR_LENGTH = 40
CAR_WIDTH = 20
# Parts of a car that faces right, as rows and columns.
_WINDSCREEN = np.s_[3:-3, 25:31]
_REAR_WINDOW = np.s_[4:-4, 5:9]
_ROOF_PATCH = np.s_[7:-7, 11:23]
_CORNERS = np.s_[[0, 0, -1, -1], [0, -1, 0, -1]]
_GLASS_COLOUR = (50, 40, 35)
_ROOF_PATCH_GREY = 235

# Across the road.
_OVERPASS_LENGTH = 220
_CONCRETE_GREYS = range(165, 185)


def ground(seed: int) -> Image:
    """Draw the ground's tile, in BGR: fields, trees and a road."""
    random = np.random.default_rng(seed)
    tile = _fields(random)
    _draw_trees(tile, random)
    _draw_road(tile)
    grainy = tile + np.atleast_3d(_grain(random))
    return np.clip(grainy, 0, _BRIGHTEST_GROUND).astype(np.uint8)


def car(colour: Colour, roof_patch: bool) -> Image:
    """Draw a car's sprite. A white patch on the roof tells the target from its look-alikes."""
    sprite = np.full((CAR_WIDTH, CAR_LENGTH, 4), (*colour, _OPAQUE), np.uint8)
    paint = sprite[..., :3]
    paint[_WINDSCREEN] = _GLASS_COLOUR
    paint[_REAR_WINDOW] = _GLASS_COLOUR
    if roof_patch:
        paint[_ROOF_PATCH] = _ROOF_PATCH_GREY
    sprite[_CORNERS] = 0
    return sprite


def overpass(width: int, seed: int) -> Image:
    """Draw the sprite of an overpass that covers this much of the road's length."""
    random = np.random.default_rng(seed)
    shape = _OVERPASS_LENGTH, width, 1
    concrete = random.integers(_CONCRETE_GREYS.start, _CONCRETE_GREYS.stop, shape, np.uint8)
    return np.dstack([concrete, concrete, concrete, np.full_like(concrete, _OPAQUE)])


def in_frame(camera: Floats, point: Pair) -> Floats:
    """Return where a point of the ground lies in the frame, as (x, y) in pixels."""
    return (camera @ [*point, 1])[:2]


def upright_size(camera: Floats, size: Floats) -> Floats:
    """Return the width and height, in pixels, of the upright box round a rectangle of this size on the ground."""
    return np.abs(camera[:2, :2]) @ size


def paste(image: Image, sprite: Image, camera: Floats, centre: Pair) -> None:
    """Blend a sprite into a frame, to a fraction of a pixel. `centre` is its place on the ground."""
    sprite_size = np.array(sprite.shape[1::-1])
    frame_size = image.shape[1::-1]
    middle = in_frame(camera, centre)
    reach = upright_size(camera, sprite_size / 2 + 1)  # One more, for the edge that interpolation blurs.
    left, top = np.maximum(middle - reach, 0).astype(int)
    right, bottom = np.minimum(middle + reach + 1, frame_size).astype(int)
    if right <= left or bottom <= top:
        return

    # OpenCV puts a pixel's centre on whole numbers, which is half a pixel from where boxes put it.
    linear = camera[:2, :2]
    sprite_middle = (sprite_size - 1) / 2
    shift = middle - 0.5 - linear @ sprite_middle - (left, top)
    layer = cv2.warpAffine(sprite, np.column_stack([linear, shift]), (right - left, bottom - top))

    # The layer fades to black where it is clear, so its colours are already weighted by their opacity.
    transparency = 1 - layer[..., 3:] / _OPAQUE
    region = image[top:bottom, left:right]
    region[:] = np.minimum(layer[..., :3] + region * transparency, 255)


def _fields(random: np.random.Generator) -> Image:
    choices = random.integers(len(_FIELD_COLOURS), size=(_FIELDS_A_SIDE, _FIELDS_A_SIDE))
    colours = np.array(_FIELD_COLOURS, np.uint8)[choices]
    return cv2.resize(colours, (_TILE, _TILE), interpolation=cv2.INTER_NEAREST)


def _draw_trees(tile: Image, random: np.random.Generator) -> None:
    ranges = [range(_TILE), range(_TILE), _TREE_RADII, _TREE_EXTRA_GREENS]
    starts = [each.start for each in ranges]
    stops = [each.stop for each in ranges]
    trees = random.integers(starts, stops, (_TREE_COUNT, len(ranges)))
    blue, green, red = _TREE_COLOUR
    for x, y, radius, extra_green in trees.tolist():
        shadow_centre = x + _SHADOW_OFFSET, y + _SHADOW_OFFSET
        cv2.circle(tile, shadow_centre, radius, _SHADOW_COLOUR, cv2.FILLED, cv2.LINE_AA)
        cv2.circle(tile, (x, y), radius, (blue, green + extra_green, red), cv2.FILLED, cv2.LINE_AA)


def _draw_road(tile: Image) -> None:
    lane_width = 2 * LANE_OFFSET
    tile[ROAD_Y - lane_width : ROAD_Y + lane_width] = _ASPHALT_GREY
    dashes = np.arange(_TILE) % _DASH_PERIOD < _DASH_LENGTH
    tile[ROAD_Y - 1 : ROAD_Y + 1, dashes] = _DASH_GREY


def _grain(random: np.random.Generator) -> Floats:
    """Return grey levels to add to the tile, so that the ground has texture at every zoom."""
    grain = np.zeros((_TILE, _TILE))
    for samples in _GRAIN_SAMPLES:
        noise = random.normal(0, _GRAIN_DEVIATION, (samples, samples))
        grain += cv2.resize(noise, (_TILE, _TILE))
    return grain
