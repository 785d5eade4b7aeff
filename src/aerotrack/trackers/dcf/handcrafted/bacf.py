"""BACF (Galoogahi, Fagg and Lucey, ICCV 2017): a target-sized filter that learns from the real background.

ARCF (Huang, Fu, Li, Lin and Lu, ICCV 2019) also holds its response near the previous one.
"""

from typing import Annotated

from aerotrack.core.settings import about, with_defaults
from aerotrack.imaging.features.maps import HandCrafted
from aerotrack.numerics.solvers.admm import Terms
from aerotrack.numerics.spectra import blend
from aerotrack.trackers.dcf.base import DcfTracker
from aerotrack.trackers.dcf.constrained import AdmmSettings, ConstrainedFilter
from aerotrack.trackers.dcf.correlation_filter import TrainingSample
from aerotrack.trackers.dcf.settings import LearningRate
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import Sample


class BacfSettings(AdmmSettings, frozen=True, kw_only=True):
    learning_rate: LearningRate = 0.013


class ArcfSettings(BacfSettings, frozen=True, kw_only=True):
    aberrance_weight: Annotated[float, about("γ, the weight of the response's change", 0, 1e3)] = 0.71


class BacfFilter(ConstrainedFilter):
    def __init__(self, settings: BacfSettings, sample: Sample) -> None:
        super().__init__(settings, sample)
        self._model, self._rate = sample.spectrum.copy(), settings.learning_rate

    def learn(self, training_sample: TrainingSample) -> None:
        blend(self._model, training_sample.sample.spectrum, training_sample.shift(), self._rate)
        self._solve(training_sample)

    def _solve(self, training_sample: TrainingSample) -> None:
        self._filter.solve(self._model, Terms())


class ArcfFilter(BacfFilter):
    def __init__(self, settings: ArcfSettings, sample: Sample) -> None:
        super().__init__(settings, sample)
        self._weights, self._previous_response = Terms(aberrance=settings.aberrance_weight), self.respond(sample)

    def _solve(self, training_sample: TrainingSample) -> None:
        self._filter.solve(self._model, self._weights, self._previous_response)
        self._previous_response = training_sample.response * training_sample.shift()


class Bacf(DcfTracker):
    name = "bacf"
    settings_class = with_defaults(BacfSettings, min_resolution=128, scaling="climb", scales=5, scale_step=1.01)
    spec = DcfSpec(BacfFilter, (-2.41, 2.32, 4.54), [HandCrafted(names=False, grey=False)])


class Arcf(DcfTracker):
    name = "arcf"
    settings_class = with_defaults(ArcfSettings, learning_rate=0.0192, iterations=5)
    spec = DcfSpec(ArcfFilter, (1.81, 0.50, 2.49))
