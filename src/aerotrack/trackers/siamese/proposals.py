"""The loop of every Siamese tracker whose network proposes boxes: crop, propose, penalise, choose, resize."""

from abc import ABC, abstractmethod
from typing import Annotated

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.core.boxes import Box
from aerotrack.core.results import Insight, Result, State, state_for
from aerotrack.core.settings import Settings, about
from aerotrack.imaging.crops import TEMPLATE_PIXELS, Crop, cosine_window, shape_penalty
from aerotrack.imaging.picture import Picture

_SMALLEST_SIDE = 10.0


class ProposalSettings(Settings, frozen=True, kw_only=True):
    """With NanoTrack's values."""

    window_influence: Annotated[float, about("How much cells near the last position are preferred", 0, 1)] = 0.455
    shape_penalty: Annotated[float, about("How much changes of size and aspect are penalised", 0, 10)] = 0.138
    size_rate: Annotated[float, about("How fast the size follows the network's", 0, 1)] = 0.348


class ProposalLoop(ABC):
    def __init__(self, picture: Picture, box: Box, settings: ProposalSettings, search_pixels: int) -> None:
        self._settings, self._box, self._fill = settings, box, picture.mean_colour()
        self._search_pixels, self._window_influence = search_pixels, settings.window_influence

    def update(self, picture: Picture) -> Result:
        s, last = self._settings, self._box
        if picture.is_flat(last):
            return Result(last, 0.0, State.LOST)
        boxes, scores = self._propose(Crop.around(picture, last, self._search_pixels, self._fill))
        fits = scores * shape_penalty(boxes, last.size, s.shape_penalty).reshape(scores.shape)
        ranks = fits * (1 - self._window_influence) + cosine_window(scores.shape[-1]) * self._window_influence
        best = self._choose(picture, boxes, scores.ravel(), ranks.ravel())
        if best is not None:
            found = Box(*boxes[best].tolist())
            size = last.towards(found, s.size_rate * float(fits.flat[best])).size
            self._box = Box.around(found.centre, size).confined(picture.size, _SMALLEST_SIDE)
        score = float(scores.flat[np.argmax(ranks) if best is None else best])
        state = State.LOST if best is None else state_for(score)
        return Result(
            self._box, score, state, insight=lambda: Insight(scores.reshape(-1, *scores.shape[-2:]).max(axis=0))
        )

    def correct(self, picture: Picture, box: Box) -> None:
        self._box = box

    def _template(self, picture: Picture, box: Box) -> Crop:
        return Crop.around(picture, box, TEMPLATE_PIXELS, self._fill)

    @abstractmethod
    def _propose(self, crop: Crop) -> tuple[Floats, Floats]:
        """Rows of boxes in the frame, and their scores, whose last two axes are the map's."""

    def _choose(self, picture: Picture, boxes: Floats, scores: Floats, ranks: Floats) -> int | None:
        """The target's row, or None to stay."""
        return int(ranks.argmax())
