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
from aerotrack.trackers.dcf.scale_search import ScaleSearch
from aerotrack.trackers.dcf.settings import FilterSettings
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import Sample

# In square pixels. A box does not shrink below this.
_SMALLEST_AREA = 9.0


class DcfLoop:
    """Follows one target with the filter that a `DcfSpec` describes. It is a `TargetTracker`."""

    confidence: PeakConfidence
    _box: Box
    """The box that the window follows. It keeps the first box's shape."""
    _reported_share: Pair
    """The reported width and height over that box's. They differ from 1 after a correction to another shape."""
    _lead: Pair
    """How far ahead of that box the next window is centred, in pixels."""

    def __init__(self, picture: Picture, box: Box, settings: FilterSettings, spec: DcfSpec) -> None:
        self._settings = settings
        self._peak_weights = spec.confidence
        sample = spec.first_sample(picture, box, settings)
        self._window = sample.window
        self._correlation_filter = spec.correlation_filter(settings, sample)
        self._scale_estimator = spec.scale_estimator(picture, box, settings)
        self._scale_search = ScaleSearch(settings, needed=self._scale_estimator is None)
        self._diagnostics: dict[str, float] = {}
        self._restart(sample, box)

    def update(self, picture: Picture) -> Result:
        """Find the target in the next frame, and learn from it."""
        training_sample, result = self.locate(picture)
        if training_sample is not None:
            self.learn(training_sample)
        return result

    def locate(self, picture: Picture) -> tuple[TrainingSample | None, Result]:
        """Move to the target, and return what could be learnt there. There is nothing to learn from a flat picture."""
        if picture.is_flat(self._reported_box()):
            return None, Result(self._reported_box(), 0.0, State.LOST)

        expected_centre = _moved(self._box.centre, self._lead, picture)
        detection = self.detect(picture, expected_centre, self._box.size)
        self._move_to(detection, expected_centre, picture)

        peak = detection.peak
        confidence = self.confidence.assess(peak)
        self._diagnostics = {"peak": peak.height, "apce": peak.apce}
        explain = partial(insight, detection.response)
        result = Result(self._reported_box(), confidence, state_for(confidence), self._diagnostics, insight=explain)
        return detection._replace(box=self._box), result

    def detect(self, picture: Picture, centre: Pair, size: Pair) -> TrainingSample:
        """Run the filter round this centre, at each scale that is searched, and return the best.

        Its box is the one that was sampled: it has the best scale, but has not been moved to the peak.
        """

        def detect_at(zoom: float) -> TrainingSample:
            box = Box.around(centre, (size[0] * zoom, size[1] * zoom))
            return self._detect_in(self._window.sample(picture, box))

        return self._scale_search.best(detect_at)

    def learn(self, training_sample: TrainingSample) -> None:
        """Train the filter and the scale estimator. The filter's diagnostics join those of the last result."""
        self._correlation_filter.learn(training_sample)
        self._diagnostics.update(self._correlation_filter.diagnostics)
        if self._scale_estimator is not None and not self._correlation_filter.paused:
            self._scale_estimator.learn()

    def correct(self, picture: Picture, box: Box) -> None:
        """Go on from this box. The filter is kept, so its window keeps its shape and takes the box's area."""
        zoom = math.sqrt(box.w * box.h / (self._box.w * self._box.h))
        followed = Box.around(box.centre, (self._box.w * zoom, self._box.h * zoom))
        self._restart(self._window.sample(picture, followed), box)

    def _restart(self, sample: Sample, reported: Box) -> None:
        """Start from a sample that is known to be on the target."""
        self._box = sample.box
        self._reported_share = reported.w / sample.box.w, reported.h / sample.box.h
        self._lead = 0.0, 0.0
        self.confidence = PeakConfidence(self._detect_in(sample).peak, self._peak_weights)

    def _detect_in(self, sample: Sample) -> TrainingSample:
        response = self._correlation_filter.respond(sample)
        peak = find_peak(response, self._settings.between_cells)
        return TrainingSample(sample, response, peak, sample.box)

    def _move_to(self, detection: TrainingSample, window_centre: Pair, picture: Picture) -> None:
        """Centre the box on the peak, then estimate its size there."""
        size = detection.box.size
        cell_width, cell_height = self._window.cell_size(size)
        cells_across, cells_down = detection.peak.offset
        centre = _moved(window_centre, (cells_across * cell_width, cells_down * cell_height), picture)

        if self._scale_estimator is not None:
            wider, taller = self._scale_estimator.measure(picture, centre, size)
            size = size[0] * wider, size[1] * taller
        if not _may_resize(self._box.size, size, picture):
            size = self._box.size

        last_x, last_y = self._box.centre
        momentum = self._settings.momentum
        self._lead = momentum * (centre[0] - last_x), momentum * (centre[1] - last_y)
        self._box = Box.around(centre, size)

    def _reported_box(self) -> Box:
        box = self._box
        if self._reported_share == (1, 1):
            return box
        width_share, height_share = self._reported_share
        return Box.around(box.centre, (box.w * width_share, box.h * height_share))


def _moved(centre: Pair, step: Pair, picture: Picture) -> Pair:
    """Add a step to a centre, which stays in the frame or, if it started outside, goes no further out."""
    width, height = picture.size
    return _moved_along(centre[0], step[0], width), _moved_along(centre[1], step[1], height)


def _moved_along(start: float, step: float, frame_side: int) -> float:
    lowest = min(start, 0.0)
    highest = max(start, float(frame_side))
    return min(max(start + step, lowest), highest)


def _may_resize(last: Pair, size: Pair, picture: Picture) -> bool:
    """A box may grow while it fits in the frame, and shrink while it keeps the smallest area."""
    width, height = size
    if width > last[0]:
        return width <= picture.size[0] and height <= picture.size[1]
    return width * height >= _SMALLEST_AREA
