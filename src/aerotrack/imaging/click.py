"""The box of the object under a point, with no trained model.

An object is what cannot be reached from a window's border without crossing an edge (the minimum barrier
distance). Windows of many sizes each propose boxes, and the proposal that the others support most wins.
"""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from aerotrack.core.arrays import Floats, Pair
from aerotrack.core.boxes import Box, overlap
from aerotrack.core.errors import InputError
from aerotrack.imaging.picture import Picture
from aerotrack.numerics.jit import kernel

_SIDE = 48
_SMALLEST_WINDOW, _GROWTH = 20.0, 1.3
_LEVELS = 0.3, 0.45, 0.6, 0.75
_OFF_CENTRE = 0.15  # People click near the middle of what they mean.
_LAB_WEIGHTS = np.array([1, 2.5, 2.5], np.float32)
_CLOSING = np.ones((3, 3), np.uint8)


def box_at(picture: Picture, point: Iterable[float] | None) -> Box:
    centre = _checked(point, picture.size)
    windows = _SMALLEST_WINDOW * _GROWTH ** np.arange(40)
    proposals = [p for side in windows if side < 1.5 * min(picture.size) for p in _proposals(picture, centre, side)]
    if not proposals:
        raise InputError(f"Nothing stands out at the point {centre[0]:g},{centre[1]:g}. Give a box instead.")
    boxes, merits = np.array([box for box, _ in proposals]), np.array([merit for _, merit in proposals])
    agreement = overlap(boxes[:, None], boxes)
    votes = np.where(agreement > 0.5, agreement * merits, 0)
    best = votes[(votes.sum(axis=1) * merits**0.5).argmax()]
    return Box(*np.average(boxes, axis=0, weights=best).tolist())


def _proposals(picture: Picture, centre: Pair, side: float) -> Iterator[tuple[Box, float]]:
    picture.expose_for(Box.around(centre, (side / 6, side / 6)))
    patch = picture.patch(centre, (side, side), (_SIDE, _SIDE), smoothing=3)
    colours = cv2.cvtColor(patch, cv2.COLOR_BGR2Lab) * _LAB_WEIGHTS
    barrier = _barrier_distance(colours)
    middle = slice(_SIDE // 2 - 4, _SIDE // 2 + 4)
    peak = np.percentile(barrier[middle, middle], 75)
    for level in _LEVELS if peak > 4 else ():
        mask = cv2.morphologyEx((barrier > level * peak).view(np.uint8), cv2.MORPH_CLOSE, _CLOSING)
        _, labels, stats, _ = cv2.connectedComponentsWithStats(mask, connectivity=4)
        if len(stats) < 2:
            continue
        part = np.bincount(labels[middle, middle].ravel(), minlength=2)[1:].argmax() + 1
        x, y, w, h = stats[part, :4].tolist()
        if max(w, h) < _SIDE / 6 or min(x, y, _SIDE - x - w, _SIDE - y - h) < 3:
            continue
        inside = barrier[y : y + h, x : x + w]
        around = barrier[max(y - 4, 0) : y + h + 4, max(x - 4, 0) : x + w + 4]
        outside = (around.sum() - inside.sum()) / (around.size - inside.size)
        contrast = max(barrier[labels == part].mean() - outside, 0)
        off_centre = np.hypot((x + w / 2 - _SIDE / 2) / (w + 2), (y + h / 2 - _SIDE / 2) / (h + 2))
        step = side / _SIDE
        box = Box(centre[0] + x * step - side / 2, centre[1] + y * step - side / 2, w * step, h * step)
        yield box, contrast * np.exp(-((off_centre / _OFF_CENTRE) ** 2)) + 1e-9


@kernel("f4[:,::1](f4[:,:,::1])")
def _barrier_distance(colours: Floats) -> Floats:
    """For each pixel, the least range of colour along any path to the border, by raster scans."""
    rows, columns, channels = colours.shape
    total = np.zeros((rows, columns), np.float32)
    for channel in range(channels):
        values = colours[:, :, channel]
        low, high, distance = values.copy(), values.copy(), np.zeros((rows, columns), np.float32)
        distance[1:-1, 1:-1] = np.inf
        for way in (1, -1, 1, -1):
            for y in np.arange(1, rows - 1)[::way]:
                for x in np.arange(1, columns - 1)[::way]:
                    for from_y, from_x in ((y - way, x), (y, x - way)):
                        least, most = min(low[from_y, from_x], values[y, x]), max(high[from_y, from_x], values[y, x])
                        if most - least < distance[y, x]:
                            low[y, x], high[y, x], distance[y, x] = least, most, most - least
        total += distance
    return total


def _checked(point: Iterable[float] | None, frame_size: tuple[int, int]) -> Pair:
    try:
        x, y = map(float, () if point is None or isinstance(point, str) else point)
    except (TypeError, ValueError):
        raise InputError(f"A point is two numbers (x, y), not {point!r}.") from None
    if not (0 <= x <= frame_size[0] and 0 <= y <= frame_size[1]):
        raise InputError(f"The point {x:g},{y:g} is outside the frame, which is {frame_size[0]}x{frame_size[1]}.")
    return x, y
