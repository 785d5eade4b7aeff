"""Trackers built on Staple, which merges a ridge filter with colour histograms.

Staple-CA (Mueller, Smith and Ghanem, CVPR 2017) also learns to ignore the context. KCC (Wang, Zhang, Xie and Yuan,
AAAI 2018) follows the scale with a kernel cross-correlator.
"""

import math
from typing import Annotated

from aerotrack.core.arrays import Floats
from aerotrack.core.settings import about, with_defaults
from aerotrack.imaging.features.maps import HandCrafted
from aerotrack.numerics.solvers.ridge import RidgeSolver
from aerotrack.numerics.spectra import Response, energy
from aerotrack.trackers.dcf.base import DcfTracker
from aerotrack.trackers.dcf.coloured import STAPLE, Coloured, ColouredSettings
from aerotrack.trackers.dcf.correlation_filter import CorrelationFilter, TrainingSample, label_for
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import Sample, margined

_FEATURES = [HandCrafted(27, names=False)]


class ContextSettings(ColouredSettings, frozen=True, kw_only=True):
    context_weight: Annotated[float, about("λ₂, the weight of the four context patches", 0, 100)] = 0.0


class ContextFilter(CorrelationFilter):
    def __init__(self, settings: ContextSettings, sample: Sample) -> None:
        self._settings, label = settings, label_for(settings, sample.window)
        # Staple's λ is for each cell, and Staple-CA's for each channel.
        count = sample.maps[0].used if settings.context_weight else math.prod(sample.window.grid)
        self._filter = RidgeSolver(sample.spectrum, label, settings.regularisation * count, self._context(sample))

    def respond(self, sample: Sample) -> Response:
        return self._filter.respond(sample.spectrum)

    def learn(self, training_sample: TrainingSample) -> None:
        sample = training_sample.afresh()
        self._filter.learn(sample.spectrum, self._settings.learning_rate, self._context(sample))

    def _context(self, sample: Sample) -> Floats | float:
        box, weight = sample.box, self._settings.context_weight
        steps = [(-1, 0), (1, 0), (0, -1), (0, 1)] if weight else []
        beside = [box._replace(x=box.x + across * box.w, y=box.y + down * box.h) for across, down in steps]
        return weight * sum(energy(sample.window.sample(sample.picture, each).spectrum) for each in beside)


def staple(settings: ContextSettings, sample: Sample) -> CorrelationFilter:
    return Coloured(ContextFilter(settings, sample), settings, sample)


class StapleCa(DcfTracker):
    name = "staple-ca"
    settings_class = with_defaults(
        with_defaults(ContextSettings, **STAPLE),
        min_resolution=160, max_resolution=160, context_weight=0.5, learning_rate=0.015, colour_share=0.2,
    )  # fmt: skip
    spec = DcfSpec(staple, (-3.91, 2.47, 0.57), _FEATURES, margined)


class Kcc(DcfTracker):
    name = "kcc"
    settings_class = with_defaults(
        with_defaults(ContextSettings, **STAPLE), scaling="kernel", scales=11, scale_step=1.03, scale_rate=0.008
    )
    spec = DcfSpec(staple, (-4.93, 3.14, 0.99), _FEATURES, margined)
