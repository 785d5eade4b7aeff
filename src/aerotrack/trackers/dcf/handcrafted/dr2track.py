"""DR²Track (Fu, Ding, Li, Jin and Feng, IROS 2020): STRCF whose label dips wherever a distractor responded."""

from typing import Annotated

import cv2
import numpy as np

from aerotrack.core.settings import about, with_defaults
from aerotrack.numerics.peak import response_from, response_map
from aerotrack.numerics.spectra import Response
from aerotrack.trackers.dcf.base import DcfTracker
from aerotrack.trackers.dcf.colour_model import coverage
from aerotrack.trackers.dcf.correlation_filter import TrainingSample
from aerotrack.trackers.dcf.handcrafted.strcf import StrcfFilter, StrcfSettings
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import Sample


class Dr2trackSettings(StrcfSettings, frozen=True, kw_only=True):
    repression: Annotated[float, about("The depth of a dip, over the distractor's relative height", 0, 10)] = 0.25
    distractors: Annotated[int, about("How many of the highest local maxima are repressed", 1, 1000)] = 30


class Dr2trackFilter(StrcfFilter):
    def __init__(self, settings: Dr2trackSettings, sample: Sample) -> None:
        super().__init__(settings, sample)
        self._settings = settings
        self._outside = np.fft.ifftshift(coverage(sample.window.grid, sample.window.target_cells) == 0)

    def learn(self, training_sample: TrainingSample) -> None:
        self._filter.label = self._label - self._dips(training_sample)
        super().learn(training_sample)

    def _dips(self, training_sample: TrainingSample) -> Response:
        cells = response_map(training_sample.response * training_sample.shift()) / max(
            training_sample.peak.height, 1e-12
        )
        summits = np.flatnonzero((cells == cv2.dilate(cells, None)) & self._outside)
        highest = summits[np.argsort(-cells.flat[summits])[: self._settings.distractors]]
        dips = np.zeros_like(cells)
        dips.flat[highest] = self._settings.repression * np.clip(cells.flat[highest], -1, 1)
        return response_from(dips)


class Dr2track(DcfTracker):
    name = "dr2track"
    settings_class = with_defaults(
        Dr2trackSettings,
        min_resolution=200, label_width=0.058, momentum=1.0, iterations=4, temporal_weight=12.0, scale_rate=0.0175,
    )  # fmt: skip
    spec = DcfSpec(Dr2trackFilter, (-0.47, 0.50, 1.88))
