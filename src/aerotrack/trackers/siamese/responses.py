"""The loop of every Siamese tracker that matches a fixed template at three scales, and follows the highest peak."""

from abc import ABC, abstractmethod
from typing import Annotated

import cv2
import numpy as np

from aerotrack.core.arrays import Floats, Pair
from aerotrack.core.boxes import Box
from aerotrack.core.results import Insight, Result, State, state_for
from aerotrack.core.settings import Settings, about
from aerotrack.imaging.crops import cosine_window
from aerotrack.imaging.picture import Picture
from aerotrack.networks.extra import Device

# A response is enlarged this many times, as in SiamFC, to place its peak between the cells.
_UPSAMPLING = 16
# In pixels. A box that shrank further would take its search crop with it.
_SMALLEST_SIDE = 4
# The confidence is this many times the peak's height against the first frame's, which later frames seldom reach.
_CONFIDENCE_GAIN = 1.5


class ResponseSettings(Settings, frozen=True, kw_only=True):
    """How a peak and a scale are chosen and followed. The defaults are SiamFC's."""

    window_influence: Annotated[float, about("How much places near the last position are preferred", 0, 1)] = 0.176
    scale_step: Annotated[float, about("Ratio between the three scales", 1.001, 1.2)] = 1.0375
    scale_penalty: Annotated[float, about("What multiplies the peak at a changed scale", 0, 2)] = 0.9745
    size_rate: Annotated[float, about("How fast the size follows the best scale", 0, 1)] = 0.59
    device: Device = "cpu"


class ResponseLoop(ABC):
    """Follows the peak of a template's response round the last box. A subclass gives `_respond`.

    Parameters
    ----------
    picture : Picture
        The first frame. The constructor calls `_respond` on it, so a subclass must have made its template by then.
    box : Box
        The target in it, in pixels.
    settings : ResponseSettings
        How peaks are ranked, and how fast the size follows them.
    """

    def __init__(self, picture: Picture, box: Box, settings: ResponseSettings) -> None:
        self._settings = settings
        self._box = box
        (response,), _ = self._respond(picture, [1.0])
        self._first_height = max(float(response.max() - response.mean()), 1e-12)

    def update(self, picture: Picture) -> Result:
        """Find the target in the next frame."""
        last = self._box
        if picture.is_flat(last):
            return Result(last, 0.0, State.LOST)
        zooms = [1.0, 1 / self._settings.scale_step, self._settings.scale_step]
        responses, cell_size = self._respond(picture, zooms)
        scale, fine = self._best_scale(responses)
        response = responses[scale]
        zoom = zooms[scale]

        ranks = self._windowed(fine)
        row, column = np.unravel_index(ranks.argmax(), ranks.shape)
        from_middle = np.subtract((column, row), (len(ranks) - 1) / 2)
        x, y = (last.centre + from_middle * cell_size * zoom / _UPSAMPLING).tolist()
        growth = 1 + self._settings.size_rate * (zoom - 1)
        self._box = Box.around((x, y), (last.w * growth, last.h * growth)).confined(picture.size, _SMALLEST_SIDE)

        height = float(fine[row, column] - response.mean())
        confidence = min(max(_CONFIDENCE_GAIN * height / self._first_height, 0.0), 1.0)
        return Result(self._box, confidence, state_for(confidence), insight=lambda: Insight(response))

    def correct(self, picture: Picture, box: Box) -> None:
        """Go on from this box, with the first frame's template."""
        self._box = box

    @abstractmethod
    def _respond(self, picture: Picture, zooms: list[float]) -> tuple[list[Floats], Pair]:
        """Match the template round `_box`, at several scales.

        Parameters
        ----------
        picture : Picture
            The current frame.
        zooms : list of float
            The sizes to try, against the box's. The first is 1.

        Returns
        -------
        responses : list of (cells, cells) ndarray of float
            One for each zoom, with the box's centre in the middle.
        cell_size : (width, height)
            Of a cell at a zoom of 1, in the frame's pixels.
        """

    def _best_scale(self, responses: list[Floats]) -> tuple[int, Floats]:
        """Return which response has the highest peak, once a change of scale is penalised, and that one enlarged."""
        enlarged = [
            cv2.resize(response, None, fx=_UPSAMPLING, fy=_UPSAMPLING, interpolation=cv2.INTER_CUBIC)
            for response in responses
        ]
        unchanged, *changed = (each.max() for each in enlarged)
        penalised = [peak * self._settings.scale_penalty for peak in changed]
        best = int(np.argmax([unchanged, *penalised]))
        return best, enlarged[best]

    def _windowed(self, response: Floats) -> Floats:
        """Mix the response with a cosine window, each scaled to a sum of 1."""
        influence = self._settings.window_influence
        window = cosine_window(len(response))
        lifted = response - response.min()
        response_weight = (1 - influence) / (lifted.sum() + 1e-16)
        window_weight = influence / window.sum()
        return lifted * response_weight + window * window_weight
