"""DaSiamRPN (Zhu et al., ECCV 2018): SiamRPN that re-ranks against distractors, and widens its search when lost."""

from typing import Annotated

import cv2
import numpy as np
from numpy.typing import NDArray

from aerotrack.core.arrays import Floats
from aerotrack.core.boxes import Box
from aerotrack.core.settings import about, with_defaults
from aerotrack.imaging.crops import target_probabilities
from aerotrack.imaging.picture import Picture
from aerotrack.networks.loading import Siamese
from aerotrack.networks.weights import catalogue
from aerotrack.trackers.siamese.base import SiameseTracker
from aerotrack.trackers.siamese.siamrpn import RpnLoop, RpnSettings
from aerotrack.trackers.target_tracker import TargetTracker

# The authors' release has neither the re-ranking nor the wider search, so these values are assumed.
# Proposals that overlap by more than this are one object.
_SAME_OBJECT_OVERLAP = 0.2
# The most objects that are considered in a frame, the target among them.
_MOST_OBJECTS = 4
# Only objects with at least this share of the best rank are ranked again.
_CLOSE_RANK = 0.8
# In the network's pixels. While the target is lost, the crop's side grows by this much in each frame,
_SEARCH_STEP = 256
# up to this.
_WIDEST_SEARCH = 767

# Places among the network's kernels. The first scores the proposals, and the other scores them again for re-ranking.
_CLASS_KERNEL = 0
_RERANKING_KERNEL = 2

Rows = NDArray[np.intp]


class DistractorSettings(RpnSettings, frozen=True, kw_only=True):
    """SiamRPN's settings, and those of the re-ranking and the wider search."""

    distractor_weight: Annotated[float, about("α̂, how much likeness to distractors counts against", 0, 10)] = 0.5
    distractor_score: Annotated[float, about("h: other objects above this score are distractors", 0, 1)] = 0.2
    lost_below: Annotated[float, about("The search widens below this score", 0, 1)] = 0.8
    found_above: Annotated[float, about("It narrows again above this score", 0, 1)] = 0.95


class _RunningMean:
    """The mean of all the kernels so far."""

    def __init__(self, mean: Floats, count: int) -> None:
        self.mean = mean
        self.count = count

    def add(self, kernel: Floats) -> None:
        self.count += 1
        self.mean += (kernel - self.mean) / self.count


class DistractorLoop(RpnLoop):
    """Ranks close proposals again, with the target's mean kernel less a share of its distractors'."""

    _settings: DistractorSettings

    def __init__(self, picture: Picture, box: Box, network: Siamese, settings: DistractorSettings) -> None:
        super().__init__(picture, box, network, settings)
        self._lost = False
        first_kernel = self._kernels[_CLASS_KERNEL]
        self._target = _RunningMean(first_kernel.copy(), count=1)
        self._distractors = _RunningMean(np.zeros_like(first_kernel), count=0)

    def correct(self, picture: Picture, box: Box) -> None:
        super().correct(picture, box)
        self._narrow_search()

    def _choose(self, picture: Picture, boxes: Floats, scores: Floats, ranks: Floats) -> int | None:
        best = int(ranks.argmax())
        objects = self._distinct_objects(boxes, scores, ranks, best)
        if self._distractors.count > 0:
            close = objects[ranks[objects] >= _CLOSE_RANK * ranks[best]]
            reranked = target_probabilities(self._extra_outputs[0])
            best = int(close[reranked.flat[close].argmax()])

        needed = self._settings.found_above if self._lost else self._settings.lost_below
        if scores[best] < needed:
            self._widen_search()
            return None
        self._narrow_search()
        if len(objects) > 1 and self._settings.distractor_weight > 0:
            self._learn(picture, boxes, objects, best)
        return best

    def _distinct_objects(self, boxes: Floats, scores: Floats, ranks: Floats, best: int) -> Rows:
        """Return a row for each object that scores well, by non-maximum suppression. The `best` row comes first."""
        likely = np.union1d(np.flatnonzero(scores > self._settings.distractor_score), best)
        # OpenCV drops whatever is not above the threshold of 0, so the ranks are lifted clear of it.
        kept = cv2.dnn.NMSBoxes(boxes[likely], ranks[likely] + 1, 0, _SAME_OBJECT_OVERLAP)
        return likely[kept][:_MOST_OBJECTS]

    def _learn(self, picture: Picture, boxes: Floats, objects: Rows, target_row: int) -> None:
        """Add each object's kernel to the target's mean or the distractors', and renew the re-ranking kernel."""
        for row in objects:
            crop = self._template_crop(picture, Box(*boxes[row].tolist()))
            kernel = self._network.embed(crop.planes())[_CLASS_KERNEL]
            if row == target_row:
                self._target.add(kernel)
            else:
                self._distractors.add(kernel)
        weight = self._settings.distractor_weight
        self._kernels[_RERANKING_KERNEL] = self._target.mean - weight * self._distractors.mean

    def _widen_search(self) -> None:
        self._lost = True
        if self._search_pixels < _WIDEST_SEARCH:
            self._search_pixels = min(self._search_pixels + _SEARCH_STEP, _WIDEST_SEARCH)
        self._window_influence = 0.0

    def _narrow_search(self) -> None:
        self._lost = False
        self._search_pixels = self._settings.search_pixels
        self._window_influence = self._settings.window_influence


class Dasiamrpn(SiameseTracker):
    """With the larger of its authors' networks."""

    name = "dasiamrpn"
    checkpoint = catalogue.DASIAMRPN_BIG
    settings_class = with_defaults(
        DistractorSettings, search_pixels=271, shape_penalty=0.055, window_influence=0.42, size_rate=0.295
    )

    def _start(self, picture: Picture, box: Box) -> TargetTracker:
        return DistractorLoop(picture, box, self._network, self.settings)


class DasiamrpnOtb(Dasiamrpn):
    """With their network for the OTB benchmark, which is half as wide."""

    name = "dasiamrpn-otb"
    checkpoint = catalogue.DASIAMRPN_OTB
    settings_class = with_defaults(Dasiamrpn.settings_class, shape_penalty=0.22, window_influence=0.4, size_rate=0.3)
