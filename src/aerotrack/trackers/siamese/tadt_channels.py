"""TADT's choice of the channels that suit one target."""

import numpy as np

from aerotrack.core.arrays import Floats, Image, Shape
from aerotrack.imaging.features.maps import centred
from aerotrack.numerics.fourier import Transform
from aerotrack.numerics.simd import padded
from aerotrack.numerics.solvers.ridge import RidgeSolver
from aerotrack.numerics.spectra import gaussian_label

# The Gaussian label's standard deviation, over the root of the target's area.
_LABEL_WIDTH = 0.16
# The regression's penalty, over the energy of the whole map.
_RIDGE = 10.0
# On the level that judges the scale, this percentage of the channels is dropped: those least sensitive to it.
_WEAKEST_PERCENT = 30
# The sizes that the ranking loss compares, against the target's, which is in the middle.
_ZOOMS = 1.1 ** np.arange(-4, 5)


def chosen_channels(values: Floats, shape: Shape, used: int, share: float, for_scale: bool) -> Image:
    """Return the indices of the channels that suit a target, best first. Their count is rounded up to whole vectors.

    `values` is a (rows, columns, channels) map with a mean of 0, and the target fills `shape` cells in its middle.
    Of its first `used` channels, about this `share` is chosen. With `for_scale`, they must tell sizes apart too.
    """
    importance = regression_importance(values, shape)[:used]
    if for_scale:
        sensitivity = ranking_importance(values, shape)[:used]
        sensitive = sensitivity > np.percentile(sensitivity, _WEAKEST_PERCENT)
        importance = np.where(sensitive, importance, 0)
    helpful_count = max(int(np.count_nonzero(importance > 0)), 1)
    count = min(int(share * used), helpful_count)
    return np.argsort(-importance)[: padded(count)]


def regression_importance(values: Floats, shape: Shape) -> Floats:
    """Return how much a ridge filter that finds the target, in the middle of this map, leans on each channel there."""
    rows, columns, channels = values.shape
    grid = (rows, columns)
    spectrum = Transform(grid, channels).forward(values)
    label = gaussian_label(grid, _LABEL_WIDTH * np.sqrt(np.prod(shape)))
    ridge = _RIDGE * float(np.square(values).sum()) + 1e-9
    filter_spectrum = RidgeSolver(spectrum, label, ridge).spectrum()
    taps_on_target = Transform(grid, channels, shape).inverse(filter_spectrum)
    return taps_on_target.sum(axis=(0, 1))


def ranking_importance(values: Floats, shape: Shape) -> Floats:
    """Return how much each channel helps a template to rank the true size above others: minus the loss's gradient."""
    rows, columns = shape
    crops = np.array([centred(values, (rows * zoom, columns * zoom), shape) for zoom in _ZOOMS])
    true_size = len(_ZOOMS) // 2
    scores = np.einsum("zyxc,yxc->zc", crops, crops[true_size])  # By zoom and channel.

    # For each pair of neighbouring sizes: by how much the one nearer to the true size wins, in each channel.
    margins_below = np.diff(scores[: true_size + 1], axis=0)
    margins_above = -np.diff(scores[true_size:], axis=0)
    margins = np.concatenate([margins_below, margins_above])
    pair_losses = np.exp(-margins.sum(axis=1) / (scores[true_size].sum() + 1e-9))
    return np.einsum("p,pc->c", pair_losses, margins)
