"""Any correlation filter as the long-term layer's local tracker, with its width and height followed separately."""

import math
from dataclasses import dataclass, replace

import numpy as np

from aerotrack.core.arrays import Floats, Pair
from aerotrack.core.boxes import Box
from aerotrack.core.results import Insight
from aerotrack.imaging.features.descriptors import gradients_and_colours
from aerotrack.imaging.picture import Picture
from aerotrack.numerics.peak import Peak, find_peak, find_peaks
from aerotrack.numerics.spectra import Response
from aerotrack.trackers.dcf.colour_edges import ColourEdges
from aerotrack.trackers.dcf.correlation_filter import CorrelationFilter, TrainingSample, insight
from aerotrack.trackers.dcf.scale import ScaleFilter
from aerotrack.trackers.dcf.settings import FilterSettings
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import Sample
from aerotrack.trackers.longterm.local_tracker import Calibration, ConfidenceWeights, Refined

# The levels of the filter for the aspect ratio. Each is wider and lower than the last by the setting `scale_step`.
_ASPECT_LEVELS = 17

# A candidate's score is its peak's height over the usual height. That starts at this share of the peak on a given
# box, because a filter answers its own training sample more strongly than any later one.
_FIRST_HEIGHT_SHARE = 0.7
# Each frame that is learnt moves it this share of the way to that frame's peak.
_HEIGHT_RATE = 0.08
# It is a divisor, so it starts above zero.
_LEAST_HEIGHT = 1e-12

# A healthy filter is left alone. Above this score, its highest peak stands for all that lie close by:
_HEALTHY_SCORE = 0.6
# within this many times the root of the target's area.
_CLOSE_BY = 1.2
# In square pixels. The error of the camera's motion is a good part of a target smaller than this,
_TINY_AREA = 256
# so its window stays where it was for a predicted move of fewer pixels than this.
_LEAST_MOVE = 6
# While the scale and the aspect hold steady, the colour edges have this share of their pull. They drift into shadows.
_STEADY_PULL = 0.25
# They have all of it once a side changes by this share a second,
_CHANGE_FOR_FULL_PULL = 0.07
# on average over this long.
_TREND_SECONDS = 1.0

# A corrected box is learnt this many times over, so that it counts for as much as so many frames.
_CORRECTION_UPDATES = 15


@dataclass(frozen=True)
class DcfView:
    """The long-term layer's `View`: one window's response, and a candidate for each of its peaks."""

    sample: Sample
    response: Response
    peaks: list[Peak]
    boxes: Floats
    """A row of x, y, w, h for each peak, in pixels."""
    scores: Floats
    """Each peak's height over the usual height, from 0 to 1."""
    correlation_filter: CorrelationFilter

    def insight(self) -> Insight:
        return insight(self.response, self.correlation_filter.diagnostics)

    def describe(self, boxes: Floats) -> Floats:
        return gradients_and_colours(self.sample.picture, boxes)


