"""DR²Track (Fu, Ding, Li, Jin and Feng, IROS 2020): STRCF whose label dips wherever a distractor responded."""

from typing import Annotated

import cv2
import numpy as np

from aerotrack.core.settings import about, with_defaults
from aerotrack.numerics.peak import response_from, response_map
from aerotrack.numerics.spectra import Response
from aerotrack.trackers.dcf.base import DcfTracker
from aerotrack.trackers.dcf.colour_model import coverage
from aerotrack.trackers.dcf.confidence import PeakWeights
from aerotrack.trackers.dcf.correlation_filter import TrainingSample
from aerotrack.trackers.dcf.handcrafted.strcf import StrcfFilter, StrcfSettings
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import Sample

# Keeps a divisor above zero.
_TINY = 1e-12


class Dr2trackSettings(StrcfSettings, frozen=True, kw_only=True):
    """STRCF's settings, and how distractors are repressed."""

    repression: Annotated[float, about("The depth of a dip, over the distractor's relative height", 0, 10)] = 0.25
    distractors: Annotated[int, about("How many of the highest local maxima are repressed", 1, 1000)] = 30


class Dr2trackFilter(StrcfFilter):
    """STRCF's filter, trained on a label that changes in each frame.

    A distractor is a local maximum of the response outside the target's box. The label is lowered at each.
    """

    def __init__(self, settings: Dr2trackSettings, sample: Sample) -> None:
        super().__init__(settings, sample)
        self._settings = settings
        outside_the_box = coverage(sample.window.grid, sample.window.target_cells) == 0
        self._background = np.fft.ifftshift(outside_the_box)  # With the target at the origin, as in a response.

    def learn(self, training_sample: TrainingSample) -> None:
        self._solver.label = self._label - self._dips(training_sample)
        super().learn(training_sample)

    def _dips(self, training_sample: TrainingSample) -> Response:
        """Return what is taken from the label: at each of the highest distractors, a share of its relative height."""
        centred_response = training_sample.response * training_sample.shift()
        heights = response_map(centred_response) / max(training_sample.peak.height, _TINY)
        is_local_maximum = heights == cv2.dilate(heights, None)
        distractors = np.flatnonzero(is_local_maximum & self._background)
        highest_first = np.argsort(-heights.flat[distractors])
        repressed = distractors[highest_first[: self._settings.distractors]]

        dips = np.zeros_like(heights)
        dips.flat[repressed] = self._settings.repression * np.clip(heights.flat[repressed], -1, 1)
        return response_from(dips)


class Dr2track(DcfTracker):
    """Distractor-repressed dynamic regression. Its window moves ahead by the target's last step."""

    name = "dr2track"
    settings_class = with_defaults(
        Dr2trackSettings,
        min_resolution=200,
        label_width=0.058,
        momentum=1.0,
        iterations=4,
        temporal_weight=12.0,
        scale_rate=0.0175,
    )
    spec = DcfSpec(Dr2trackFilter, confidence=PeakWeights(bias=-0.47, sharpness=0.50, fall=1.88))
