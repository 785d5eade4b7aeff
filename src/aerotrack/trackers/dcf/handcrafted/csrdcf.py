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
from aerotrack.trackers.dcf.constrained import AdmmSettings
from aerotrack.trackers.dcf.correlation_filter import CorrelationFilter, TrainingSample, label_for
from aerotrack.trackers.dcf.handcrafted.csrdcf_reliability import ReliabilityMap
from aerotrack.trackers.dcf.settings import LearningRate
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import Sample


class CsrdcfSettings(AdmmSettings, frozen=True, kw_only=True):
    learning_rate: LearningRate = 0.02
    colour_rate: Annotated[float, about("The histograms' learning rate", 0, 1)] = 0.04
    segmentation: Annotated[bool, about("Confine the filter to the target's pixels, not to its box")] = True
    channel_weights: Annotated[bool, about("Weigh channels by their reliability")] = True


class CsrdcfFilter(CorrelationFilter):
    def __init__(self, settings: CsrdcfSettings, sample: Sample) -> None:
        self._settings, self._places, first = settings, ReliabilityMap(sample.window), sample.spectrum
        label = label_for(settings, sample.window)
        self._solver = MaskedSolver(first, label, settings.regularisation, settings.penalties())
        self.channels, self.filter = ChannelWeights(first, sample.maps[0].used), np.zeros_like(first)
        self._take(sample, 1, 1, 1)

    def respond(self, sample: Sample) -> Response:
        return correlate_weighted(sample.spectrum, self.filter, self.channels.weights)

    def learn(self, training_sample: TrainingSample) -> None:
        clarities = self.channels.clarities(training_sample.sample.spectrum, self.filter)
        self._take(training_sample.afresh(), clarities, self._settings.learning_rate, self._settings.colour_rate)

    def _take(self, sample: Sample, clarities: Floats | float, rate: float, colour_rate: float) -> None:
        s, places = self._settings, self._places
        mask = places.mask(sample.picture, sample.box, colour_rate) if s.segmentation else places.box_mask
        fitted = self._solver.solve(sample.spectrum, mask)
        if s.channel_weights:
            self.channels.learn(self.channels.heights(sample.spectrum, fitted) * clarities, rate)
        self.filter += rate * (fitted - self.filter)
        self.diagnostics = {"mask_share": float(mask.sum() / places.box_mask.sum())}


class Csrdcf(DcfTracker):
    name = "csrdcf"
    settings_class = with_defaults(
        CsrdcfSettings,
        padding=4.1, min_resolution=170, label_width=0.09, scale_step=1.02, scale_width=0.25,
        regularisation=0.05, iterations=4, penalty=5.0, penalty_growth=3.0, max_penalty=20.0,
    )  # fmt: skip
    spec = DcfSpec(CsrdcfFilter, (2.73, 0.50, 2.96), [HandCrafted(18)])
