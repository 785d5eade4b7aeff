"""TADT's choice of the channels that suit one target."""

import numpy as np

from aerotrack.core.arrays import Floats, Image, Shape
from aerotrack.imaging.features.maps import centred
from aerotrack.numerics.fourier import Transform
from aerotrack.numerics.simd import padded
from aerotrack.numerics.solvers.ridge import RidgeSolver
from aerotrack.numerics.spectra import gaussian_label

_LABEL_WIDTH, _RIDGE, _WEAKEST_PERCENT = 0.16, 10.0, 30
_ZOOMS = 1.1 ** np.arange(-4, 5)


def chosen_channels(values: Floats, shape: Shape, used: int, share: float, for_scale: bool) -> Image:
    """Whole vectors of them, for a target of this shape in the middle of a map whose mean is 0."""
    importance = regression_importance(values, shape)[:used]
    if for_scale:
        sensitivity = ranking_importance(values, shape)[:used]
        importance *= sensitivity > np.percentile(sensitivity, _WEAKEST_PERCENT)
    return np.argsort(-importance)[: padded(min(int(share * used), max(int(np.sum(importance > 0)), 1)))]


def regression_importance(values: Floats, shape: Shape) -> Floats:
    """How much a ridge filter that finds the target, in the middle of this map, leans on each channel there."""
    grid = values.shape[0], values.shape[1]
    spectrum = Transform(grid, values.shape[2]).forward(values)
    ridge = _RIDGE * float(np.square(values).sum()) + 1e-9
    fitted = RidgeSolver(spectrum, gaussian_label(grid, _LABEL_WIDTH * np.sqrt(np.prod(shape))), ridge).spectrum()
    return Transform(grid, values.shape[2], shape).inverse(fitted).sum(axis=(0, 1))


def ranking_importance(values: Floats, shape: Shape) -> Floats:
    """How much each channel helps a template to rank the true size above its neighbours: minus the loss's gradient."""
    crops = np.array([centred(values, (shape[0] * zoom, shape[1] * zoom), shape) for zoom in _ZOOMS])
    middle = len(_ZOOMS) // 2
    scores = np.einsum("zyxc,yxc->zc", crops, crops[middle])
    gaps = np.concatenate([np.diff(scores[: middle + 1], axis=0), -np.diff(scores[middle:], axis=0)])
    return np.einsum("p,pc->c", np.exp(-gaps.sum(axis=1) / (scores[middle].sum() + 1e-9)), gaps)
