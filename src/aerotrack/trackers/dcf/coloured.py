"""Staple's merger of any filter's response with a score from colour histograms."""

from typing import Annotated

from aerotrack.core.settings import about
from aerotrack.numerics.peak import response_from
from aerotrack.numerics.spectra import Response, recentring
from aerotrack.trackers.dcf.colour_model import ColourScore
from aerotrack.trackers.dcf.correlation_filter import CorrelationFilter, TrainingSample
from aerotrack.trackers.dcf.settings import FilterSettings, LearningRate, Regularisation
from aerotrack.trackers.dcf.window import Sample

STAPLE_DEFAULTS = {"padding": 2.0, "max_resolution": 150, "scale_step": 1.02, "scale_width": 0.25}
"""Where Staple's window and scale filter differ from those of `FilterSettings`."""


class ColouredSettings(FilterSettings, frozen=True, kw_only=True):
    """Staple's ridge filter and its colour score."""

    learning_rate: LearningRate = 0.01
    regularisation: Regularisation = 1e-3
    colour_share: Annotated[float, about("The colour score's share of the response", 0, 1)] = 0.3
    colour_rate: Annotated[float, about("The histograms' learning rate", 0, 1)] = 0.04


class ColouredFilter(CorrelationFilter):
    """Responds with a weighted mean of another filter's response and the colour score. Each learns on its own."""

    def __init__(self, inner: CorrelationFilter, settings: ColouredSettings, sample: Sample) -> None:
        self._inner = inner
        self._settings = settings
        self._colours = ColourScore(sample.window, sample.picture, sample.box)

        # A map of scores has the window's centre in its middle, and a response has it at the origin.
        rows, columns = sample.window.grid
        middle_to_origin = recentring(sample.spectrum, (columns // 2, rows // 2))
        self._weighted_shift = settings.colour_share * middle_to_origin

    def respond(self, sample: Sample) -> Response:
        colour_scores = self._colours.box_scores(sample.picture, sample.box)
        colour_part = response_from(colour_scores) * self._weighted_shift
        filter_part = (1 - self._settings.colour_share) * self._inner.respond(sample)
        return filter_part + colour_part

    def learn(self, training_sample: TrainingSample) -> None:
        self._inner.learn(training_sample)
        self._colours.learn(training_sample.sample.picture, training_sample.box, self._settings.colour_rate)
        self.diagnostics = self._inner.diagnostics
