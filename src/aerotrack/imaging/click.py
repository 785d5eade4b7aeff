"""The box of the object under a point, with no trained model.

An object is what cannot be reached from a window's border without crossing an edge (the minimum barrier
distance). Windows of many sizes each propose boxes, and the proposal that the others support most wins.
"""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from aerotrack.core.arrays import Flags, Floats, Pair
from aerotrack.core.boxes import Box, overlap
from aerotrack.core.errors import InputError
from aerotrack.imaging.picture import LEVELS_REACH, Picture
from aerotrack.numerics.jit import inlined, kernel

_SMALLEST_WINDOW = 20.0  # Its side, in the frame's pixels.
_WINDOW_GROWTH = 1.3  # From one window's side to the next's.
_MOST_WINDOWS = 40  # More than the largest frame has room for.
_LARGEST_WINDOW = 1.5  # In the frame's shorter sides.
_AGREEMENT = 0.5  # Proposals that overlap by more support each other.

# Each window is resampled to a patch of one size. These lengths are in its pixels.
_PATCH_SIDE = 48
_SMALLEST_OBJECT = _PATCH_SIDE / 6  # A smaller object is left to a smaller window.
_LEAST_MARGIN = 3  # An object nearer to the border may go on beyond it.
_CLICK_RADIUS = 4  # Pixels within this distance of the point, along each axis, are at the click.
_RING_WIDTH = 4  # Of the surroundings that an object is compared with.
_SIDE_SLACK = 2  # Added to an object's sides in judging its centring, which forgives a thin one more.

_LAB_WEIGHTS = np.array([1, 2.5, 2.5], np.float32)  # An edge of colour counts for more than one of lightness.
_OBJECT_PERCENTILE = 75  # Of the barrier distances at the click. It stands for the object's own.
_LEAST_BARRIER = 4  # In weighted 8-bit Lab levels. An object with no more does not stand out.
_THRESHOLDS = 0.3, 0.45, 0.6, 0.75  # As shares of the object's barrier distance. Each may propose a box.
_OFF_CENTRE = 0.15  # In the object's sides. People click near the middle of what they mean.
_LEAST_MERIT = 1e-9  # Keeps the weights of a mean from all being zero.

