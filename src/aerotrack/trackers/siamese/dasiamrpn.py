"""DaSiamRPN (Zhu et al., ECCV 2018): SiamRPN that re-ranks against distractors, and widens its search when lost."""

from typing import Annotated

import cv2
import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.core.boxes import Box
from aerotrack.core.settings import about, with_defaults
from aerotrack.imaging.crops import target_chances
from aerotrack.imaging.picture import Picture
from aerotrack.networks.loading import Siamese
from aerotrack.networks.weights import catalogue
from aerotrack.trackers.siamese.base import SiameseTracker
from aerotrack.trackers.siamese.siamrpn import RpnLoop, RpnSettings
from aerotrack.trackers.target_tracker import TargetTracker

_SAME_OBJECT, _MOST_OBJECTS, _CLOSE_RANK = 0.2, 4, 0.8
_SEARCH_STEP, _WIDEST_SEARCH = 256, 767


class DistractorSettings(RpnSettings, frozen=True, kw_only=True):
    distractor_weight: Annotated[float, about("α̂, how much likeness to distractors counts against", 0, 10)] = 0.5
    distractor_score: Annotated[float, about("h: other objects above this score are distractors", 0, 1)] = 0.2
    lost_below: Annotated[float, about("The search widens below this score", 0, 1)] = 0.8
    found_above: Annotated[float, about("It narrows again above this score", 0, 1)] = 0.95


class DistractorLoop(RpnLoop):
    def __init__(self, picture: Picture, box: Box, network: Siamese, settings: DistractorSettings) -> None:
        super().__init__(picture, box, network, settings)
        self._own, self._lost = settings, False
        self._means, self._counts = np.array([self._kernels[0], 0 * self._kernels[0]]), [1, 0]
        """The class kernels of the target and of its distractors."""

    def correct(self, picture: Picture, box: Box) -> None:
        super().correct(picture, box)
        self._widen(False)

    def _choose(self, picture: Picture, boxes: Floats, scores: Floats, ranks: Floats) -> int | None:
        s, first = self._own, int(ranks.argmax())
        likely = np.union1d(np.flatnonzero(scores > s.distractor_score), first)
        objects = likely[cv2.dnn.NMSBoxes(boxes[likely], ranks[likely] + 1, 0, _SAME_OBJECT)][:_MOST_OBJECTS]
        close = objects[ranks[objects] >= _CLOSE_RANK * ranks[first]]
        best = int(close[target_chances(self._further[0]).flat[close].argmax()]) if self._counts[1] else first
        self._widen(scores[best] < (s.found_above if self._lost else s.lost_below))
        if self._lost:
            return None
        if len(objects) > 1 and s.distractor_weight:
            for row in objects:
                self._remember(int(row != best), picture, Box(*boxes[row].tolist()))
            self._kernels[2] = self._means[0] - s.distractor_weight * self._means[1]
        return best

    def _remember(self, side: int, picture: Picture, box: Box) -> None:
        kernel = self._network.embed(self._template(picture, box).planes())[0]
        self._counts[side] += 1
        self._means[side] += (kernel - self._means[side]) / self._counts[side]

    def _widen(self, lost: bool) -> None:
        wider = max(min(self._search_pixels + _SEARCH_STEP, _WIDEST_SEARCH), self._search_pixels)
        self._lost, self._search_pixels = lost, wider if lost else self._own.search_pixels
        self._window_influence = 0.0 if lost else self._own.window_influence


class Dasiamrpn(SiameseTracker):
    name, checkpoint = "dasiamrpn", catalogue.DASIAMRPN_BIG
    settings_class = with_defaults(
        DistractorSettings, search_pixels=271, shape_penalty=0.055, window_influence=0.42, size_rate=0.295
    )

    def _start(self, picture: Picture, box: Box) -> TargetTracker:
        return DistractorLoop(picture, box, self._network, self.settings)


class DasiamrpnOtb(Dasiamrpn):
    name, checkpoint = "dasiamrpn-otb", catalogue.DASIAMRPN_OTB
    settings_class = with_defaults(Dasiamrpn.settings_class, shape_penalty=0.22, window_influence=0.4, size_rate=0.3)
