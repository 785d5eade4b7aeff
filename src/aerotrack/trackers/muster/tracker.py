"""MUSTer (Hong et al., CVPR 2015): a kernel filter, overruled by a memory of key points."""

import math
from functools import partial
from typing import Annotated

from aerotrack.core.boxes import Box, overlap
from aerotrack.core.results import Result, State
from aerotrack.core.settings import about, with_defaults
from aerotrack.imaging.picture import Picture
from aerotrack.trackers.base import Tracker
from aerotrack.trackers.dcf.confidence import PeakWeights
from aerotrack.trackers.dcf.handcrafted.kcf import KernelFilter, KernelSettings
from aerotrack.trackers.dcf.loop import DcfLoop
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import proportional_region
from aerotrack.trackers.muster.key_point_memory import KeyPointMemory, Recall, pixel_size_for
from aerotrack.trackers.muster.key_points import REGION_SIDE
from aerotrack.trackers.target_tracker import TargetTracker

# The kernel has the width that suits the authors' features, FHOG and colour names. Grey is added to them here.
_AUTHORS_CHANNELS = 31 + 10

_SHORT_TERM = DcfSpec(
    partial(KernelFilter, channels=_AUTHORS_CHANNELS),
    confidence=PeakWeights(bias=1.52, sharpness=0.50, fall=1.96),
    region=proportional_region,
)

# From one tile of the frame to the next, in a search region's pixels. Tiles overlap by more than a square target's
# side, so that it lies whole in one of them.
_TILE_STRIDE = 0.6 * REGION_SIDE

# The confidence in a box from the key points alone, for which the filter has no peak. It counts as uncertain.
_RECALLED_CONFIDENCE = 0.5


class MusterSettings(KernelSettings, frozen=True, kw_only=True):
    """The settings of the short-term filter, and of the long-term memory."""

    capacity: Annotated[int, about("Key points kept of the target, and of the background", 0, 10000)] = 1000
    least_overlap: Annotated[
        float, about("The filter starts anew below this overlap with the key points' box", 0, 1)
    ] = 0.1


class MusterLoop:
    """A `TargetTracker` with a short-term store, the filter, and a long-term one, the key points.

    The filter gives the box. The key points stop it from learning an occluder, and restart it when it has strayed.
    """

    def __init__(self, picture: Picture, box: Box, settings: MusterSettings) -> None:
        self._settings = settings
        self.short_term = DcfLoop(picture, box, settings, _SHORT_TERM)
        self._memory = KeyPointMemory(picture, box, settings.capacity)
        self._search_pixel_size = pixel_size_for(box)  # For the size at which the key points last found the target.
        self._tiles_searched = 0

    def update(self, picture: Picture) -> Result:
        """Find the target in the next frame with both stores, and learn from it unless it is occluded."""
        training_sample, result = self.short_term.locate(picture)
        recall = self._recall(picture, result.box)
        if recall.occluded:
            return result
        if recall.box is not None and overlap(recall.box, result.box) < self._settings.least_overlap:
            return self._restart(picture, recall.box)
        if training_sample is not None:
            self.short_term.learn(training_sample)
        return result

    def correct(self, picture: Picture, box: Box) -> None:
        """Go on from a box that is known to be right, and keep what both stores have learnt."""
        self.short_term.correct(picture, box)
        self._memory.learn(picture, box)

    def _recall(self, picture: Picture, filter_box: Box) -> Recall:
        """Seek the key points round the filter's box and, failing that, in one more tile of the frame."""
        recall = self._memory.recall(picture, filter_box.centre, pixel_size_for(filter_box))
        if recall.box is None:
            recall = self._search_next_tile(picture)
        if recall.box is not None:
            self._search_pixel_size = pixel_size_for(recall.box)
        return recall

    def _search_next_tile(self, picture: Picture) -> Recall:
        """Search one tile. The whole frame would cost too much at once, so its tiles take turns."""
        self._tiles_searched += 1
        stride = _TILE_STRIDE * self._search_pixel_size
        columns, rows = (math.ceil(side / stride) for side in picture.size)
        row, column = divmod(self._tiles_searched % (rows * columns), columns)
        centre = (column + 0.5) * stride, (row + 0.5) * stride
        return self._memory.recall(picture, centre, self._search_pixel_size, with_flow=False)

    def _restart(self, picture: Picture, recalled: Box) -> Result:
        """Throw the filter away, and train a new one on the key points' box."""
        box = recalled.confined(picture.size, smallest_side=0)
        self.short_term = DcfLoop(picture, box, self._settings, _SHORT_TERM)
        return Result(box, _RECALLED_CONFIDENCE, State.UNCERTAIN, {"recalled": 1.0})


class Muster(Tracker):
    """The multi-store tracker. Its filter is KCF's, on FHOG, colour names and grey, with DSST's scale filter."""

    name = "muster"
    settings_class = with_defaults(
        MusterSettings,
        padding=2.5,
        min_resolution=64,
        label_width=0.1,
        scales=23,
        scale_step=1.02,
        scale_width=0.21,
        scale_rate=0.01,
    )

    def _start(self, picture: Picture, box: Box) -> TargetTracker:
        return MusterLoop(picture, box, self.settings)
