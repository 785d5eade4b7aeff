"""KCF (Henriques et al., TPAMI 2015), and SAMF (Li and Zhu, ECCV Workshops 2014), which adds colour and scales."""

from typing import Annotated

from aerotrack.core.settings import about, with_defaults
from aerotrack.imaging.features.maps import HandCrafted
from aerotrack.numerics.solvers.kernel_filter import KernelSolver
from aerotrack.numerics.spectra import Response
from aerotrack.trackers.dcf.base import DcfTracker
from aerotrack.trackers.dcf.correlation_filter import CorrelationFilter, TrainingSample, label_for
from aerotrack.trackers.dcf.settings import FilterSettings, LearningRate, Regularisation
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import Sample, proportional


class KernelSettings(FilterSettings, frozen=True, kw_only=True):
    kernel_width: Annotated[float, about("The Gaussian kernel's σ; 0 for a linear kernel", 0, 10)] = 0.5
    learning_rate: LearningRate = 0.02
    regularisation: Regularisation = 1e-4


class KernelFilter(CorrelationFilter):
    def __init__(self, settings: KernelSettings, sample: Sample) -> None:
        self._rate, label = settings.learning_rate, label_for(settings, sample.window)
        channels = sample.maps[0].used
        self._filter = KernelSolver(sample.spectrum, channels, label, settings.kernel_width, settings.regularisation)

    def respond(self, sample: Sample) -> Response:
        return self._filter.respond(sample.spectrum)

    def learn(self, training_sample: TrainingSample) -> None:
        self._filter.learn(training_sample.afresh().spectrum, self._rate)


class Kcf(DcfTracker):
    name = "kcf"
    settings_class = with_defaults(
        KernelSettings, padding=2.5, min_resolution=40, label_width=0.1, between_cells=False, scaling="none"
    )
    spec = DcfSpec(KernelFilter, (1.91, 0.50, 2.21), [HandCrafted(names=False, grey=False)], proportional)


class Samf(DcfTracker):
    name = "samf"
    settings_class = with_defaults(Kcf.settings_class, learning_rate=0.01, scaling="search", scales=7, scale_step=1.005)
    spec = DcfSpec(KernelFilter, (2.17, 0.50, 2.22), region=proportional)
