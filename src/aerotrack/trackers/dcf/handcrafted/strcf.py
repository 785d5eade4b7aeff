"""STRCF (Li, Tian, Zuo, Zhang and Yang, CVPR 2018): one sample a frame, and a filter held near the last."""

from aerotrack.core.settings import with_defaults
from aerotrack.numerics.solvers.admm import Terms
from aerotrack.trackers.dcf.base import DcfTracker
from aerotrack.trackers.dcf.constrained import AdmmSettings, ConstrainedFilter, TemporalWeight
from aerotrack.trackers.dcf.correlation_filter import TrainingSample
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import Sample


class StrcfSettings(AdmmSettings, frozen=True, kw_only=True):
    temporal_weight: TemporalWeight = 15.0


class StrcfFilter(ConstrainedFilter):
    def __init__(self, settings: StrcfSettings, sample: Sample, level: int = 0) -> None:
        super().__init__(settings, sample, level)
        self._weights = Terms(temporal=settings.temporal_weight)

    def learn(self, training_sample: TrainingSample) -> None:
        self._filter.solve(training_sample.recentred(self._level), self._weights)


class Strcf(DcfTracker):
    name = "strcf"
    settings_class = with_defaults(StrcfSettings, max_penalty=0.1, scaling="climb", scales=5, scale_step=1.01)
    spec = DcfSpec(StrcfFilter, (0.73, 0.50, 1.93))
