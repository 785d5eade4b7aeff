"""AutoTrack (Li, Fu, Ding, Huang and Lu, CVPR 2020): STRCF whose weights follow the response's variation."""

import math
from typing import Annotated

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.core.settings import about, with_defaults
from aerotrack.numerics.peak import response_map
from aerotrack.numerics.solvers.admm import Terms
from aerotrack.trackers.dcf.base import DcfTracker
from aerotrack.trackers.dcf.constrained import AdmmSettings, ConstrainedFilter
from aerotrack.trackers.dcf.correlation_filter import TrainingSample
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import Sample


class AutotrackSettings(AdmmSettings, frozen=True, kw_only=True):
    local_gain: Annotated[float, about("δ, how much local variation raises the spatial weight", 0, 1e4)] = 0.2
    temporal_weight: Annotated[float, about("ζ, the temporal weight of a steady response", 0, 1e3)] = 13.0
    global_gain: Annotated[float, about("ν, how much global variation lowers it", 0, 1)] = 2e-5
    aberrance_limit: Annotated[float, about("φ: nothing is learnt above this global variation", 0, 1e12)] = 3000.0


class AutotrackFilter(ConstrainedFilter):
    def __init__(self, settings: AutotrackSettings, sample: Sample) -> None:
        super().__init__(settings, sample)
        self._settings = settings
        self._previous: Floats | None = None
        self._inside = np.ix_(*(np.arange(side) - side // 2 for side in sample.window.support))

    def learn(self, training_sample: TrainingSample) -> None:
        s, cells = self._settings, response_map(training_sample.response * training_sample.shift())
        previous, self._previous = cells if self._previous is None else self._previous, cells
        local = abs(cells - previous) / np.maximum(abs(previous), 1e-12)
        variation = math.sqrt(np.square(local).sum())
        guide = weights = Terms(temporal=s.temporal_weight / (1 + math.log1p(s.global_gain * variation)))
        if variation < s.aberrance_limit:
            self._crop.weigh(s.local_gain * np.log1p(local[self._inside]))
            weights = self._filter.solve(
                training_sample.recentred(),
                guide,
                retune=lambda norms: Terms(0, max(guide.temporal - norms.temporal / 2, 0)),
            )
        self.diagnostics = {
            "variation": variation,
            "mu": weights.temporal,
            "learning": float(variation < s.aberrance_limit),
        }


class Autotrack(DcfTracker):
    name = "autotrack"
    settings_class = with_defaults(AutotrackSettings, iterations=4, regularisation=1.0, label_width=0.06)
    spec = DcfSpec(AutotrackFilter, (-0.48, 0.50, 1.99))
