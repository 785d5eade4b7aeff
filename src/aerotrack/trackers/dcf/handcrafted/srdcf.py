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
from aerotrack.trackers.dcf.confidence import PeakWeights
from aerotrack.trackers.dcf.correlation_filter import CorrelationFilter, TrainingSample, label_for
from aerotrack.trackers.dcf.settings import FilterSettings, Iterations, LearningRate
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import Sample

# The solver's iterations in the first frame, where it starts from zero and not from the last filter.
_FIRST_ITERATIONS = 50

# The share of its last direction that the solver keeps is what an old sample keeps of its weight over so many frames.
_FORGETTING_FRAMES = 10

# The spatial penalty's mean enters the preconditioner at this share. It affects only how fast the solver converges.
_PRECONDITIONER_PENALTY_SHARE = 0.25


class SrdcfSettings(FilterSettings, frozen=True, kw_only=True):
    """The settings of SRDCF's filter. Its spatial weight w grows with the square of the distance from the centre."""

    learning_rate: LearningRate = 0.025
    iterations: Iterations = 4
    centre_weight: Annotated[float, about("The spatial weight at the target's centre", 1e-6, 1e3)] = 0.1
    edge_weight: Annotated[float, about("The spatial weight on its sides", 1e-6, 1e3)] = 3.0


class SrdcfFilter(CorrelationFilter):
    """The filter f that minimises Σₖ αₖ‖xₖ ⋆ f − y‖² + ‖w·f‖², over all samples xₖ, whose weights αₖ decay.

    It keeps the normal equations A·f = b as running means, and takes a few conjugate-gradient steps in each frame.
    """

    def __init__(self, settings: SrdcfSettings, sample: Sample) -> None:
        self._settings = settings
        window = sample.window
        spectrum = sample.spectrum
        self._label = label_for(settings, window)
        self._penalty = SpatialPenalty(spectrum, window.target_share, settings.centre_weight, settings.edge_weight)
        self._covariance = Covariance(spectrum)
        self._right_side = np.zeros_like(spectrum)
        self._solver = ConjugateGradient((1 - settings.learning_rate) ** _FORGETTING_FRAMES)
        self.filter = np.zeros_like(spectrum)
        self._train(spectrum, rate=1, iterations=_FIRST_ITERATIONS)

    def respond(self, sample: Sample) -> Response:
        return correlate(sample.spectrum, self.filter)

    def learn(self, training_sample: TrainingSample) -> None:
        self._train(training_sample.recentred(), self._settings.learning_rate, self._settings.iterations)

    def _train(self, spectrum: Spectrum, rate: float, iterations: int) -> None:
        self._covariance.learn(spectrum, rate)
        blend(self._right_side, spectrum, self._label, rate)
        preconditioner = self._covariance.diagonal() + _PRECONDITIONER_PENALTY_SHARE * self._penalty.mean
        self._solver.solve(self._left_side, [self._right_side], [preconditioner], [self.filter], iterations)

    def _left_side(self, blocks: Blocks) -> Blocks:
        """Return A·f: the spatial penalty's part, plus the samples'."""
        (spectrum,) = blocks
        product = self._penalty.gradient(spectrum)
        self._covariance.add_product(spectrum, product)
        return [product]


class Srdcf(DcfTracker):
    """The spatially regularised discriminative correlation filter, on FHOG."""

    name = "srdcf"
    settings_class = with_defaults(
        SrdcfSettings,
        padding=4.0,
        min_resolution=128,
        scaling="climb",
        scales=7,
        scale_step=1.01,
    )
    spec = DcfSpec(
        SrdcfFilter,
        confidence=PeakWeights(bias=-0.09, sharpness=0.50, fall=0.74),
        features=[HandCrafted(names=False, grey=False)],
    )
