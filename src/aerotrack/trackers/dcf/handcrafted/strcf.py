"""STRCF (Li, Tian, Zuo, Zhang and Yang, CVPR 2018): one sample a frame, and a filter held near the last."""

from aerotrack.core.settings import with_defaults
from aerotrack.numerics.solvers.admm import Regularisers
from aerotrack.trackers.dcf.base import DcfTracker
from aerotrack.trackers.dcf.confidence import PeakWeights
from aerotrack.trackers.dcf.constrained import AdmmSettings, ConstrainedFilter, TemporalWeight
from aerotrack.trackers.dcf.correlation_filter import TrainingSample
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import Sample


class StrcfSettings(AdmmSettings, frozen=True, kw_only=True):
    """The solver's settings, and the weight of STRCF's regulariser."""

    temporal_weight: TemporalWeight = 15.0


class StrcfFilter(ConstrainedFilter):
    """The target-sized filter f that minimises ½‖y − x ⋆ f‖² + (λ/2)‖f‖² + (μ/2)‖f − f₋₁‖².

    x is the present sample alone. The last filter, f₋₁, is the only memory of the earlier ones.
    """

    def __init__(self, settings: StrcfSettings, sample: Sample, level: int = 0) -> None:
        super().__init__(settings, sample, level)
        self._weights = Regularisers(temporal=settings.temporal_weight)

    def learn(self, training_sample: TrainingSample) -> None:
        self._solver.solve(training_sample.recentred(self._level), self._weights)


class Strcf(DcfTracker):
    """The spatial-temporal regularised correlation filter, on FHOG, colour names and grey."""

    name = "strcf"
    settings_class = with_defaults(
        StrcfSettings,
        max_penalty=0.1,
        scaling="climb",
        scales=5,
        scale_step=1.01,
    )
    spec = DcfSpec(StrcfFilter, confidence=PeakWeights(bias=0.73, sharpness=0.50, fall=1.93))
