"""NanoTrack v3 (Honglin Chu), as published: a small Siamese network with a fixed template."""

from functools import partial
from typing import Annotated, Any

from aerotrack.boxes import Box
from aerotrack.models.catalogue import NANOTRACK
from aerotrack.models.store import verified_folder
from aerotrack.parts.nanotrack_network import STRIDE, NanotrackNetwork
from aerotrack.parts.picture import Picture
from aerotrack.parts.siamese import TEMPLATE_PIXELS, Crop, cosine_window, shape_penalty
from aerotrack.results import Result, State, state_for
from aerotrack.settings import Settings, about
from aerotrack.trackers.base import Follower, Tracker
from aerotrack.trackers.guard import Guarded

SEARCH_PIXELS = 255
_SMALLEST_SIDE = 10.0


class NanotrackSettings(Settings, frozen=True, kw_only=True):
    window_influence: Annotated[float, about("How much cells near the last position are preferred", 0, 1)] = 0.455
    shape_penalty: Annotated[float, about("How much changes of size and aspect are penalised", 0, 10)] = 0.138
    size_rate: Annotated[float, about("How fast the size follows the network's", 0, 1)] = 0.348


class NanotrackFollower:
    def __init__(self, picture: Picture, box: Box, network: NanotrackNetwork, settings: NanotrackSettings) -> None:
        self._network, self._settings, self._box = network, settings, box
        self._fill = picture.mean_colour()
        template = network.embed(Crop.around(picture, box, TEMPLATE_PIXELS, self._fill).image)
        self._head = network.head(template, SEARCH_PIXELS)

    def follow(self, picture: Picture) -> Result:
        s, last = self._settings, self._box
        if picture.is_flat(last):
            return Result(last, 0.0, State.LOST)
        crop = Crop.around(picture, last, SEARCH_PIXELS, self._fill)
        scores, distances = self._head.match(self._network.embed(crop.image))
        boxes = crop.boxes_from_distances(distances, STRIDE)
        fits = scores.ravel() * shape_penalty(boxes, last.size, s.shape_penalty)
        best = (fits * (1 - s.window_influence) + cosine_window(len(scores)) * s.window_influence).argmax()
        found = Box(*boxes[best].tolist())
        size = last.towards(found, s.size_rate * float(fits[best])).size
        self._box = Box.around(found.centre, size).confined(picture.size, _SMALLEST_SIDE)
        score = float(scores.flat[best])
        return Result(self._box, score, state_for(score))

    def correct(self, picture: Picture, box: Box) -> None:
        self._box = box


class Nanotrack(Tracker):
    name = "nanotrack"
    settings_class = NanotrackSettings

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self._network = NanotrackNetwork(verified_folder(NANOTRACK))

    def _start(self, picture: Picture, box: Box) -> Follower:
        return Guarded(picture, box, partial(NanotrackFollower, network=self._network, settings=self.settings))
