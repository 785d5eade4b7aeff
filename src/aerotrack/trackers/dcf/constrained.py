"""The filter that BACF and its descendants start from: one confined to the target, and solved by ADMM."""

import math
from typing import Annotated

from aerotrack.core.settings import about
from aerotrack.numerics.solvers.admm import AdmmSolver, Regularisers, SupportConstraint, penalty_schedule
from aerotrack.numerics.spectra import Response, correlate, gaussian_label, grid_of
from aerotrack.trackers.dcf.correlation_filter import CorrelationFilter, label_sigma
from aerotrack.trackers.dcf.settings import FilterSettings, Iterations, Regularisation
from aerotrack.trackers.dcf.window import Sample

TemporalWeight = Annotated[float, about("μ, the weight of the filter's change between frames", 0, 1e3)]


class AdmmSettings(FilterSettings, frozen=True, kw_only=True):
    """The settings of a filter that is solved by the alternating direction method of multipliers (ADMM)."""

    regularisation: Regularisation = 0.01
    iterations: Iterations = 2
    penalty: Annotated[float, about("η, the first ADMM penalty", 1e-3, 1e6)] = 1.0
    penalty_growth: Annotated[float, about("φ, its growth at each iteration", 1, 100)] = 10.0
    max_penalty: Annotated[float, about("η_max, its limit after the first", 1e-3, 1e6)] = 1e4

    def penalties(self) -> list[float]:
        """Return η for each iteration."""
        return penalty_schedule(self.iterations, self.penalty, self.penalty_growth, self.max_penalty)

    def switched_off(self) -> dict[str, str]:
        switches = super().switched_off()
        if self.max_penalty <= self.penalty:
            switches["penalty_growth"] = "max_penalty"
        return switches


class ConstrainedFilter(CorrelationFilter):
    """A filter of the target's size in a much larger window, so that its shifts see real background.

    It works on one `level` of a sample's spectra, and starts as BACF's solution for the first sample. A subclass's
    `learn` calls `_solver.solve` with its own regularisers, and may give spatial weights to `_crop`.
    """

    def __init__(self, settings: AdmmSettings, sample: Sample, level: int = 0) -> None:
        self._level = level
        window = sample.window
        spectrum = sample.spectra[level]
        grid = grid_of(spectrum)
        channels = spectrum.shape[-1]

        # The window gives lengths in its finest cells, and a coarser level has fewer.
        fineness = math.sqrt(math.prod(grid) / math.prod(window.grid))
        rows, columns = (max(round(side * fineness), 1) for side in window.support)
        self._label = gaussian_label(grid, fineness * label_sigma(settings, window))

        self._crop = SupportConstraint(grid, (rows, columns), channels, settings.regularisation)
        self._solver = AdmmSolver(grid, channels, self._label, self._crop, settings.penalties())
        self._solver.solve(spectrum, Regularisers())

    def respond(self, sample: Sample) -> Response:
        return correlate(sample.spectra[self._level], self._solver.spectrum)
