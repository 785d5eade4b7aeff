"""SRDCF (Danelljan, Häger, Khan and Felsberg, ICCV 2015): a filter on all past samples, penalised off the target."""

from typing import Annotated

import numpy as np

from aerotrack.core.settings import about, with_defaults
from aerotrack.imaging.features.maps import HandCrafted
from aerotrack.numerics.fourier import Spectrum
from aerotrack.numerics.solvers.conjugate import Blocks, ConjugateGradient
from aerotrack.numerics.solvers.covariance import Covariance
from aerotrack.numerics.solvers.spatial_penalty import SpatialPenalty
from aerotrack.numerics.spectra import Response, blend, correlate
from aerotrack.trackers.dcf.base import DcfTracker
from aerotrack.trackers.dcf.correlation_filter import CorrelationFilter, TrainingSample, label_for
from aerotrack.trackers.dcf.settings import FilterSettings, Iterations, LearningRate
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import Sample

_FIRST_ITERATIONS = 50


class SrdcfSettings(FilterSettings, frozen=True, kw_only=True):
    learning_rate: LearningRate = 0.025
    iterations: Iterations = 4
    centre_weight: Annotated[float, about("The spatial weight at the target's centre", 1e-6, 1e3)] = 0.1
    edge_weight: Annotated[float, about("The spatial weight on its sides", 1e-6, 1e3)] = 3.0


class SrdcfFilter(CorrelationFilter):
    def __init__(self, settings: SrdcfSettings, sample: Sample) -> None:
        self._settings, self._label, first = settings, label_for(settings, sample.window), sample.spectrum
        self._penalty = SpatialPenalty(first, sample.window.target_share, settings.centre_weight, settings.edge_weight)
        self._covariance, self._solver = Covariance(first), ConjugateGradient((1 - settings.learning_rate) ** 10)
        self._wanted, self.filter = np.zeros_like(first), np.zeros_like(first)
        self._take(first, 1, _FIRST_ITERATIONS)

    def respond(self, sample: Sample) -> Response:
        return correlate(sample.spectrum, self.filter)

    def learn(self, training_sample: TrainingSample) -> None:
        self._take(training_sample.recentred(), self._settings.learning_rate, self._settings.iterations)

    def _take(self, spectrum: Spectrum, rate: float, iterations: int) -> None:
        self._covariance.learn(spectrum, rate)
        blend(self._wanted, spectrum, self._label, rate)
        diagonal = self._covariance.diagonal() + self._penalty.mean / 4
        self._solver.solve(self._normal, [self._wanted], [diagonal], [self.filter], iterations)

    def _normal(self, blocks: Blocks) -> Blocks:
        out = self._penalty.gradient(blocks[0])
        self._covariance.add_product(blocks[0], out)
        return [out]


class Srdcf(DcfTracker):
    name = "srdcf"
    settings_class = with_defaults(
        SrdcfSettings, padding=4.0, min_resolution=128, scaling="climb", scales=7, scale_step=1.01
    )
    spec = DcfSpec(SrdcfFilter, (-0.09, 0.50, 0.74), [HandCrafted(names=False, grey=False)])
