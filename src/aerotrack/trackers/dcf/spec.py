"""What makes one filter tracker: its window, features and learner."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from aerotrack.core.arrays import Pair
from aerotrack.core.boxes import Box
from aerotrack.imaging.features.maps import Features, HandCrafted
from aerotrack.imaging.picture import Picture
from aerotrack.trackers.dcf.correlation_filter import CorrelationFilter
from aerotrack.trackers.dcf.scale import Sizer
from aerotrack.trackers.dcf.settings import FilterSettings
from aerotrack.trackers.dcf.sizing import sizer_for
from aerotrack.trackers.dcf.window import Sample, SearchWindow, square


class DcfSpec(NamedTuple):
    correlation_filter: Callable[[Any, Sample], CorrelationFilter]
    odds: tuple[float, float, float]
    """Of its confidence: see `PeakConfidence`."""
    features: Sequence[Features] = (HandCrafted(),)
    region: Callable[[Pair, float], Pair] = square
    sizer: Callable[[Picture, Box, FilterSettings], Sizer | None] = sizer_for
    squaring: bool = False
    """Whether cells are stretched so that the target is square."""

    def first_sample(self, picture: Picture, box: Box, settings: FilterSettings) -> Sample:
        size = (math.sqrt(box.w * box.h),) * 2 if self.squaring else box.size
        region, resolution = self.region(size, settings.padding), (settings.min_resolution, settings.max_resolution)
        return SearchWindow(size, region, settings.cell, resolution, self.features).sample(picture, box)
