"""DeepSTRCF (Li et al., CVPR 2018): STRCF, plus a second such filter on a backbone's coarse features."""

import math

from aerotrack.core.settings import extended
from aerotrack.imaging.features.maps import HandCrafted, Stretched
from aerotrack.numerics.spectra import Response, grid_of, low_frequencies
from aerotrack.trackers.dcf.confidence import PeakWeights
from aerotrack.trackers.dcf.correlation_filter import CorrelationFilter, TrainingSample
from aerotrack.trackers.dcf.deep.base import BackboneMaps, BackboneSettings, DeepDcfTracker
from aerotrack.trackers.dcf.handcrafted.dsst import FAST_SCALING
from aerotrack.trackers.dcf.handcrafted.strcf import Strcf, StrcfFilter, StrcfSettings
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import Sample


class DeepstrcfFilter(CorrelationFilter):
    """Two STRCF filters that learn apart, on the hand-crafted map and on the deep one. Their responses are added."""

    def __init__(self, settings: StrcfSettings, sample: Sample) -> None:
        self._fine = StrcfFilter(settings, sample, level=0)
        self._coarse = StrcfFilter(settings, sample, level=1)
        # A transform's values grow with its cells, so this keeps the coarse response's height.
        self._coarse_gain = math.prod(sample.window.grid) / math.prod(grid_of(sample.spectra[1]))

    def respond(self, sample: Sample) -> Response:
        response = self._fine.respond(sample)
        coarse_response = self._coarse.respond(sample)
        shared_frequencies = low_frequencies(response, coarse_response)  # A view, so the sum lands in the response.
        shared_frequencies += self._coarse_gain * coarse_response
        return response

    def learn(self, training_sample: TrainingSample) -> None:
        self._fine.learn(training_sample)
        self._coarse.learn(training_sample)


class Deepstrcf(DeepDcfTracker):
    """STRCF with deep features, and fDSST's scale filter."""

    name = "deepstrcf"
    settings_class = extended(
        Strcf.settings_class,
        BackboneSettings,
        padding=4.5,
        min_resolution=200,
        max_resolution=250,
        **FAST_SCALING,
    )

    def _make_spec(self, maps_at_strides: BackboneMaps) -> DcfSpec:
        return DcfSpec(
            DeepstrcfFilter,
            confidence=PeakWeights(bias=1.03, sharpness=0.50, fall=2.74),
            features=[HandCrafted(), Stretched(maps_at_strides((16,)))],
        )
