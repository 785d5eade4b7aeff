"""DSST (Danelljan et al., BMVC 2014): ridge filters for position and for scale. fDSST (TPAMI 2017) compresses it."""

from typing import Annotated

import numpy as np

from aerotrack.core.settings import about, with_defaults
from aerotrack.imaging.features.maps import HandCrafted
from aerotrack.numerics.projection import principal_axes, project
from aerotrack.numerics.solvers.ridge import RidgeSolver
from aerotrack.numerics.spectra import Response, correlate, energy
from aerotrack.trackers.dcf.base import DcfTracker
from aerotrack.trackers.dcf.confidence import PeakWeights
from aerotrack.trackers.dcf.correlation_filter import CorrelationFilter, TrainingSample, label_for
from aerotrack.trackers.dcf.settings import FilterSettings, LearningRate, Regularisation
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import Sample, proportional_region

FAST_SCALING = {"scaling": "fine", "scales": 17, "scale_step": 1.039, "scale_width": 0.258}
"""The settings of fDSST's scale filter, whose 17 levels span what DSST's 33 do."""


class RidgeSettings(FilterSettings, frozen=True, kw_only=True):
    """The settings of DSST's filter for position."""

    learning_rate: LearningRate = 0.025
    regularisation: Regularisation = 0.01


class CompressedSettings(RidgeSettings, frozen=True, kw_only=True):
    """DSST's settings, and how far fDSST compresses the features."""

    dimensions: Annotated[int, about("Principal components kept of the 32 channels", 1, 32)] = 18


class RidgeFilter(CorrelationFilter):
    """A linear filter A / (B + λ). A is a running mean of the samples times the label, and B of their energy."""

    def __init__(self, settings: RidgeSettings, sample: Sample) -> None:
        self._learning_rate = settings.learning_rate
        label = label_for(settings, sample.window)
        self._solver = RidgeSolver(sample.spectrum, label, settings.regularisation)

    def respond(self, sample: Sample) -> Response:
        return self._solver.respond(sample.spectrum)

    def learn(self, training_sample: TrainingSample) -> None:
        self._solver.learn(training_sample.resampled().spectrum, self._learning_rate)


class CompressedFilter(CorrelationFilter):
    """A ridge filter on the principal components of the running template, which are found anew in each frame."""

    def __init__(self, settings: CompressedSettings, sample: Sample) -> None:
        self._settings = settings
        self._label = label_for(settings, sample.window)
        self._template = np.zeros_like(sample.maps[0].values)
        self._template_spectrum = np.zeros_like(sample.spectrum)
        self._energy = np.zeros(self._label.shape, np.float32)
        self._train(sample, rate=1)

    def respond(self, sample: Sample) -> Response:
        compressed_sample = project(sample.spectrum, self._projection)
        correlation = correlate(compressed_sample, self._compressed_template)
        return correlation * self._label / (self._energy + self._settings.regularisation)

    def learn(self, training_sample: TrainingSample) -> None:
        self._train(training_sample.resampled(), self._settings.learning_rate)

    def _train(self, sample: Sample, rate: float) -> None:
        self._template += rate * (sample.maps[0].values - self._template)
        self._template_spectrum += rate * (sample.spectrum - self._template_spectrum)
        self._projection = principal_axes(self._template, self._settings.dimensions)
        self._compressed_template = project(self._template_spectrum, self._projection)
        sample_energy = energy(project(sample.spectrum, self._projection))
        self._energy += rate * (sample_energy - self._energy)


class Dsst(DcfTracker):
    """The discriminative scale space tracker: a ridge filter on FHOG and grey, and a `ScaleFilter`."""

    name = "dsst"
    settings_class = with_defaults(
        RidgeSettings,
        padding=2.0,
        cell=1.0,
        min_resolution=32,
        max_resolution=280,
        scale_step=1.02,
        scale_width=0.25,
    )
    spec = DcfSpec(
        RidgeFilter,
        confidence=PeakWeights(bias=1.63, sharpness=0.50, fall=1.75),
        features=[HandCrafted(gradients=27, names=False)],
        region=proportional_region,
    )


class Fdsst(DcfTracker):
    """Fast DSST: fewer channels and fewer scales, in a larger window of coarser cells."""

    name = "fdsst"
    settings_class = with_defaults(
        CompressedSettings,
        padding=3.0,
        min_resolution=40,
        max_resolution=240,
        **FAST_SCALING,
    )
    spec = DcfSpec(
        CompressedFilter,
        confidence=PeakWeights(bias=0.95, sharpness=0.50, fall=1.28),
        features=[HandCrafted(names=False)],
        region=proportional_region,
    )
