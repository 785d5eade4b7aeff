"""What makes one filter tracker: its filter, its features and its window."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from aerotrack.core.arrays import Pair
from aerotrack.core.boxes import Box
from aerotrack.imaging.features.maps import Features, HandCrafted
from aerotrack.imaging.picture import Picture
from aerotrack.trackers.dcf.confidence import PeakWeights
from aerotrack.trackers.dcf.correlation_filter import CorrelationFilter
from aerotrack.trackers.dcf.scale import ScaleEstimator, scale_estimator_for
from aerotrack.trackers.dcf.settings import FilterSettings
from aerotrack.trackers.dcf.window import Sample, SearchWindow, square_region


class DcfSpec(NamedTuple):
    """The parts in which one paper's tracker differs from the next. `DcfLoop` runs them.

    Attributes
    ----------
    correlation_filter : callable
        Makes the `CorrelationFilter`, from the tracker's settings and its first `Sample`.
    confidence : PeakWeights
        How the response's peak becomes a confidence.
    features : sequence of Features
        What the filter sees. The first must give the map with the finest cells.
    region : callable
        Gives the search window's (width, height) in pixels, from the target's and the setting `padding`.
    scale_estimator : callable
        Makes the `ScaleEstimator`, from the first picture, the first box and the settings. Where it gives None, the
        filter itself searches over scales, if the setting `scaling` asks for that.
    square_target : bool
        Whether cells are stretched so that the target is square.
    """

    correlation_filter: Callable[[Any, Sample], CorrelationFilter]
    confidence: PeakWeights
    features: Sequence[Features] = (HandCrafted(),)
    region: Callable[[Pair, float], Pair] = square_region
    scale_estimator: Callable[[Picture, Box, FilterSettings], ScaleEstimator | None] = scale_estimator_for
    square_target: bool = False

    def first_sample(self, picture: Picture, box: Box, settings: FilterSettings) -> Sample:
        """Lay out a search window for a target, and take a sample with it.

        Parameters
        ----------
        picture : Picture
            The first frame.
        box : Box
            The target, in pixels.
        settings : FilterSettings
            They give the window's padding and resolution.

        Returns
        -------
        Sample
            Centred on the target. Its `window` takes all later samples.
        """
        size = box.size
        if self.square_target:
            side = math.sqrt(box.w * box.h)
            size = side, side
        region = self.region(size, settings.padding)
        resolution = settings.min_resolution, settings.max_resolution
        window = SearchWindow(size, region, settings.cell, resolution, self.features)
        return window.sample(picture, box)