class DcfLocalTracker:
    """A `LocalTracker`. The filter proposes places; two scale filters and the target's colours refine the box."""

    calibration = Calibration(
        score_weight=2,
        least_evidence=1.65,
        least_identity_to_learn=0,
        least_score_to_learn=0.45,
        least_identity_to_confirm=0.46,
        probation_seconds=0.5,
        smallest_side=6,
        confidence_weights=ConfidenceWeights(
            bias=-0.7,
            score=0.1,
            identity=1.5,
            rivalry=-3.1,
            provisional=-1.9,
            missing=-2.8,
            worst_identity=2.4,
            plunge=-1.7,
        ),
        lost_below=0.45,
    )

    _measured: list[ScaleFilter]
    """The filters that `refine` last used, which are the ones that have something to learn."""
    _centre_shift: Floats
    """How far `refine` last moved the centre from the peak: x and y, in cells."""
    _last_centre: Pair
    """Where `refine` last put the target."""
    _trend: Floats
    """The share by which the scale filters have of late changed the width and the height in a second."""

    def __init__(self, picture: Picture, box: Box, settings: FilterSettings, spec: DcfSpec) -> None:
        self._settings = settings
        self._refinements = 0
        self._usual_height = 0.0
        sample = spec.first_sample(picture, box, settings)
        self._window = sample.window
        self._correlation_filter = spec.correlation_filter(settings, sample)
        self._restart(picture, box, sample)

    def propose(self, picture: Picture, box: Box) -> DcfView:
        """Run the filter round this box, and offer a box of the same size at each prominent peak."""
        if box.w * box.h < _TINY_AREA and math.dist(box.centre, self._last_centre) < _LEAST_MOVE:
            box = Box.around(self._last_centre, box.size)
        sample = self._window.sample(picture, box)
        response = self._correlation_filter.respond(sample)
        peaks = self._distinct(find_peaks(response))
        cell_width, cell_height = self._window.cell_size(box.size)
        boxes = []
        scores = []
        for peak in peaks:
            cells_across, cells_down = peak.offset
            boxes.append((box.x + cells_across * cell_width, box.y + cells_down * cell_height, box.w, box.h))
            scores.append(min(max(peak.height / self._usual_height, 0), 1))
        return DcfView(sample, response, peaks, np.array(boxes), np.array(scores), self._correlation_filter)

    def refine(self, view: DcfView, index: int, expected: Box) -> Refined:
        """Fit the size and the edges of the accepted candidate, starting from the expected size."""
        picture = view.sample.picture
        candidate = Box(*view.boxes[index].tolist())
        at_peak = Box.around(candidate.centre, expected.size)
        resized = self._resized(picture, at_peak)
        box = self._edges.pulled(picture, resized, self._pull_strength(at_peak, resized, picture.elapsed))
        self._last_centre = box.centre
        self._centre_shift = np.subtract(box.centre, at_peak.centre) / self._window.cell_size(at_peak.size)
        return Refined(box.with_rim(), box)

    def learn(self, view: DcfView, index: int, box: Box) -> None:
        """Train every part on the candidate that was last refined."""
        peak = view.peaks[index]
        self._usual_height += _HEIGHT_RATE * (peak.height - self._usual_height)

        # The filter learns the target round its refined centre, so that the next peak falls there.
        x, y = np.add(peak.offset, self._centre_shift).tolist()
        refined_peak = replace(peak, offset=(x, y))
        self._correlation_filter.learn(TrainingSample(view.sample, view.response, refined_peak, box))

        self._edges.learn(view.sample.picture.elapsed)
        for scale_filter in self._measured:
            scale_filter.learn()

    def correct(self, picture: Picture, box: Box) -> None:
        """Train the filter hard on a box that is known to be right, and start the other parts again from it."""
        sample = self._window.sample(picture, box)
        for _ in range(_CORRECTION_UPDATES):
            response = self._correlation_filter.respond(sample)
            centred_peak = replace(find_peak(response), offset=(0.0, 0.0))
            self._correlation_filter.learn(TrainingSample(sample, response, centred_peak, box))
        self._restart(picture, box, sample)

    def _distinct(self, peaks: list[Peak]) -> list[Peak]:
        """Leave out the peaks beside a healthy highest one. Among those, the filter is the better judge."""
        highest, *others = peaks
        if highest.height < _HEALTHY_SCORE * self._usual_height:
            return peaks
        reach = _CLOSE_BY * math.sqrt(math.prod(self._window.target_cells))
        return [highest, *(peak for peak in others if math.dist(peak.offset, highest.offset) > reach)]

    def _pull_strength(self, before: Box, resized: Box, seconds: float) -> float:
        """Note how the scale filters changed the box, and return the share of their pull that the edges get."""
        growth = np.log(np.divide(resized.size, before.size))
        self._trend = math.exp(-seconds / _TREND_SECONDS) * self._trend + growth / _TREND_SECONDS
        return min(max(abs(self._trend).max() / _CHANGE_FOR_FULL_PULL, _STEADY_PULL), 1)

    def _resized(self, picture: Picture, box: Box) -> Box:
        """Measure the scale and, every other time, the aspect ratio, which changes more slowly."""
        self._refinements += 1
        self._measured = [self._scale_filter]
        if self._refinements % 2 == 1:
            self._measured.append(self._aspect_filter)
        for scale_filter in self._measured:
            wider, taller = scale_filter.measure(picture, box.centre, box.size)
            box = Box.around(box.centre, (box.w * wider, box.h * taller))
        return box

    def _restart(self, picture: Picture, box: Box, sample: Sample) -> None:
        """Take the usual peak, the colours, the scale and the aspect ratio from a box that is known to be right."""
        own_peak = find_peak(self._correlation_filter.respond(sample))
        self._usual_height = max(
            _FIRST_HEIGHT_SHARE * own_peak.height, _FIRST_HEIGHT_SHARE * self._usual_height, _LEAST_HEIGHT
        )
        self._edges = ColourEdges(picture, box)
        self._trend = np.zeros(2)
        self._last_centre = box.centre

        settings = self._settings
        step = settings.scale_step
        self._scale_filter = ScaleFilter(picture, box, settings, settings.scales, (step, step), between_levels=True)
        self._aspect_filter = ScaleFilter(picture, box, settings, _ASPECT_LEVELS, (step, 1 / step), between_levels=True)
