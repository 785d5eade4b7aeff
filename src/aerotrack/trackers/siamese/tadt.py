"""TADT (Li, Ma, Wu, He and Yang, CVPR 2019): a fixed template, in the channels of a backbone that suit the target."""

import math
from typing import Annotated, Any

import cv2
import numpy as np

from aerotrack.core.arrays import Floats, Pair, Shape
from aerotrack.core.boxes import Box
from aerotrack.core.settings import about, with_defaults
from aerotrack.imaging.crops import cosine_window
from aerotrack.imaging.features.maps import FeatureMap, centred, odd
from aerotrack.imaging.picture import Picture
from aerotrack.networks.extra import BackboneName, requiring_deep_extra
from aerotrack.numerics.sliding import slide
from aerotrack.trackers.base import Tracker
from aerotrack.trackers.siamese.responses import ResponseLoop, ResponseSettings
from aerotrack.trackers.siamese.tadt_channels import chosen_channels
from aerotrack.trackers.target_tracker import TargetTracker

# The backbone's levels, by their stride in pixels, and the share of each one's channels that is kept.
_KEPT_SHARES = {4: 0.3, 8: 0.3, 16: 0.2}
_STRIDES = list(_KEPT_SHARES)
# The window's side is at least this many times the target's longer side, so that a thin target fits with room to move.
_THIN_TARGET_ROOM = 1.6


class TadtSettings(ResponseSettings, frozen=True, kw_only=True):
    """SiamFC's settings, with the backbone and the window that it is shown."""

    backbone: BackboneName = "timm/mobilenetv3_small_100.lamb_in1k"
    resolution: Annotated[int, about("The window's side in the backbone", 96, 1024)] = 272
    padding: Annotated[float, about("The window's side over the root of the target's area", 2, 10)] = 4.0


class TadtLoop(ResponseLoop):
    """All levels are compared on cells of 8 px. Those are too coarse to resample, so each scale has its own crop."""

    def __init__(self, picture: Picture, box: Box, backbone: Any, settings: TadtSettings) -> None:
        self._backbone = backbone
        self._box = box
        window_side = max(settings.padding * math.sqrt(box.w * box.h), _THIN_TARGET_ROOM * max(box.size))
        self._window_in_widths = window_side / box.w
        # The window's side in the cells of the coarsest level, and in the cells of half that size that are compared.
        self._coarse_cells = odd(settings.resolution / max(_STRIDES))
        self._cells = 2 * self._coarse_cells - 1
        rows = odd(box.h / window_side * self._cells + 1)
        columns = odd(box.w / window_side * self._cells + 1)
        self._make_template(picture, (rows, columns))
        super().__init__(picture, box, settings)

    def _make_template(self, picture: Picture, shape: Shape) -> None:
        """Choose each level's channels, with a gain that gives its part of the template an energy of 1."""
        self._channels = []
        self._gains = []
        parts = []
        for stride, level in zip(_STRIDES, self._levels(picture), strict=True):
            window = centred(level.values, level.period, (self._cells, self._cells))
            window -= window.mean(axis=(0, 1))
            is_finest = stride == min(_STRIDES)
            channels = chosen_channels(window, shape, level.used, _KEPT_SHARES[stride], for_scale=is_finest)
            part = centred(window, shape, shape)[..., channels]
            gain = float(np.square(part).sum() + 1e-9) ** -0.5
            self._channels.append(channels)
            self._gains.append(gain)
            parts.append(part * gain)
        self._template = np.ascontiguousarray(np.concatenate(parts, axis=2))

    def _levels(self, picture: Picture, zoom: float = 1.0) -> list[FeatureMap]:
        """Return the backbone's map at each stride, of the window round the box."""
        side = self._window_in_widths * self._box.w * zoom
        grid = (self._coarse_cells, self._coarse_cells)
        return self._backbone.maps(picture, self._box.centre, (side, side), grid, _STRIDES)

    def _respond(self, picture: Picture, zooms: list[float]) -> tuple[list[Floats], Pair]:
        responses = []
        for zoom in zooms:
            features = self._stacked(self._levels(picture, zoom))
            responses.append(self._cosines(features))
        cell = self._window_in_widths * self._box.w / self._cells
        return responses, (cell, cell)

    def _stacked(self, levels: list[FeatureMap]) -> Floats:
        """Return the chosen channels of every level on one grid, shaped (cells, cells, channels)."""
        parts = []
        for level, channels, gain in zip(levels, self._channels, self._gains, strict=True):
            values = level.values.take(channels, axis=2) * gain
            parts.append(centred(values, level.period, (self._cells, self._cells)))
        return np.concatenate(parts, axis=2)

    def _cosines(self, features: Floats) -> Floats:
        """Return the template's correlation at each cell, over the strength of the features under it.

        Without the division, the stronger features of a larger scale would always win.
        """
        rows, columns, _ = self._template.shape
        # The template cannot be centred this near the edge. Those cells get the lowest score.
        rim_rows = rows // 2
        rim_columns = columns // 2
        cell_energy = np.einsum("ijk,ijk->ij", features, features)
        mean_energy = cv2.boxFilter(cell_energy, -1, (columns, rows))[rim_rows:-rim_rows, rim_columns:-rim_columns]
        strength = np.sqrt(np.maximum(mean_energy, 1e-9))
        scores = (slide(features, self._template) / strength).astype(np.float32)
        return np.pad(scores, [(rim_rows, rim_rows), (rim_columns, rim_columns)], constant_values=scores.min())

    def _windowed(self, response: Floats) -> Floats:
        """Mix the response with a cosine window, each scaled to a peak of 1."""
        influence = self._settings.window_influence
        response_weight = (1 - influence) / (abs(response.max()) + 1e-12)
        return response * response_weight + influence * cosine_window(len(response))


class Tadt(Tracker):
    """Target-aware deep tracking, on a backbone that was trained to classify images."""

    name = "tadt"
    settings_class = with_defaults(
        TadtSettings, window_influence=0.35, scale_step=1.045, scale_penalty=0.99, size_rate=1.0
    )

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        with requiring_deep_extra(self.name):
            from aerotrack.networks.features import Backbone
        self._backbone = Backbone(self.settings.backbone, self.settings.device)

    def _start(self, picture: Picture, box: Box) -> TargetTracker:
        return TadtLoop(picture, box, backbone=self._backbone, settings=self.settings)
