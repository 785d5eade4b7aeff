"""The loop of every Siamese tracker whose network proposes boxes: crop, propose, penalise, choose, resize."""

from abc import ABC, abstractmethod
from typing import Annotated

from aerotrack.core.arrays import Floats
from aerotrack.core.boxes import Box
from aerotrack.core.results import Insight, Result, State, state_for
from aerotrack.core.settings import Settings, about
from aerotrack.imaging.crops import TEMPLATE_PIXELS, Crop, cosine_window, shape_penalty
from aerotrack.imaging.picture import Picture

# In pixels. A box that shrank further would take its search crop with it.
_SMALLEST_SIDE = 10.0


class ProposalSettings(Settings, frozen=True, kw_only=True):
    """How a proposal is chosen and followed. The defaults are NanoTrack's."""

    window_influence: Annotated[float, about("How much cells near the last position are preferred", 0, 1)] = 0.455
    shape_penalty: Annotated[float, about("How much changes of size and aspect are penalised", 0, 10)] = 0.138
    size_rate: Annotated[float, about("How fast the size follows the network's", 0, 1)] = 0.348


class ProposalLoop(ABC):
    """Follows the best of the boxes that a network proposes round the last one. A subclass gives `_propose`.

    Parameters
    ----------
    picture : Picture
        The first frame.
    box : Box
        The target in it, in pixels.
    settings : ProposalSettings
        How proposals are ranked, and how fast the size follows them.
    search_pixels : int
        The side of the search crop in the network.
    """

    def __init__(self, picture: Picture, box: Box, settings: ProposalSettings, search_pixels: int) -> None:
        self._settings = settings
        self._box = box
        self._fill = picture.mean_colour()
        # A subclass may change these two between frames, to widen its search.
        self._search_pixels = search_pixels
        self._window_influence = settings.window_influence

    def update(self, picture: Picture) -> Result:
        """Find the target in the next frame."""
        last = self._box
        if picture.is_flat(last):
            return Result(last, 0.0, State.LOST)
        boxes, scores = self._propose(Crop.around(picture, last, self._search_pixels, self._fill))
        penalties = shape_penalty(boxes, last.size, self._settings.shape_penalty)
        penalised = scores * penalties.reshape(scores.shape)
        window = cosine_window(scores.shape[-1])
        ranks = penalised * (1 - self._window_influence) + window * self._window_influence

        best = self._choose(picture, boxes, scores.ravel(), ranks.ravel())
        if best is None:
            return Result(last, float(scores.flat[ranks.argmax()]), State.LOST, insight=lambda: _insight(scores))
        found = Box(*boxes[best].tolist())
        size_rate = self._settings.size_rate * float(penalised.flat[best])
        size = last.towards(found, size_rate).size
        self._box = Box.around(found.centre, size).confined(picture.size, _SMALLEST_SIDE)
        confidence, signals = self._confidence(float(scores.flat[best]))
        return Result(self._box, confidence, state_for(confidence), signals, insight=lambda: _insight(scores))

    def correct(self, picture: Picture, box: Box) -> None:
        """Go on from this box, with the first frame's template."""
        self._box = box

    def _confidence(self, score: float) -> tuple[float, dict[str, float]]:
        """Return the confidence in the new box, and the signals behind it. By default it is the network's score."""
        return score, {}

    def _template_crop(self, picture: Picture, box: Box) -> Crop:
        return Crop.around(picture, box, TEMPLATE_PIXELS, self._fill)

    @abstractmethod
    def _propose(self, crop: Crop) -> tuple[Floats, Floats]:
        """Run the network on a search crop.

        Parameters
        ----------
        crop : Crop
            Centred on the last box.

        Returns
        -------
        boxes : (proposals, 4) ndarray of float
            As x, y, w, h in the frame's pixels, in the order of ``scores.ravel()``.
        scores : (cells, cells) or (anchors, cells, cells) ndarray of float
            The chance that each is the target.
        """

    def _choose(self, picture: Picture, boxes: Floats, scores: Floats, ranks: Floats) -> int | None:
        """Pick the target among the proposals. Unless a subclass knows better, it is the one ranked highest.

        Parameters
        ----------
        picture : Picture
            The current frame.
        boxes : (proposals, 4) ndarray of float
            As `_propose` gave them.
        scores : (proposals,) ndarray of float
            The network's own.
        ranks : (proposals,) ndarray of float
            The scores after the shape penalty and the window.

        Returns
        -------
        int or None
            The target's row, or None if it is lost and the box is to stay.
        """
        return int(ranks.argmax())


def _insight(scores: Floats) -> Insight:
    """Show the best score in each cell, whichever anchor has it."""
    by_anchor = scores.reshape(-1, *scores.shape[-2:])
    return Insight(by_anchor.max(axis=0))
