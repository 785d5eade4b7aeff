"""DeepSTRCF (Li et al., CVPR 2018): STRCF, plus a second such filter on a backbone's coarse features."""

import math

from aerotrack.core.settings import extended
from aerotrack.imaging.features.maps import HandCrafted, Stretched
from aerotrack.numerics.spectra import Response, grid_of, low_frequencies
from aerotrack.trackers.dcf.correlation_filter import Learner, Lesson
from aerotrack.trackers.dcf.deep.base import BackboneSettings, DeepFilterTracker, Levels
from aerotrack.trackers.dcf.handcrafted.dsst import FAST_SCALING
from aerotrack.trackers.dcf.handcrafted.strcf import Strcf, StrcfLearner, StrcfSettings
from aerotrack.trackers.dcf.spec import Design
from aerotrack.trackers.dcf.window import Sample


class TwoFilters(Learner):
    def __init__(self, settings: StrcfSettings, sample: Sample) -> None:
        self._fine, self._coarse = StrcfLearner(settings, sample), StrcfLearner(settings, sample, level=1)
        # A transform's values grow with its cells, so this keeps the coarse response's height.
        self._gain = math.prod(sample.window.grid) / math.prod(grid_of(sample.spectra[1]))

    def respond(self, sample: Sample) -> Response:
        response, coarse = self._fine.respond(sample), self._coarse.respond(sample)
        low_frequencies(response, coarse)[...] += self._gain * coarse
        return response

    def learn(self, lesson: Lesson) -> None:
        self._fine.learn(lesson)
        self._coarse.learn(lesson)


class Deepstrcf(DeepFilterTracker):
    name = "deepstrcf"
    settings_class = extended(
        Strcf.settings_class, BackboneSettings, padding=4.5, min_resolution=200, max_resolution=250, **FAST_SCALING
    )

    def _design(self, levels: Levels) -> Design:
        return Design(TwoFilters, (1.03, 0.50, 2.74), [HandCrafted(), Stretched(levels((16,)))])
