"""Thermal video in false colour: recognising it, and getting its temperatures back.

A palette gives each temperature one colour, so all of a frame's colours lie on one curve. A real scene's do not.
"""

from functools import cache

import cv2
import numpy as np
from scipy.spatial import KDTree

from aerotrack.core.arrays import Floats, Image

# Palettes whose brightness rises with the temperature, so that the grey picture is as good as the original,
_RISING = (
    cv2.COLORMAP_INFERNO,
    cv2.COLORMAP_MAGMA,
    cv2.COLORMAP_PLASMA,
    cv2.COLORMAP_HOT,
    cv2.COLORMAP_VIRIDIS,
    cv2.COLORMAP_CIVIDIS,
    cv2.COLORMAP_PARULA,
    cv2.COLORMAP_AUTUMN,
)
# and those whose brightness falls again, which must be undone.
_RAINBOWS = cv2.COLORMAP_JET, cv2.COLORMAP_TURBO, cv2.COLORMAP_RAINBOW, cv2.COLORMAP_HSV

# Colours are sampled on a grid of about this many places along the longer side.
_SAMPLES = 64
# In 8-bit levels, after compression: half of a known palette's colours lie within this distance of it,
_MEDIAN_DISTANCE = 6
# or this share of their distance from grey, since vivid colours are smeared further.
_SMEARING = 0.045
# Nine in ten lie within this many times that.
_FAR_FACTOR = 3

# A camera's own palette is known by three traits. Its median colour is this far from grey, in levels between channels.
# The most vivid real clip that was tried, of a turquoise sea, had 66.
_VIVID = 60
# Its hue varies this many times as much as its brightness. Real clips had up to 1.1.
_HUE_OVER_BRIGHTNESS = 1.5
# Its colours lie on a curve of this thickness, in levels, as judged among this share of them at a time.
_THICKNESS = 15
_NEIGHBOURHOOD = 0.1

# Rainbows are undone through a table with this many bits for each channel.
_TABLE_BITS = 6


def is_false_colour(image: Image) -> bool:
    """Whether an 8-bit colour frame is a thermal picture in a palette."""
    colours = _sample(image)
    return _known_palette(colours) is not None or _is_like_a_palette(colours)


def rainbow_of(image: Image) -> int | None:
    """OpenCV's code for the frame's palette, if it is one of those that `temperatures` must undo."""
    if image.ndim != 3 or image.dtype != np.uint8:
        return None
    palette = _known_palette(_sample(image))
    return palette if palette in _RAINBOWS else None


def temperatures(image: Image, palette: int) -> Image:
    """Each pixel's place in the palette, from 0 to 255."""
    cells = image[..., :3] >> (8 - _TABLE_BITS)
    places = _inverse_table(palette)[cells[..., 0], cells[..., 1], cells[..., 2]]
    # Video keeps colour at half the resolution, so single pixels at an edge can land anywhere in the palette.
    return cv2.GaussianBlur(places, (5, 5), 0)


def _sample(image: Image) -> Floats:
    """Rows of blue, green and red."""
    step = max(max(image.shape[:2]) // _SAMPLES, 1)
    return image[::step, ::step, :3].reshape(-1, 3).astype(float)


def _known_palette(colours: Floats) -> int | None:
    """The nearest one, if it is near enough. Where two share these colours, one that needs no undoing wins."""
    distances = {palette: _colours_of(palette).query(colours)[0] for palette in _RISING + _RAINBOWS}
    nearest = min(distances, key=lambda palette: round(distances[palette].mean()))
    median, far = np.percentile(distances[nearest], [50, 90])
    tolerance = max(_MEDIAN_DISTANCE, _SMEARING * _vividness(colours))
    return nearest if median < tolerance and far < _FAR_FACTOR * tolerance else None


def _is_like_a_palette(colours: Floats) -> bool:
    if _vividness(colours) < _VIVID or len(colours) < _SAMPLES:
        return False
    brightness = colours.mean(axis=1)
    hue_spread = _spreads(colours - brightness[:, None])[0]
    if hue_spread < _HUE_OVER_BRIGHTNESS * (brightness.std() + 1):
        return False
    _, neighbours = KDTree(colours).query(colours[::_SAMPLES], round(_NEIGHBOURHOOD * len(colours)))
    return bool(np.median([_spreads(colours[rows])[1] for rows in neighbours]) < _THICKNESS)


def _vividness(colours: Floats) -> float:
    return float(np.median(np.ptp(colours, axis=1)))


def _spreads(colours: Floats) -> Floats:
    """The deviations along the three principal axes, the largest first."""
    return np.linalg.svd(colours - colours.mean(axis=0), compute_uv=False) / np.sqrt(len(colours))


@cache
def _colours_of(palette: int) -> KDTree:
    return KDTree(cv2.applyColorMap(np.arange(256, dtype=np.uint8), palette).reshape(256, 3))


@cache
def _inverse_table(palette: int) -> Image:
    side = 2**_TABLE_BITS
    centres = (np.indices((side,) * 3).reshape(3, -1).T + 0.5) * (256 / side)
    _, places = _colours_of(palette).query(centres)
    return places.astype(np.uint8).reshape((side,) * 3)
