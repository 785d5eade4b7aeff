"""AutoTrack (Li, Fu, Ding, Huang and Lu, CVPR 2020): STRCF whose weights follow the response's variation."""

import math
from functools import partial
from typing import Annotated

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.core.settings import about, with_defaults
from aerotrack.numerics.peak import response_map
from aerotrack.numerics.solvers.admm import Regularisers
from aerotrack.trackers.dcf.base import DcfTracker
from aerotrack.trackers.dcf.confidence import PeakWeights
from aerotrack.trackers.dcf.constrained import AdmmSettings, ConstrainedFilter
from aerotrack.trackers.dcf.correlation_filter import TrainingSample
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import Sample

# Keeps a divisor above zero.
_TINY = 1e-12


class AutotrackSettings(AdmmSettings, frozen=True, kw_only=True):
    """The solver's settings, and how the response's variation sets the regularisers' weights."""

    local_gain: Annotated[float, about("δ, how much local variation raises the spatial weight", 0, 1e4)] = 0.2
    temporal_weight: Annotated[float, about("ζ, the temporal weight of a steady response", 0, 1e3)] = 13.0
    global_gain: Annotated[float, about("ν, how much global variation lowers it", 0, 1)] = 2e-5
    aberrance_limit: Annotated[float, about("φ: nothing is learnt above this global variation", 0, 1e12)] = 3000.0


class AutotrackFilter(ConstrainedFilter):
    """STRCF's filter, with spatial and temporal weights that are set anew in each frame.

    The local variation Π is each cell's relative change in response since the last frame. It gives the spatial
    weight δ·log(1 + Π). The global variation is its norm, and gives the temporal weight ζ / (1 + log(1 + ν‖Π‖)).
    """

    def __init__(self, settings: AutotrackSettings, sample: Sample) -> None:
        super().__init__(settings, sample)
        self._settings = settings
        self._previous_scores: Floats | None = None
        # The target's cells in a map that has it at the origin. Negative indices wrap round, as the map does.
        rows, columns = (np.arange(side) - side // 2 for side in sample.window.support)
        self._target_cells = np.ix_(rows, columns)

    def learn(self, training_sample: TrainingSample) -> None:
        settings = self._settings
        local_variation = self._local_variation(training_sample)
        global_variation = math.sqrt(np.square(local_variation).sum())
        guide = Regularisers(
            temporal=settings.temporal_weight / (1 + math.log1p(settings.global_gain * global_variation))
        )

        learning = global_variation < settings.aberrance_limit
        if learning:
            self._crop.weigh(settings.local_gain * np.log1p(local_variation[self._target_cells]))
            weights = self._solver.solve(training_sample.recentred(), guide, retune=partial(_retuned, guide))
        else:
            weights = guide
        self.diagnostics = {"variation": global_variation, "mu": weights.temporal, "learning": float(learning)}

    def _local_variation(self, training_sample: TrainingSample) -> Floats:
        """Take in the next response and return Π, with both peaks at the origin. It is 0 the first time."""
        scores = response_map(training_sample.response * training_sample.shift())
        previous = scores if self._previous_scores is None else self._previous_scores
        self._previous_scores = scores
        return abs(scores - previous) / np.maximum(abs(previous), _TINY)


def _retuned(guide: Regularisers, squared_norms: Regularisers) -> Regularisers:
    """Return μ for the next iteration: its guide, less half the squared norm of the filter's change."""
    return Regularisers(temporal=max(guide.temporal - squared_norms.temporal / 2, 0))


class Autotrack(DcfTracker):
    """AutoTrack, on FHOG, colour names and grey, with DSST's scale filter."""

    name = "autotrack"
    settings_class = with_defaults(AutotrackSettings, iterations=4, regularisation=1.0, label_width=0.06)
    spec = DcfSpec(AutotrackFilter, confidence=PeakWeights(bias=-0.48, sharpness=0.50, fall=1.99))
