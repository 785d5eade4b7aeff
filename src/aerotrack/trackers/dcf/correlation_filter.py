"""The part in which filter trackers differ, and what it is given."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from aerotrack.core.boxes import Box
from aerotrack.core.results import Insight
from aerotrack.numerics.fourier import Spectrum
from aerotrack.numerics.peak import Peak, response_map
from aerotrack.numerics.spectra import Response, gaussian_label, low_frequencies, recentring, times
from aerotrack.trackers.dcf.settings import FilterSettings
from aerotrack.trackers.dcf.window import Sample, SearchWindow


class TrainingSample(NamedTuple):
    """A sample in which the target was found at the peak, and the box that it was given."""

    sample: Sample
    response: Response
    peak: Peak
    box: Box

    def shift(self) -> Response:
        """The phase ramp that centres the target."""
        return recentring(self.response, self.peak.offset)

    def recentred(self, level: int = 0) -> Spectrum:
        """Much cheaper than `afresh`, and as good in a window several targets wide."""
        return times(self.sample.spectra[level], low_frequencies(self.shift(), self.sample.spectra[level]))

    def afresh(self) -> Sample:
        """A new sample round the box."""
        return self.sample if self.box == self.sample.box else self.sample.window.sample(self.sample.picture, self.box)


class CorrelationFilter(ABC):
    """Made from a tracker's settings and its first sample."""

    diagnostics: Mapping[str, float] = {}
    paused = False
    """Whether it declined the last lesson. The size is then not learnt either."""

    @abstractmethod
    def respond(self, sample: Sample) -> Response:
        """On the window's grid. Changes nothing."""

    @abstractmethod
    def learn(self, training_sample: TrainingSample) -> None: ...


def insight(response: Response, signals: Mapping[str, float] | None = None) -> Insight:
    return Insight(np.fft.fftshift(response_map(response)), signals or {})


def label_sigma(settings: FilterSettings, window: SearchWindow) -> float:
    return settings.label_width * math.sqrt(math.prod(window.support))


def label_for(settings: FilterSettings, window: SearchWindow, widening: float = 1.0) -> Response:
    return gaussian_label(window.grid, widening * label_sigma(settings, window))
