"""DSST (Danelljan et al., BMVC 2014): ridge filters for position and for scale. fDSST (TPAMI 2017) compresses it."""

from typing import Annotated

import numpy as np

from aerotrack.core.settings import about, with_defaults
from aerotrack.imaging.features.maps import HandCrafted
from aerotrack.numerics.projection import principal_axes, project
from aerotrack.numerics.solvers.ridge import RidgeSolver
from aerotrack.numerics.spectra import Response, correlate, energy
from aerotrack.trackers.dcf.base import DcfTracker
from aerotrack.trackers.dcf.correlation_filter import CorrelationFilter, TrainingSample, label_for
from aerotrack.trackers.dcf.settings import FilterSettings, LearningRate, Regularisation
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import Sample, proportional


class RidgeSettings(FilterSettings, frozen=True, kw_only=True):
    learning_rate: LearningRate = 0.025
    regularisation: Regularisation = 0.01


class CompressedSettings(RidgeSettings, frozen=True, kw_only=True):
    dimensions: Annotated[int, about("Principal components kept of the 32 channels", 1, 32)] = 18


class RidgeFilter(CorrelationFilter):
    def __init__(self, settings: RidgeSettings, sample: Sample) -> None:
        self._rate = settings.learning_rate
        self._filter = RidgeSolver(sample.spectrum, label_for(settings, sample.window), settings.regularisation)

    def respond(self, sample: Sample) -> Response:
        return self._filter.respond(sample.spectrum)

    def learn(self, training_sample: TrainingSample) -> None:
        self._filter.learn(training_sample.afresh().spectrum, self._rate)


class CompressedFilter(CorrelationFilter):
    """A ridge filter on the principal components of the running template, which are found anew in each frame."""

    def __init__(self, settings: CompressedSettings, sample: Sample) -> None:
        self._settings, self._label = settings, label_for(settings, sample.window)
        self._template, self._spectrum = np.zeros_like(sample.maps[0].values), np.zeros_like(sample.spectrum)
        self._energy = np.zeros(self._label.shape, np.float32)
        self._take(sample, 1)

    def respond(self, sample: Sample) -> Response:
        products = correlate(project(sample.spectrum, self._axes), self._compressed)
        return products * self._label / (self._energy + self._settings.regularisation)

    def learn(self, training_sample: TrainingSample) -> None:
        self._take(training_sample.afresh(), self._settings.learning_rate)

    def _take(self, sample: Sample, rate: float) -> None:
        self._template += rate * (sample.maps[0].values - self._template)
        self._spectrum += rate * (sample.spectrum - self._spectrum)
        self._axes = principal_axes(self._template, self._settings.dimensions)
        self._compressed = project(self._spectrum, self._axes)
        self._energy += rate * (energy(project(sample.spectrum, self._axes)) - self._energy)


class Dsst(DcfTracker):
    name = "dsst"
    settings_class = with_defaults(
        RidgeSettings, padding=2.0, cell=1.0, min_resolution=32, max_resolution=280, scale_step=1.02, scale_width=0.25
    )
    spec = DcfSpec(RidgeFilter, (1.63, 0.50, 1.75), [HandCrafted(27, names=False)], proportional)


# fDSST's 17 levels span what DSST's 33 do.
FAST_SCALING = {"scaling": "fine", "scales": 17, "scale_step": 1.039, "scale_width": 0.258}


class Fdsst(DcfTracker):
    name = "fdsst"
    settings_class = with_defaults(
        CompressedSettings, padding=3.0, min_resolution=40, max_resolution=240, **FAST_SCALING
    )
    spec = DcfSpec(CompressedFilter, (0.95, 0.50, 1.28), [HandCrafted(names=False)], proportional)
