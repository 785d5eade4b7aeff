"""The part in which filter trackers differ, and what it is given.

A *response* is the Fourier transform of a filter's score for each shift of the window. It is complex64, of shape
(rows // 2 + 1, columns) for a grid of rows by columns. A *label* is the response that a filter is trained to give.
"""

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
    """A sample in which the target has been found.

    The target is off the sample's centre by as much as it moved. To learn it, a filter centres it first, with
    `recentred` or `resampled`.

    Attributes
    ----------
    sample : Sample
        The window in which the target was sought.
    response : Response
        The filter's response to that sample.
    peak : Peak
        Where the target is in the response, in cells from the sample's centre.
    box : Box
        The target's final place and size in this frame, in pixels.
    """

    sample: Sample
    response: Response
    peak: Peak
    box: Box

    def shift(self) -> Response:
        """Return the phase ramp that centres the target, when a spectrum or a response is multiplied by it."""
        return recentring(self.response, self.peak.offset)

    def recentred(self, level: int = 0) -> Spectrum:
        """Shift one of the sample's spectra so that the target is in its centre.

        This is much cheaper than `resampled`, and as good in a window several targets wide.

        Parameters
        ----------
        level : int
            Which of the sample's spectra to shift. The first has the finest cells.

        Returns
        -------
        Spectrum
            A new array, of the same shape.
        """
        spectrum = self.sample.spectra[level]
        return times(spectrum, low_frequencies(self.shift(), spectrum))

    def resampled(self) -> Sample:
        """Return a sample centred on the final box. Its features are extracted again if the box has changed."""
        sample = self.sample
        if self.box == sample.box:
            return sample
        return sample.window.sample(sample.picture, self.box)


class CorrelationFilter(ABC):
    """One paper's model of the target. It is made from the tracker's settings and the first `Sample`, which it learns.

    Attributes
    ----------
    diagnostics : mapping of str to float
        Inner signals from the last call of `learn`, by name. They appear in that frame's result.
    paused : bool
        Whether it declined the last training sample. The scale estimator then does not learn either.
    """

    diagnostics: Mapping[str, float] = {}
    paused = False

    @abstractmethod
    def respond(self, sample: Sample) -> Response:
        """Score every shift of a sample. It may be called many times in a frame, so it must not change the model.

        Parameters
        ----------
        sample : Sample
            From the same window as the first.

        Returns
        -------
        (rows // 2 + 1, columns) ndarray of complex64
            The spectrum of the scores, on the window's grid. They peak at the target's offset from the centre.
        """

    @abstractmethod
    def learn(self, training_sample: TrainingSample) -> None:
        """Update the model with the target's present appearance.

        Parameters
        ----------
        training_sample : TrainingSample
            A sample that `respond` has scored, and where the target is in it.
        """


def insight(response: Response, signals: Mapping[str, float] | None = None) -> Insight:
    """Lay out a response for display, with the window's centre in the middle."""
    return Insight(np.fft.fftshift(response_map(response)), signals or {})


def label_sigma(settings: FilterSettings, window: SearchWindow) -> float:
    """Return the σ of the Gaussian label, in cells."""
    return settings.label_width * math.sqrt(math.prod(window.support))


def label_for(settings: FilterSettings, window: SearchWindow, widening: float = 1.0) -> Response:
    """Return the Gaussian label on the window's grid, with its σ multiplied by `widening`."""
    return gaussian_label(window.grid, widening * label_sigma(settings, window))
