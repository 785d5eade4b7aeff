"""The loop that correlation-filter trackers share: sample, respond, move, rescale, learn."""

import math
from collections.abc import Callable, Mapping
from typing import Annotated, Protocol

from aerotrack.arrays import Pair
from aerotrack.boxes import Box
from aerotrack.errors import InputError
from aerotrack.parts.confidence import PeakConfidence
from aerotrack.parts.fourier import Spectrum
from aerotrack.parts.peak import Peak, find_peak
from aerotrack.parts.picture import Picture
from aerotrack.parts.scale import ScaleFilter
from aerotrack.parts.spectra import Response
from aerotrack.parts.window import SearchWindow
from aerotrack.results import Result, state_for
from aerotrack.settings import Settings, about

_SMALLEST_SIDE = 6.0  # A smaller target is followed together with its surroundings.
_SMALLEST_AREA = 9.0


class FilterSettings(Settings, frozen=True, kw_only=True):
    """The window and the scale filter, with ARCF's values."""

    padding: Annotated[float, about("Window side over the root of the target's area", 1.5, 10)] = 5.0
    min_resolution: Annotated[int, about("Smaller windows are enlarged to this side", 32, 512)] = 150
    max_resolution: Annotated[int, about("Larger windows are reduced to this side", 32, 512)] = 200
    scales: Annotated[int, about("Levels of the scale pyramid, an odd number", 1, 99)] = 33
    scale_step: Annotated[float, about("Ratio between levels", 1.001, 1.2)] = 1.03
    scale_rate: Annotated[float, about("The scale filter's learning rate", 0, 1)] = 0.025

    def __post_init__(self) -> None:
        if self.scales % 2 == 0:
            raise InputError(f"The setting scales must be odd, not {self.scales}.")
        if self.min_resolution > self.max_resolution:
            raise InputError("The setting min_resolution must not exceed max_resolution.")


class Learner(Protocol):
    """The part in which filter trackers differ."""

    diagnostics: Mapping[str, float]

    def respond(self, sample: Spectrum) -> Response: ...

    def learn(self, sample: Spectrum, response: Response, peak: Peak) -> bool:
        """Learn from a sample whose target is at the peak, or decline to and return False."""


class FilterFollower:
    def __init__(
        self,
        picture: Picture,
        box: Box,
        settings: FilterSettings,
        make_learner: Callable[[SearchWindow, Spectrum], Learner],
    ) -> None:
        self._centre = box.centre
        self._size = max(box.w, _SMALLEST_SIDE), max(box.h, _SMALLEST_SIDE)
        self._box_share = box.w / self._size[0], box.h / self._size[1]
        resolution = settings.min_resolution, settings.max_resolution
        self._window = SearchWindow(self._size, settings.padding, resolution)
        self._sample = self._window.sample(picture, self._centre, self._size, self._window.empty_spectrum())
        self._learner = make_learner(self._window, self._sample)
        self._confidence = PeakConfidence(find_peak(self._learner.respond(self._sample)))
        step = settings.scale_step, settings.scale_step
        self._scale = ScaleFilter(picture, self._centre, self._size, settings.scales, step, settings.scale_rate)

    def follow(self, picture: Picture) -> Result:
        sample = self._window.sample(picture, self._centre, self._size, self._sample)
        response = self._learner.respond(sample)
        peak = find_peak(response)
        self._move(peak.offset, picture)
        self._resize(self._scale.measure(picture, self._centre, self._size), picture)
        learnt = self._learner.learn(sample, response, peak)
        if learnt:
            self._scale.learn()
        size = self._size[0] * self._box_share[0], self._size[1] * self._box_share[1]
        confidence = self._confidence.assess(peak)
        return Result(Box.around(self._centre, size), confidence, state_for(confidence), self._learner.diagnostics)

    def correct(self, picture: Picture, box: Box) -> None:
        """The filter is kept, so its window keeps its shape and takes the box's area."""
        zoom = math.sqrt(max(box.w, _SMALLEST_SIDE) * max(box.h, _SMALLEST_SIDE) / math.prod(self._size))
        self._centre, self._size = box.centre, (self._size[0] * zoom, self._size[1] * zoom)
        self._box_share = box.w / self._size[0], box.h / self._size[1]
        sample = self._window.sample(picture, self._centre, self._size, self._sample)
        self._confidence = PeakConfidence(find_peak(self._learner.respond(sample)))

    def _move(self, cells: Pair, picture: Picture) -> None:
        """The centre stays in the frame or, if it started outside, goes no further out."""
        steps = self._window.cell_size(self._size)
        axes = zip(self._centre, cells, steps, picture.size, strict=True)
        x, y = (min(max(at + count * step, min(at, 0.0)), max(at, float(end))) for at, count, step, end in axes)
        self._centre = x, y

    def _resize(self, factors: Pair, picture: Picture) -> None:
        width, height = self._size[0] * factors[0], self._size[1] * factors[1]
        too_large = factors[0] > 1 and (width > picture.size[0] or height > picture.size[1])
        too_small = factors[0] < 1 and width * height < _SMALLEST_AREA
        if not (too_large or too_small):
            self._size = width, height
