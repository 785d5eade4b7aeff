"""Trackers built on Staple, which merges a ridge filter with colour histograms.

Staple-CA (Mueller, Smith and Ghanem, CVPR 2017) also learns to ignore the context. KCC (Wang, Zhang, Xie and Yuan,
AAAI 2018) follows the scale with a kernel cross-correlator.
"""

import math
from typing import Annotated

from aerotrack.core.arrays import Floats
from aerotrack.core.boxes import Box
from aerotrack.core.settings import about, with_defaults
from aerotrack.imaging.features.maps import HandCrafted
from aerotrack.numerics.solvers.ridge import RidgeSolver
from aerotrack.numerics.spectra import Response, energy
from aerotrack.trackers.dcf.base import DcfTracker
from aerotrack.trackers.dcf.coloured import STAPLE_DEFAULTS, ColouredFilter, ColouredSettings
from aerotrack.trackers.dcf.confidence import PeakWeights
from aerotrack.trackers.dcf.correlation_filter import CorrelationFilter, TrainingSample, label_for
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import Sample, even_margin_region

_FEATURES = [HandCrafted(gradients=27, names=False)]

# Where the context patches lie: x and y from the target, in its own widths and heights.
_CONTEXT_OFFSETS = [(-1, 0), (1, 0), (0, -1), (0, 1)]


class ContextSettings(ColouredSettings, frozen=True, kw_only=True):
    """Staple's settings, and the weight of the context."""

    context_weight: Annotated[float, about("λ₂, the weight of the four context patches", 0, 100)] = 0.0


class ContextFilter(CorrelationFilter):
    """A ridge filter that is also trained to give no response to the patches beside the target.

    Their energy, times λ₂, joins the filter's denominator. With λ₂ = 0 this is Staple's own filter.
    """

    def __init__(self, settings: ContextSettings, sample: Sample) -> None:
        self._settings = settings
        if settings.context_weight:  # Staple-CA's λ is for each channel, and Staple's for each cell.
            regularisation = settings.regularisation * sample.maps[0].used
        else:
            regularisation = settings.regularisation * math.prod(sample.window.grid)
        label = label_for(settings, sample.window)
        self._solver = RidgeSolver(sample.spectrum, label, regularisation, self._context_energy(sample))

    def respond(self, sample: Sample) -> Response:
        return self._solver.respond(sample.spectrum)

    def learn(self, training_sample: TrainingSample) -> None:
        sample = training_sample.resampled()
        self._solver.learn(sample.spectrum, self._settings.learning_rate, self._context_energy(sample))

    def _context_energy(self, sample: Sample) -> Floats | float:
        """Return λ₂ times the context patches' energy, at each frequency."""
        weight = self._settings.context_weight
        if not weight:
            return 0.0
        box = sample.box
        energies = []
        for across, down in _CONTEXT_OFFSETS:
            beside = Box(box.x + across * box.w, box.y + down * box.h, box.w, box.h)
            energies.append(energy(sample.window.sample(sample.picture, beside).spectrum))
        return weight * sum(energies)


def staple_filter(settings: ContextSettings, sample: Sample) -> CorrelationFilter:
    """Make the ridge filter, merged with the colour score."""
    return ColouredFilter(ContextFilter(settings, sample), settings, sample)


_STAPLE_SETTINGS = with_defaults(ContextSettings, **STAPLE_DEFAULTS)


class StapleCa(DcfTracker):
    """Context-aware Staple."""

    name = "staple-ca"
    settings_class = with_defaults(
        _STAPLE_SETTINGS,
        min_resolution=160,
        max_resolution=160,
        context_weight=0.5,
        learning_rate=0.015,
        colour_share=0.2,
    )
    spec = DcfSpec(
        staple_filter,
        confidence=PeakWeights(bias=-3.91, sharpness=2.47, fall=0.57),
        features=_FEATURES,
        region=even_margin_region,
    )


class Kcc(DcfTracker):
    """The kernel cross-correlator, as released: Staple for the position, and a `ScaleCorrelator` for the size."""

    name = "kcc"
    settings_class = with_defaults(
        _STAPLE_SETTINGS,
        scaling="kernel",
        scales=11,
        scale_step=1.03,
        scale_rate=0.008,
    )
    spec = DcfSpec(
        staple_filter,
        confidence=PeakWeights(bias=-4.93, sharpness=3.14, fall=0.99),
        features=_FEATURES,
        region=even_margin_region,
    )
