"""KCF (Henriques et al., TPAMI 2015), and SAMF (Li and Zhu, ECCV Workshops 2014), which adds colour and scales."""

from typing import Annotated

from aerotrack.core.settings import about, with_defaults
from aerotrack.imaging.features.maps import HandCrafted
from aerotrack.numerics.solvers.kernel_filter import KernelSolver
from aerotrack.numerics.spectra import Response
from aerotrack.trackers.dcf.base import DcfTracker
from aerotrack.trackers.dcf.confidence import PeakWeights
from aerotrack.trackers.dcf.correlation_filter import CorrelationFilter, TrainingSample, label_for
from aerotrack.trackers.dcf.settings import FilterSettings, LearningRate, Regularisation
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import Sample, proportional_region


class KernelSettings(FilterSettings, frozen=True, kw_only=True):
    """The settings of a kernelised filter, with KCF's values for FHOG."""

    kernel_width: Annotated[float, about("The Gaussian kernel's σ; 0 for a linear kernel", 0, 10)] = 0.5
    learning_rate: LearningRate = 0.02
    regularisation: Regularisation = 1e-4


class KernelFilter(CorrelationFilter):
    """Kernel ridge regression on all cyclic shifts of a sample x: α̂ = ŷ / (k̂ˣˣ + λ).

    The model is a running mean of x and of α̂. Its response to a sample z is k̂ˣᶻ · α̂. The Gaussian kernel
    divides squared distances by the number of `channels`, which by default is that of the features.
    """

    def __init__(self, settings: KernelSettings, sample: Sample, channels: int | None = None) -> None:
        self._learning_rate = settings.learning_rate
        label = label_for(settings, sample.window)
        channels = channels or sample.maps[0].used
        self._solver = KernelSolver(sample.spectrum, channels, label, settings.kernel_width, settings.regularisation)

    def respond(self, sample: Sample) -> Response:
        return self._solver.respond(sample.spectrum)

    def learn(self, training_sample: TrainingSample) -> None:
        self._solver.learn(training_sample.resampled().spectrum, self._learning_rate)


class Kcf(DcfTracker):
    """The kernelised correlation filter, on FHOG. Its box moves by whole cells, and keeps its size."""

    name = "kcf"
    settings_class = with_defaults(
        KernelSettings,
        padding=2.5,
        min_resolution=40,
        label_width=0.1,
        between_cells=False,
        scaling="none",
    )
    spec = DcfSpec(
        KernelFilter,
        confidence=PeakWeights(bias=1.91, sharpness=0.50, fall=2.21),
        features=[HandCrafted(names=False, grey=False)],
        region=proportional_region,
    )


class Samf(DcfTracker):
    """Scale-adaptive with multiple features: KCF on FHOG, colour names and grey, tried at several scales."""

    name = "samf"
    settings_class = with_defaults(
        Kcf.settings_class,
        learning_rate=0.01,
        scaling="search",
        scales=7,
        scale_step=1.005,
    )
    spec = DcfSpec(
        KernelFilter,
        confidence=PeakWeights(bias=2.17, sharpness=0.50, fall=2.22),
        region=proportional_region,
    )
