"""Describing what is inside a box by a fixed number of features, whatever its size."""

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.imaging.features.colour_names import COLOUR_CHANNELS, colour_cells
from aerotrack.imaging.features.hog import HOG_CHANNELS, fhog, patch_shape
from aerotrack.imaging.picture import Picture
from aerotrack.numerics.jit import kernel

_CELLS, _REACH = (4, 4), 1.2
_COLOUR_WEIGHT, _WEIGHT_BESIDE_LEARNT = 2.0, 0.8


def gradients_and_colours(picture: Picture, boxes: Floats) -> Floats:
    """FHOG, colour names and grey on a grid of cells."""
    shape = patch_shape(_CELLS)
    patches = np.array(
        [picture.patch((x + w / 2, y + h / 2), (w * _REACH, h * _REACH), shape, 2) for x, y, w, h in boxes.tolist()]
    )
    features = np.empty((len(boxes), *_CELLS, HOG_CHANNELS + COLOUR_CHANNELS), np.float32)
    fhog(patches, features)
    for patch, out in zip(patches, features, strict=True):
        colour_cells(patch, out)
    features[..., HOG_CHANNELS:] *= _COLOUR_WEIGHT
    return features.reshape(len(boxes), -1)


def with_gradients_and_colours(learnt: Floats, picture: Picture, boxes: Floats) -> Floats:
    """A network's features know the kind of thing; these tell two of a kind apart."""
    return np.concatenate([learnt, _WEIGHT_BESIDE_LEARNT * unit_rows(gradients_and_colours(picture, boxes))], axis=1)


@kernel("f4[:,::1](f4[:,:,::1], f8[:,::1], intp, intp)")
def pooled(features: Floats, boxes: Floats, high: int, wide: int) -> Floats:
    """A (row, column, channel) feature map, sampled bilinearly on a grid in each box. Boxes are in cells."""
    rows, columns, channels = features.shape
    out = np.empty((len(boxes), high, wide, channels), np.float32)
    for index, i, j in np.ndindex(len(boxes), high, wide):
        y = min(max(boxes[index, 1] + boxes[index, 3] * (i + 0.5) / high, 0), rows - 1)
        x = min(max(boxes[index, 0] + boxes[index, 2] * (j + 0.5) / wide, 0), columns - 1)
        top, left = min(int(y), rows - 2), min(int(x), columns - 2)
        down, across = np.float32(y - top), np.float32(x - left)
        a, b, c, d = features[top, left], features[top, left + 1], features[top + 1, left], features[top + 1, left + 1]
        cell = out[index, i, j]
        for k in range(channels):
            upper, lower = a[k] + across * (b[k] - a[k]), c[k] + across * (d[k] - c[k])
            cell[k] = upper + down * (lower - upper)
    return out.reshape(len(boxes), -1)


@kernel("f4[:,::1](f4[:,::1])")
def unit_rows(rows: Floats) -> Floats:
    out = np.empty_like(rows)
    for i in range(len(rows)):
        squares = np.float32(0)
        for k in range(rows.shape[1]):
            squares += rows[i, k] * rows[i, k]
        gain = np.float32(1 / (np.sqrt(squares) + 1e-9))
        for k in range(rows.shape[1]):
            out[i, k] = rows[i, k] * gain
    return out
