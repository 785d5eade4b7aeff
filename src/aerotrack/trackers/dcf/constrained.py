"""The learner that BACF and its descendants start from: a filter confined to the target, solved by ADMM."""

import math
from typing import Annotated

from aerotrack.core.settings import about
from aerotrack.numerics.solvers.admm import AdmmSolver, Crop, Terms, penalty_schedule
from aerotrack.numerics.spectra import Response, correlate, gaussian_label, grid_of
from aerotrack.trackers.dcf.correlation_filter import CorrelationFilter, label_sigma
from aerotrack.trackers.dcf.settings import FilterSettings, Iterations, Regularisation
from aerotrack.trackers.dcf.window import Sample

TemporalWeight = Annotated[float, about("μ, the weight of the filter's change between frames", 0, 1e3)]


class AdmmSettings(FilterSettings, frozen=True, kw_only=True):
    regularisation: Regularisation = 0.01
    iterations: Iterations = 2
    penalty: Annotated[float, about("η, the first ADMM penalty", 1e-3, 1e6)] = 1.0
    penalty_growth: Annotated[float, about("φ, its growth at each iteration", 1, 100)] = 10.0
    max_penalty: Annotated[float, about("η_max, its limit after the first", 1e-3, 1e6)] = 1e4

    def penalties(self) -> list[float]:
        return penalty_schedule(self.iterations, self.penalty, self.penalty_growth, self.max_penalty)


class ConstrainedFilter(CorrelationFilter):
    """Of one `level` of a sample's spectra."""

    def __init__(self, settings: AdmmSettings, sample: Sample, level: int = 0) -> None:
        self._level, window, first = level, sample.window, sample.spectra[level]
        grid, channels = grid_of(first), first.shape[-1]
        share = math.sqrt(math.prod(grid) / math.prod(window.grid))
        rows, columns = (max(round(side * share), 1) for side in window.support)
        self._label = gaussian_label(grid, share * label_sigma(settings, window))
        self._crop = Crop(grid, (rows, columns), channels, settings.regularisation)
        self._filter = AdmmSolver(grid, channels, self._label, self._crop, settings.penalties())
        self._filter.solve(first, Terms())

    def respond(self, sample: Sample) -> Response:
        return correlate(sample.spectra[self._level], self._filter.spectrum)
