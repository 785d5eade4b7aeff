"""Staple's merger of any filter's response with a score from colour histograms."""

from typing import Annotated

from aerotrack.core.settings import about
from aerotrack.numerics.peak import response_from
from aerotrack.numerics.spectra import Response, recentring
from aerotrack.trackers.dcf.colour_model import ColourScore
from aerotrack.trackers.dcf.correlation_filter import CorrelationFilter, TrainingSample
from aerotrack.trackers.dcf.settings import FilterSettings, LearningRate, Regularisation
from aerotrack.trackers.dcf.window import Sample


class ColouredSettings(FilterSettings, frozen=True, kw_only=True):
    learning_rate: LearningRate = 0.01
    regularisation: Regularisation = 1e-3
    colour_share: Annotated[float, about("The colour score's share of the response", 0, 1)] = 0.3
    colour_rate: Annotated[float, about("The histograms' learning rate", 0, 1)] = 0.04


STAPLE = {"padding": 2.0, "max_resolution": 150, "scale_step": 1.02, "scale_width": 0.25}


class Coloured(CorrelationFilter):
    def __init__(self, inner: CorrelationFilter, settings: ColouredSettings, sample: Sample) -> None:
        self._inner, self._settings = inner, settings
        self._colours = ColourScore(sample.window, sample.picture, sample.box)
        rows, columns = sample.window.grid
        self._from_the_middle = settings.colour_share * recentring(sample.spectrum, (columns // 2, rows // 2))

    def respond(self, sample: Sample) -> Response:
        colours = response_from(self._colours.boxes(sample.picture, sample.box)) * self._from_the_middle
        return (1 - self._settings.colour_share) * self._inner.respond(sample) + colours

    def learn(self, training_sample: TrainingSample) -> None:
        self._inner.learn(training_sample)
        self._colours.learn(training_sample.sample.picture, training_sample.box, self._settings.colour_rate)
        self.diagnostics = self._inner.diagnostics
