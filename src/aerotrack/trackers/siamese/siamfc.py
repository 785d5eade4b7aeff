"""SiamFC (Bertinetto et al., ECCV Workshops 2016), and SCSAtt (Rahman, Fiaz and Jung, IEEE Access 2020)."""

from abc import ABC, abstractmethod
from typing import Annotated

import cv2
import numpy as np

from aerotrack.core.arrays import Floats, Pair
from aerotrack.core.boxes import Box
from aerotrack.core.results import Insight, Result, State, state_for
from aerotrack.core.settings import Settings, about, with_defaults
from aerotrack.imaging.crops import Crop, cosine_window
from aerotrack.imaging.picture import Picture
from aerotrack.networks.extra import Device
from aerotrack.networks.loading import Siamese
from aerotrack.networks.weights import catalogue
from aerotrack.trackers.siamese.base import SiameseTracker
from aerotrack.trackers.target_tracker import TargetTracker

_STRIDE, _SEARCH_MARGIN, _UPSAMPLING = 8, 128, 16


class ResponseSettings(Settings, frozen=True, kw_only=True):
    window_influence: Annotated[float, about("How much places near the last position are preferred", 0, 1)] = 0.176
    scale_step: Annotated[float, about("Ratio between the three scales", 1.001, 1.2)] = 1.0375
    scale_penalty: Annotated[float, about("What multiplies the peak at a changed scale", 0, 2)] = 0.9745
    size_rate: Annotated[float, about("How fast the size follows the best scale", 0, 1)] = 0.59
    device: Device = "cpu"


class ResponseLoop(ABC):
    """The loop of a tracker that matches a fixed template at three scales."""

    def __init__(self, picture: Picture, box: Box, settings: ResponseSettings) -> None:
        self._settings, self._box = settings, box
        own = self._respond(picture, [1.0])[0][0]
        self._reference = max(float(own.max() - own.mean()), 1e-12)

    def update(self, picture: Picture) -> Result:
        s, last = self._settings, self._box
        if picture.is_flat(last):
            return Result(last, 0.0, State.LOST)
        zooms = [1.0, 1 / s.scale_step, s.scale_step]
        responses, cell = self._respond(picture, zooms)
        fine = [cv2.resize(each, None, None, _UPSAMPLING, _UPSAMPLING, cv2.INTER_CUBIC) for each in responses]
        best = int(np.argmax([each.max() * (s.scale_penalty if index else 1) for index, each in enumerate(fine)]))
        ranks = self._windowed(fine[best])
        place = np.subtract(np.unravel_index(ranks.argmax(), ranks.shape), (len(ranks) - 1) / 2)[::-1]
        x, y = (last.centre + place * cell * zooms[best] / _UPSAMPLING).tolist()
        zoom = 1 + s.size_rate * (zooms[best] - 1)
        self._box = Box.around((x, y), (last.w * zoom, last.h * zoom)).confined(picture.size, 4)
        confidence = min(
            max(1.5 * float(fine[best].flat[ranks.argmax()] - responses[best].mean()) / self._reference, 0.0), 1.0
        )
        return Result(self._box, confidence, state_for(confidence), insight=lambda: Insight(responses[best]))

    def correct(self, picture: Picture, box: Box) -> None:
        self._box = box

    @abstractmethod
    def _respond(self, picture: Picture, zooms: list[float]) -> tuple[list[Floats], Pair]:
        """A square map for each zoom of the box, and the frame's pixels in a cell without zoom."""

    def _windowed(self, response: Floats) -> Floats:
        """The response and the window each sum to 1 before they are mixed."""
        share, window, lifted = self._settings.window_influence, cosine_window(len(response)), response - response.min()
        return lifted * ((1 - share) / (lifted.sum() + 1e-16)) + window * (share / window.sum())


class SiamfcLoop(ResponseLoop):
    def __init__(self, picture: Picture, box: Box, network: Siamese, settings: ResponseSettings, pixels: int) -> None:
        self._network, self._pixels, self._fill = network, pixels, picture.mean_colour()
        self._kernels = network.embed(Crop.around(picture, box, pixels, self._fill, context=pixels).planes(rgb=True))
        super().__init__(picture, box, settings)

    def _respond(self, picture: Picture, zooms: list[float]) -> tuple[list[Floats], Pair]:
        side = self._pixels + _SEARCH_MARGIN
        crops = [Crop.around(picture, self._box, side, self._fill, context=self._pixels / zoom) for zoom in zooms]
        responses = [self._network.match(crop.planes(rgb=True), self._kernels)[0][0, 0] for crop in crops]
        return responses, tuple(crops[0].step * _STRIDE)


class Siamfc(SiameseTracker):
    name, checkpoint, settings_class = "siamfc", catalogue.SIAMFC, with_defaults(ResponseSettings)

    def _start(self, picture: Picture, box: Box) -> TargetTracker:
        return SiamfcLoop(picture, box, self._network, self.settings, self.checkpoint.template_pixels)


class Scsatt(Siamfc):
    name, checkpoint = "scsatt", catalogue.SCSATT
    settings_class = with_defaults(ResponseSettings, window_influence=0.27)
