"""Describing what is inside a box by a fixed number of features, whatever its size."""

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.imaging.features.colour_names import COLOUR_CHANNELS, colour_cells
from aerotrack.imaging.features.hog import HOG_CHANNELS, fhog, patch_shape
from aerotrack.imaging.picture import Picture
from aerotrack.numerics.jit import kernel

_CELLS = (4, 4)  # The rows and columns that a box is divided into.
_REACH = 1.2  # The cells span this many times the box's sides, and so take in the object's outline.
_COLOUR_WEIGHT = 2.0  # Of colour names and grey, against FHOG.
_WEIGHT_BESIDE_LEARNT = 0.8  # The length of a row of these features, beside a network's.
_EPSILON = 1e-9  # Keeps a row of zeros from dividing by zero.


def gradients_and_colours(picture: Picture, boxes: Floats) -> Floats:
    """FHOG, colour names and grey on a grid of cells: a row of features for each row of x, y, w, h."""
    shape = patch_shape(_CELLS)
    patches = np.empty((len(boxes), *shape, 3), np.uint8)
    for index, (x, y, w, h) in enumerate(boxes.tolist()):
        centre = x + w / 2, y + h / 2
        size = w * _REACH, h * _REACH
        patches[index] = picture.patch(centre, size, shape, smoothing=2)
    features = np.empty((len(boxes), *_CELLS, HOG_CHANNELS + COLOUR_CHANNELS), np.float32)
    fhog(patches, features)
    for patch, out in zip(patches, features, strict=True):
        colour_cells(patch, out)
    features[..., HOG_CHANNELS:] *= _COLOUR_WEIGHT
    return features.reshape(len(boxes), -1)


def with_gradients_and_colours(learnt: Floats, picture: Picture, boxes: Floats) -> Floats:
    """Lengthen each box's row of a network's features. Those know the kind of thing; these tell two of a kind apart."""
    hand_crafted = unit_rows(gradients_and_colours(picture, boxes))
    return np.concatenate([learnt, _WEIGHT_BESIDE_LEARNT * hand_crafted], axis=1)


@kernel("f4[:,::1](f4[:,:,::1], f8[:,::1], intp, intp)")
def pooled(features: Floats, boxes: Floats, high: int, wide: int) -> Floats:
    """A (row, column, channel) feature map, sampled bilinearly on a grid of `high` by `wide` points in each box.

    Boxes are rows of x, y, w, h in the map's cells, and each gives one row of high · wide · channels values.
    """
    rows, columns, channels = features.shape
    out = np.empty((len(boxes), high, wide, channels), np.float32)
    for index, i, j in np.ndindex(len(boxes), high, wide):
        y = min(max(boxes[index, 1] + boxes[index, 3] * (i + 0.5) / high, 0), rows - 1)
        x = min(max(boxes[index, 0] + boxes[index, 2] * (j + 0.5) / wide, 0), columns - 1)
        top = min(int(y), rows - 2)
        left = min(int(x), columns - 2)
        down = np.float32(y - top)
        across = np.float32(x - left)
        top_left = features[top, left]
        top_right = features[top, left + 1]
        bottom_left = features[top + 1, left]
        bottom_right = features[top + 1, left + 1]
        cell = out[index, i, j]
        for channel in range(channels):
            upper = top_left[channel] + across * (top_right[channel] - top_left[channel])
            lower = bottom_left[channel] + across * (bottom_right[channel] - bottom_left[channel])
            cell[channel] = upper + down * (lower - upper)
    return out.reshape(len(boxes), -1)


@kernel("f4[:,::1](f4[:,::1])")
def unit_rows(rows: Floats) -> Floats:
    """Each row scaled to a length of 1. A row of zeros stays as it is."""
    out = np.empty_like(rows)
    for i in range(len(rows)):
        squares = np.float32(0)
        for k in range(rows.shape[1]):
            squares += rows[i, k] * rows[i, k]
        gain = np.float32(1 / (np.sqrt(squares) + _EPSILON))
        for k in range(rows.shape[1]):
            out[i, k] = rows[i, k] * gain
    return out
