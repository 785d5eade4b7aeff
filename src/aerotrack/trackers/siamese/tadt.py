"""TADT (Li, Ma, Wu, He and Yang, CVPR 2019): a fixed template, in the channels of a backbone that suit the target."""

import math
from typing import Annotated, Any

import cv2
import numpy as np

from aerotrack.core.arrays import Floats, Pair
from aerotrack.core.boxes import Box
from aerotrack.core.settings import about, with_defaults
from aerotrack.imaging.crops import cosine_window
from aerotrack.imaging.features.maps import FeatureMap, centred, odd
from aerotrack.imaging.picture import Picture
from aerotrack.networks.extra import BackboneName, needing_the_extra
from aerotrack.numerics.sliding import slide
from aerotrack.trackers.base import Tracker
from aerotrack.trackers.siamese.siamfc import ResponseLoop, ResponseSettings
from aerotrack.trackers.siamese.tadt_channels import chosen_channels
from aerotrack.trackers.target_tracker import TargetTracker

_KEPT = {4: 0.3, 8: 0.3, 16: 0.2}  # The share of channels, by stride.
_THIN_TARGET_ROOM = 1.6


class TadtSettings(ResponseSettings, frozen=True, kw_only=True):
    backbone: BackboneName = "timm/mobilenetv3_small_100.lamb_in1k"
    resolution: Annotated[int, about("The window's side in the backbone", 96, 1024)] = 272
    padding: Annotated[float, about("The window's side over the root of the target's area", 2, 10)] = 4.0


class TadtLoop(ResponseLoop):
    """All levels are compared on cells of 8 px. Those are too coarse to resample, so each scale has its own crop."""

    def __init__(self, picture: Picture, box: Box, backbone: Any, settings: TadtSettings) -> None:
        side = max(settings.padding * math.sqrt(box.w * box.h), _THIN_TARGET_ROOM * max(box.size))
        self._backbone, self._box, self._reach = backbone, box, side / box.w
        self._coarse = odd(settings.resolution / max(_KEPT))
        self._cells = cells = 2 * self._coarse - 1
        shape = odd(box.h / side * cells + 1), odd(box.w / side * cells + 1)
        self.chosen, self._gains, templates = [], [], []
        for stride, (values, used, span) in zip(_KEPT, self._maps(picture), strict=True):
            whole = centred(values, span, (cells, cells))
            whole -= whole.mean(axis=(0, 1))
            self.chosen.append(chosen_channels(whole, shape, used, _KEPT[stride], for_scale=stride == min(_KEPT)))
            template = centred(whole, shape, shape)[..., self.chosen[-1]]
            self._gains.append(float(np.square(template).sum() + 1e-9) ** -0.5)
            templates.append(template * self._gains[-1])
        self._template = np.ascontiguousarray(np.concatenate(templates, axis=2))
        super().__init__(picture, box, settings)

    def _maps(self, picture: Picture, zoom: float = 1.0) -> list[FeatureMap]:
        side = self._reach * self._box.w * zoom
        return self._backbone.maps(picture, self._box.centre, (side, side), (self._coarse, self._coarse), list(_KEPT))

    def _respond(self, picture: Picture, zooms: list[float]) -> tuple[list[Floats], Pair]:
        cell = self._reach * self._box.w / self._cells
        return [self._cosines(self._stacked(self._maps(picture, zoom))) for zoom in zooms], (cell, cell)

    def _stacked(self, maps: list[FeatureMap]) -> Floats:
        levels, shape = zip(maps, self.chosen, self._gains, strict=True), (self._cells, self._cells)
        kept = [centred(each.values.take(chosen, axis=2) * gain, each.period, shape) for each, chosen, gain in levels]
        return np.concatenate(kept, axis=2)

    def _cosines(self, values: Floats) -> Floats:
        """Without the division, the stronger features of a larger scale would always win."""
        rows, columns, _ = self._template.shape
        energy = cv2.boxFilter(np.einsum("ijk,ijk->ij", values, values), -1, (columns, rows))
        inner = energy[rows // 2 : -(rows // 2), columns // 2 : -(columns // 2)]
        scores = (slide(values, self._template) / np.sqrt(np.maximum(inner, 1e-9))).astype(np.float32)
        return np.pad(scores, [(rows // 2,) * 2, (columns // 2,) * 2], constant_values=scores.min())

    def _windowed(self, response: Floats) -> Floats:
        """The response and the window each peak at 1 before they are mixed."""
        share = self._settings.window_influence
        return response * ((1 - share) / (abs(response.max()) + 1e-12)) + share * cosine_window(len(response))


class Tadt(Tracker):
    name = "tadt"
    settings_class = with_defaults(
        TadtSettings, window_influence=0.35, scale_step=1.045, scale_penalty=0.99, size_rate=1.0
    )

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        with needing_the_extra(self.name):
            from aerotrack.networks.features import Backbone
        self._backbone = Backbone(self.settings.backbone, self.settings.device)

    def _start(self, picture: Picture, box: Box) -> TargetTracker:
        return TadtLoop(picture, box, backbone=self._backbone, settings=self.settings)
