"""The loop that correlation-filter trackers share: sample, respond, move, rescale, learn."""

import math
from functools import partial

from aerotrack.core.arrays import Pair
from aerotrack.core.boxes import Box
from aerotrack.core.results import Result, State, state_for
from aerotrack.imaging.picture import Picture
from aerotrack.numerics.peak import find_peak
from aerotrack.trackers.dcf.confidence import PeakConfidence
from aerotrack.trackers.dcf.correlation_filter import TrainingSample, insight
from aerotrack.trackers.dcf.settings import FilterSettings
from aerotrack.trackers.dcf.sizing import ZoomSearch
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import Sample

_SMALLEST_AREA = 9.0


class DcfLoop:
    _box: Box
    _ahead: Pair
    _confidence: PeakConfidence

    def __init__(self, picture: Picture, box: Box, settings: FilterSettings, spec: DcfSpec) -> None:
        self._settings, self._odds = settings, spec.odds
        sample = spec.first_sample(picture, box, settings)
        self._window, self._correlation_filter = sample.window, spec.correlation_filter(settings, sample)
        self._sizer = spec.sizer(picture, box, settings)
        self._zooms, self._signals = ZoomSearch(settings, needed=self._sizer is None), dict[str, float]()
        self._restart(sample, box)

    def update(self, picture: Picture) -> Result:
        training_sample, result = self.locate(picture)
        if training_sample:
            self.learn(training_sample)
        return result

    def locate(self, picture: Picture) -> tuple[TrainingSample | None, Result]:
        """Move to the target. There is nothing to learn from a flat picture."""
        last = self._box
        if picture.is_flat(self._reported()):
            return None, Result(self._reported(), 0.0, State.LOST)
        centre = _moved(last.centre, self._ahead, picture)
        found = self.best_look(picture, centre, last.size)
        (x, y), (across, down) = found.peak.offset, self._window.cell_size(found.box.size)
        centre, size = _moved(centre, (x * across, y * down), picture), found.box.size
        if self._sizer:
            wider, taller = self._sizer.measure(picture, centre, size)
            size = size[0] * wider, size[1] * taller
        self._box = Box.around(centre, size if _allowed(size, last.size, picture) else last.size)
        share = self._settings.momentum
        self._ahead = share * (centre[0] - last.centre[0]), share * (centre[1] - last.centre[1])
        confidence = self._confidence.assess(found.peak)
        self._signals = {"peak": found.peak.height, "apce": found.peak.apce}
        return found._replace(box=self._box), Result(
            self._reported(), confidence, state_for(confidence), self._signals, None, partial(insight, found.response)
        )

    def best_look(self, picture: Picture, centre: Pair, size: Pair) -> TrainingSample:
        return self._zooms.best(
            lambda zoom: self._look(self._window.sample(picture, Box.around(centre, (size[0] * zoom, size[1] * zoom))))
        )

    def learn(self, training_sample: TrainingSample) -> None:
        self._correlation_filter.learn(training_sample)
        self._signals.update(self._correlation_filter.diagnostics)
        if self._sizer and not self._correlation_filter.paused:
            self._sizer.learn()

    def correct(self, picture: Picture, box: Box) -> None:
        """The filter is kept, so its window keeps its shape and takes the box's area."""
        zoom = math.sqrt(box.w * box.h / (self._box.w * self._box.h))
        self._restart(
            self._window.sample(picture, Box.around(box.centre, (self._box.w * zoom, self._box.h * zoom))), box
        )

    def _restart(self, sample: Sample, reported: Box) -> None:
        self._box, self._ahead = sample.box, (0.0, 0.0)
        self._share = reported.w / sample.box.w, reported.h / sample.box.h
        self._confidence = PeakConfidence(self._look(sample).peak, self._odds)

    def _reported(self) -> Box:
        box = self._box
        return (
            box if self._share == (1, 1) else Box.around(box.centre, (box.w * self._share[0], box.h * self._share[1]))
        )

    def _look(self, sample: Sample) -> TrainingSample:
        response = self._correlation_filter.respond(sample)
        return TrainingSample(sample, response, find_peak(response, self._settings.between_cells), sample.box)


def _moved(centre: Pair, step: Pair, picture: Picture) -> Pair:
    """The centre stays in the frame or, if it started outside, goes no further out."""
    (x, y), (width, height) = centre, picture.size
    return min(max(x + step[0], min(x, 0.0)), max(x, float(width))), min(
        max(y + step[1], min(y, 0.0)), max(y, float(height))
    )


def _allowed(size: Pair, last: Pair, picture: Picture) -> bool:
    if size[0] > last[0]:
        return size[0] <= picture.size[0] and size[1] <= picture.size[1]
    return size[0] * size[1] >= _SMALLEST_AREA
