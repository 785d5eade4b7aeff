"""BACF (Galoogahi, Fagg and Lucey, ICCV 2017): a target-sized filter that learns from the real background.

ARCF (Huang, Fu, Li, Lin and Lu, ICCV 2019) also holds its response near the previous one.
"""

from typing import Annotated

from aerotrack.core.settings import about, with_defaults
from aerotrack.imaging.features.maps import HandCrafted
from aerotrack.numerics.solvers.admm import Regularisers
from aerotrack.numerics.spectra import blend
from aerotrack.trackers.dcf.base import DcfTracker
from aerotrack.trackers.dcf.confidence import PeakWeights
from aerotrack.trackers.dcf.constrained import AdmmSettings, ConstrainedFilter
from aerotrack.trackers.dcf.correlation_filter import TrainingSample
from aerotrack.trackers.dcf.settings import LearningRate
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import Sample


class BacfSettings(AdmmSettings, frozen=True, kw_only=True):
    """The solver's settings, and the rate of BACF's appearance model."""

    learning_rate: LearningRate = 0.013


class ArcfSettings(BacfSettings, frozen=True, kw_only=True):
    """BACF's settings, and the weight of ARCF's regulariser."""

    aberrance_weight: Annotated[float, about("γ, the weight of the response's change", 0, 1e3)] = 0.71


class BacfFilter(ConstrainedFilter):
    """The target-sized filter w that minimises ½‖y − x ⋆ w‖² + (λ/2)‖w‖².

    The appearance model x is a running mean of the samples, each centred on the target.
    """

    def __init__(self, settings: BacfSettings, sample: Sample) -> None:
        super().__init__(settings, sample)
        self._appearance = sample.spectrum.copy()
        self._learning_rate = settings.learning_rate

    def learn(self, training_sample: TrainingSample) -> None:
        blend(self._appearance, training_sample.sample.spectrum, training_sample.shift(), self._learning_rate)
        self._solve(training_sample)

    def _solve(self, training_sample: TrainingSample) -> None:
        """Fit the filter to the appearance model."""
        self._solver.solve(self._appearance, Regularisers())


class ArcfFilter(BacfFilter):
    """BACF's objective plus (γ/2)‖M − x ⋆ w‖², where M is the previous frame's response, centred on its peak."""

    def __init__(self, settings: ArcfSettings, sample: Sample) -> None:
        super().__init__(settings, sample)
        self._weights = Regularisers(aberrance=settings.aberrance_weight)
        self._previous_response = self.respond(sample)

    def _solve(self, training_sample: TrainingSample) -> None:
        self._solver.solve(self._appearance, self._weights, self._previous_response)
        self._previous_response = training_sample.response * training_sample.shift()


class Bacf(DcfTracker):
    """The background-aware correlation filter, on FHOG."""

    name = "bacf"
    settings_class = with_defaults(
        BacfSettings,
        min_resolution=128,
        scaling="climb",
        scales=5,
        scale_step=1.01,
    )
    spec = DcfSpec(
        BacfFilter,
        confidence=PeakWeights(bias=-2.41, sharpness=2.32, fall=4.54),
        features=[HandCrafted(names=False, grey=False)],
    )


class Arcf(DcfTracker):
    """The aberrance-repressed correlation filter, on FHOG, colour names and grey."""

    name = "arcf"
    settings_class = with_defaults(ArcfSettings, learning_rate=0.0192, iterations=5)
    spec = DcfSpec(ArcfFilter, confidence=PeakWeights(bias=1.81, sharpness=0.50, fall=2.49))
