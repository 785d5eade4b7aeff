"""CSR-DCF (Lukežič, Vojíř, Čehovin Zajc, Matas and Kristan, CVPR 2017): reliable places and reliable channels."""

from typing import Annotated

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.core.settings import about, with_defaults
from aerotrack.imaging.features.maps import HandCrafted
from aerotrack.numerics.solvers.channels import ChannelWeights, correlate_weighted
from aerotrack.numerics.solvers.masked_filter import MaskedSolver
from aerotrack.numerics.spectra import Response
from aerotrack.trackers.dcf.base import DcfTracker
from aerotrack.trackers.dcf.confidence import PeakWeights
from aerotrack.trackers.dcf.constrained import AdmmSettings
from aerotrack.trackers.dcf.correlation_filter import CorrelationFilter, TrainingSample, label_for
from aerotrack.trackers.dcf.handcrafted.csrdcf_reliability import ReliabilityMap
from aerotrack.trackers.dcf.settings import LearningRate
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import Sample


class CsrdcfSettings(AdmmSettings, frozen=True, kw_only=True):
    """The solver's settings, the learning rates, and a switch for each kind of reliability."""

    learning_rate: LearningRate = 0.02
    colour_rate: Annotated[float, about("The histograms' learning rate", 0, 1)] = 0.04
    segmentation: Annotated[bool, about("Confine the filter to the target's pixels, not to its box")] = True
    channel_weights: Annotated[bool, about("Weigh channels by their reliability")] = True


class CsrdcfFilter(CorrelationFilter):
    """A running mean of filters, each of which is zero outside its frame's spatial reliability map.

    The response weighs each channel by the product of two reliabilities. That of learning is the height of the
    channel's response to its training sample. That of detection is how far its second peak stayed below its first.
    """

    def __init__(self, settings: CsrdcfSettings, sample: Sample) -> None:
        self._settings = settings
        self._reliability_map = ReliabilityMap(sample.window)
        label = label_for(settings, sample.window)
        self._solver = MaskedSolver(sample.spectrum, label, settings.regularisation, settings.penalties())
        self.channels = ChannelWeights(sample.spectrum, sample.maps[0].used)
        self.filter = np.zeros_like(sample.spectrum)
        self._train(sample, detection_reliability=1, rate=1, colour_rate=1)

    def respond(self, sample: Sample) -> Response:
        return correlate_weighted(sample.spectrum, self.filter, self.channels.weights)

    def learn(self, training_sample: TrainingSample) -> None:
        settings = self._settings
        detection_reliability = self.channels.clarities(training_sample.sample.spectrum, self.filter)
        self._train(training_sample.resampled(), detection_reliability, settings.learning_rate, settings.colour_rate)

    def _train(self, sample: Sample, detection_reliability: Floats | float, rate: float, colour_rate: float) -> None:
        box_mask = self._reliability_map.box_mask
        if self._settings.segmentation:
            mask = self._reliability_map.mask(sample.picture, sample.box, colour_rate)
        else:
            mask = box_mask
        fitted = self._solver.solve(sample.spectrum, mask)

        if self._settings.channel_weights:
            learning_reliability = self.channels.heights(sample.spectrum, fitted)
            self.channels.learn(learning_reliability * detection_reliability, rate)
        self.filter += rate * (fitted - self.filter)
        self.diagnostics = {"mask_share": float(mask.sum() / box_mask.sum())}


class Csrdcf(DcfTracker):
    """The filter with channel and spatial reliability, on 18 orientations of FHOG, colour names and grey."""

    name = "csrdcf"
    settings_class = with_defaults(
        CsrdcfSettings,
        padding=4.1,
        min_resolution=170,
        label_width=0.09,
        scale_step=1.02,
        scale_width=0.25,
        regularisation=0.05,
        iterations=4,
        penalty=5.0,
        penalty_growth=3.0,
        max_penalty=20.0,
    )
    spec = DcfSpec(
        CsrdcfFilter,
        confidence=PeakWeights(bias=2.73, sharpness=0.50, fall=2.96),
        features=[HandCrafted(gradients=18)],
    )
