"""DR²Track (Fu, Ding, Li, Jin and Feng, IROS 2020): STRCF whose label dips wherever a distractor responded."""

from typing import Annotated

import cv2
import numpy as np

from aerotrack.core.settings import about, with_defaults
from aerotrack.numerics.peak import response_from, response_map
from aerotrack.numerics.spectra import Response
from aerotrack.trackers.dcf.base import FilterTracker
from aerotrack.trackers.dcf.colour_model import coverage
from aerotrack.trackers.dcf.correlation_filter import Lesson
from aerotrack.trackers.dcf.handcrafted.strcf import StrcfLearner, StrcfSettings
from aerotrack.trackers.dcf.spec import Design
from aerotrack.trackers.dcf.window import Sample


class Dr2trackSettings(StrcfSettings, frozen=True, kw_only=True):
    repression: Annotated[float, about("The depth of a dip, over the distractor's relative height", 0, 10)] = 0.25
    distractors: Annotated[int, about("How many of the highest local maxima are repressed", 1, 1000)] = 30


class Dr2trackLearner(StrcfLearner):
    def __init__(self, settings: Dr2trackSettings, sample: Sample) -> None:
        super().__init__(settings, sample)
        self._settings = settings
        self._outside = np.fft.ifftshift(coverage(sample.window.grid, sample.window.target_cells) == 0)

    def learn(self, lesson: Lesson) -> None:
        self._filter.label = self._label - self._dips(lesson)
        super().learn(lesson)

    def _dips(self, lesson: Lesson) -> Response:
        cells = response_map(lesson.response * lesson.shift()) / max(lesson.peak.height, 1e-12)
        summits = np.flatnonzero((cells == cv2.dilate(cells, None)) & self._outside)
        highest = summits[np.argsort(-cells.flat[summits])[: self._settings.distractors]]
        dips = np.zeros_like(cells)
        dips.flat[highest] = self._settings.repression * np.clip(cells.flat[highest], -1, 1)
        return response_from(dips)


class Dr2track(FilterTracker):
    name = "dr2track"
    settings_class = with_defaults(
        Dr2trackSettings,
        min_resolution=200, label_width=0.058, momentum=1.0, iterations=4, temporal_weight=12.0, scale_rate=0.0175,
    )  # fmt: skip
    design = Design(Dr2trackLearner, (-0.47, 0.50, 1.88))
