"""DeepSTRCF (Li et al., CVPR 2018): STRCF, plus a second such filter on a backbone's coarse features."""

import math

from aerotrack.core.settings import extended
from aerotrack.imaging.features.maps import HandCrafted, Stretched
from aerotrack.numerics.spectra import Response, grid_of, low_frequencies
from aerotrack.trackers.dcf.correlation_filter import CorrelationFilter, TrainingSample
from aerotrack.trackers.dcf.deep.base import BackboneSettings, DeepDcfTracker, Levels
from aerotrack.trackers.dcf.handcrafted.dsst import FAST_SCALING
from aerotrack.trackers.dcf.handcrafted.strcf import Strcf, StrcfFilter, StrcfSettings
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import Sample


class TwoFilters(CorrelationFilter):
    def __init__(self, settings: StrcfSettings, sample: Sample) -> None:
        self._fine, self._coarse = StrcfFilter(settings, sample), StrcfFilter(settings, sample, level=1)
        # A transform's values grow with its cells, so this keeps the coarse response's height.
        self._gain = math.prod(sample.window.grid) / math.prod(grid_of(sample.spectra[1]))

    def respond(self, sample: Sample) -> Response:
        response, coarse = self._fine.respond(sample), self._coarse.respond(sample)
        low_frequencies(response, coarse)[...] += self._gain * coarse
        return response

    def learn(self, training_sample: TrainingSample) -> None:
        self._fine.learn(training_sample)
        self._coarse.learn(training_sample)


class Deepstrcf(DeepDcfTracker):
    name = "deepstrcf"
    settings_class = extended(
        Strcf.settings_class, BackboneSettings, padding=4.5, min_resolution=200, max_resolution=250, **FAST_SCALING
    )

    def _design(self, levels: Levels) -> DcfSpec:
        return DcfSpec(TwoFilters, (1.03, 0.50, 2.74), [HandCrafted(), Stretched(levels((16,)))])
