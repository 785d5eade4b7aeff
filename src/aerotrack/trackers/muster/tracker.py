"""MUSTer (Hong et al., CVPR 2015): a kernel filter, overruled by a memory of key points."""

import math
from typing import Annotated

from aerotrack.core.boxes import Box, overlap
from aerotrack.core.results import Result, State
from aerotrack.core.settings import about, with_defaults
from aerotrack.imaging.features.maps import HandCrafted
from aerotrack.imaging.picture import Picture
from aerotrack.trackers.base import Tracker
from aerotrack.trackers.dcf.handcrafted.kcf import KernelFilter, KernelSettings
from aerotrack.trackers.dcf.loop import DcfLoop
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import proportional
from aerotrack.trackers.muster.key_point_memory import KeyPointMemory, Recall
from aerotrack.trackers.muster.key_points import SIDE
from aerotrack.trackers.target_tracker import TargetTracker

_SHORT_TERM = DcfSpec(KernelFilter, (1.52, 0.50, 1.96), [HandCrafted(grey=False)], proportional)
_TILE_STRIDE = 0.6 * SIDE
_RECALLED_CONFIDENCE = 0.5


class MusterSettings(KernelSettings, frozen=True, kw_only=True):
    capacity: Annotated[int, about("Key points kept of the target, and of the background", 0, 10000)] = 1000
    least_overlap: Annotated[
        float, about("The filter starts anew below this overlap with the key points' box", 0, 1)
    ] = 0.1


class MusterLoop:
    def __init__(self, picture: Picture, box: Box, settings: MusterSettings) -> None:
        self._settings, self._tile = settings, 0
        self._filter = DcfLoop(picture, box, settings, _SHORT_TERM)
        self._memory = KeyPointMemory(picture, box, settings.capacity)
        self._step = self._memory.step(box)

    def update(self, picture: Picture) -> Result:
        training_sample, result = self._filter.locate(picture)
        recall = self._memory.recall(picture, result.box.centre, self._memory.step(result.box))
        if recall.box is None:
            recall = self._search(picture)
        if recall.box:
            self._step = self._memory.step(recall.box)
        if recall.box and not recall.occluded and overlap(recall.box, result.box) < self._settings.least_overlap:
            box = recall.box.confined(picture.size, 0)
            self._filter = DcfLoop(picture, box, self._settings, _SHORT_TERM)
            return Result(box, _RECALLED_CONFIDENCE, State.UNCERTAIN, {"recalled": 1.0})
        if training_sample and not recall.occluded:
            self._filter.learn(training_sample)
        return result

    def correct(self, picture: Picture, box: Box) -> None:
        self._filter.correct(picture, box)
        self._memory.take(picture, box)

    def _search(self, picture: Picture) -> Recall:
        """The whole frame would cost too much at once, so its tiles take turns."""
        stride, self._tile = _TILE_STRIDE * self._step, self._tile + 1
        columns, rows = (math.ceil(side / stride) for side in picture.size)
        row, column = divmod(self._tile % (rows * columns), columns)
        return self._memory.recall(
            picture, ((column + 0.5) * stride, (row + 0.5) * stride), self._step, following=False
        )


class Muster(Tracker):
    name = "muster"
    settings_class = with_defaults(
        MusterSettings,
        padding=2.5, min_resolution=64, label_width=0.1, scales=23, scale_step=1.02, scale_width=0.21, scale_rate=0.01,
    )  # fmt: skip

    def _start(self, picture: Picture, box: Box) -> TargetTracker:
        return MusterLoop(picture, box, settings=self.settings)