_AT_CLICK = slice(_PATCH_SIDE // 2 - _CLICK_RADIUS, _PATCH_SIDE // 2 + _CLICK_RADIUS)
_CLOSING = np.ones((3, 3), np.uint8)


def box_at(picture: Picture, point: Iterable[float] | None) -> Box:
    """The box of the object at a user's point (x, y). It is an `InputError` if nothing stands out there."""
    centre = _checked_point(point, picture.size)
    proposals: list[tuple[Box, float]] = []
    for side in _SMALLEST_WINDOW * _WINDOW_GROWTH ** np.arange(_MOST_WINDOWS):
        if side < _LARGEST_WINDOW * min(picture.size):
            proposals.extend(_proposals(picture, centre, side))
    if not proposals:
        raise InputError(f"Nothing stands out at the point {centre[0]:g},{centre[1]:g}. Give a box instead.")
    boxes = np.array([box for box, _ in proposals])
    merits = np.array([merit for _, merit in proposals])
    return _consensus(boxes, merits)


def _consensus(boxes: Floats, merits: Floats) -> Box:
    """Find the proposal with the most support and merit, and return the mean of those that vote for it."""
    overlaps = overlap(boxes[:, None], boxes)
    votes = np.where(overlaps > _AGREEMENT, overlaps * merits, 0)
    winner = (votes.sum(axis=1) * merits**0.5).argmax()
    return Box(*np.average(boxes, axis=0, weights=votes[winner]).tolist())


def _proposals(picture: Picture, centre: Pair, side: float) -> Iterator[tuple[Box, float]]:
    """The boxes that one window proposes, in the frame's pixels, each with its merit."""
    picture.expose_for(Box.around(centre, (side / LEVELS_REACH, side / LEVELS_REACH)))  # The levels span the window.
    patch = picture.patch(centre, (side, side), (_PATCH_SIDE, _PATCH_SIDE), smoothing=3)
    barrier = _barrier_distance(cv2.cvtColor(patch, cv2.COLOR_BGR2Lab) * _LAB_WEIGHTS)
    object_barrier = np.percentile(barrier[_AT_CLICK, _AT_CLICK], _OBJECT_PERCENTILE)
    if object_barrier <= _LEAST_BARRIER:
        return
    step = side / _PATCH_SIDE
    for threshold in _THRESHOLDS:
        component = _clicked_component(barrier > threshold * object_barrier)
        if component is None:
            continue
        mask, bounds = component
        x, y, w, h = bounds
        margin = min(x, y, _PATCH_SIDE - x - w, _PATCH_SIDE - y - h)
        if max(w, h) < _SMALLEST_OBJECT or margin < _LEAST_MARGIN:
            continue
        left = centre[0] + x * step - side / 2
        top = centre[1] + y * step - side / 2
        yield Box(left, top, w * step, h * step), _merit(barrier, mask, bounds)


def _clicked_component(foreground: Flags) -> tuple[Flags, list[int]] | None:
    """The mask, and the x, y, w and h, of the connected component that has the most pixels at the click."""
    closed = cv2.morphologyEx(foreground.view(np.uint8), cv2.MORPH_CLOSE, _CLOSING)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(closed, connectivity=4)
    if count < 2:  # Label 0 is the background.
        return None
    pixels_at_click = np.bincount(labels[_AT_CLICK, _AT_CLICK].ravel(), minlength=2)
    label = pixels_at_click[1:].argmax() + 1
    return labels == label, stats[label, :4].tolist()


def _merit(barrier: Floats, mask: Flags, bounds: list[int]) -> float:
    """High for a component that stands out from the ring round its box, and whose middle is near the click."""
    x, y, w, h = bounds
    inside = barrier[y : y + h, x : x + w]
    top = max(y - _RING_WIDTH, 0)
    left = max(x - _RING_WIDTH, 0)
    with_ring = barrier[top : y + h + _RING_WIDTH, left : x + w + _RING_WIDTH]
    ring_mean = (with_ring.sum() - inside.sum()) / (with_ring.size - inside.size)
    contrast = max(barrier[mask].mean() - ring_mean, 0)

    offset_x = (x + w / 2 - _PATCH_SIDE / 2) / (w + _SIDE_SLACK)
    offset_y = (y + h / 2 - _PATCH_SIDE / 2) / (h + _SIDE_SLACK)
    centring = np.exp(-((np.hypot(offset_x, offset_y) / _OFF_CENTRE) ** 2))
    return contrast * centring + _LEAST_MERIT


@inlined
def _raster_scan(values: Floats, low: Floats, high: Floats, distance: Floats, direction: int) -> None:
    """Let each pixel take over the path of a neighbour that the scan has just passed, if that has a smaller range.

    `low` and `high` are the extremes on each pixel's best path so far, and `distance` is their difference.
    """
    rows, columns = values.shape
    for y in np.arange(1, rows - 1)[::direction]:
        for x in np.arange(1, columns - 1)[::direction]:
            for from_y, from_x in ((y - direction, x), (y, x - direction)):
                least = min(low[from_y, from_x], values[y, x])
                most = max(high[from_y, from_x], values[y, x])
                if most - least < distance[y, x]:
                    low[y, x] = least
                    high[y, x] = most
                    distance[y, x] = most - least


@kernel("f4[:,::1](f4[:,:,::1])")
def _barrier_distance(colours: Floats) -> Floats:
    """For each pixel, the least range of values along any path to the border, summed over the channels."""
    rows, columns, channels = colours.shape
    total = np.zeros((rows, columns), np.float32)
    for channel in range(channels):
        values = colours[:, :, channel]
        low = values.copy()
        high = values.copy()
        distance = np.zeros((rows, columns), np.float32)
        distance[1:-1, 1:-1] = np.inf
        for direction in (1, -1, 1, -1):
            _raster_scan(values, low, high, distance, direction)
        total += distance
    return total


def _checked_point(point: Iterable[float] | None, frame_size: tuple[int, int]) -> Pair:
    """Return a user's point, or refuse it unless it is in a frame of that width and height."""
    try:
        if point is None or isinstance(point, str):
            raise TypeError
        x, y = map(float, point)
    except (TypeError, ValueError):
        raise InputError(f"A point is two numbers (x, y), not {point!r}.") from None
    width, height = frame_size
    if not (0 <= x <= width and 0 <= y <= height):
        raise InputError(f"The point {x:g},{y:g} is outside the frame, which is {width}x{height}.")
    return x, y
