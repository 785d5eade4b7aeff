"""Any correlation filter as a core of the long-term layer, with its width and height followed separately."""

from dataclasses import dataclass, replace

import numpy as np

from aerotrack.core.arrays import Floats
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

_ASPECTS = 17
_FIRST_HEIGHT = 0.7  # A filter answers its own training sample more strongly than any later one.
_HEIGHT_RATE = 0.08
_CORRECTION_LESSONS = 15


@dataclass(frozen=True)
class DcfView:
    sample: Sample
    response: Response
    peaks: list[Peak]
    boxes: Floats
    scores: Floats
    correlation_filter: CorrelationFilter

    def insight(self) -> Insight:
        return insight(self.response, self.correlation_filter.diagnostics)

    def describe(self, boxes: Floats) -> Floats:
        return gradients_and_colours(self.sample.picture, boxes)


class DcfLocalTracker:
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

    def __init__(self, picture: Picture, box: Box, settings: FilterSettings, spec: DcfSpec) -> None:
        self._settings, self._turn, self._usual_height = settings, 0, 0.0
        sample = spec.first_sample(picture, box, settings)
        self._window, self._correlation_filter = sample.window, spec.correlation_filter(settings, sample)
        self._take_measure(picture, box, sample)

    def correct(self, picture: Picture, box: Box) -> None:
        sample = self._window.sample(picture, box)
        for _ in range(_CORRECTION_LESSONS):
            response = self._correlation_filter.respond(sample)
            self._correlation_filter.learn(
                TrainingSample(sample, response, replace(find_peak(response), offset=(0.0, 0.0)), box)
            )
        self._take_measure(picture, box, sample)

    def propose(self, picture: Picture, box: Box) -> DcfView:
        sample = self._window.sample(picture, box)
        response = self._correlation_filter.respond(sample)
        peaks, (across, down) = find_peaks(response), self._window.cell_size(box.size)
        boxes = [(box.x + peak.offset[0] * across, box.y + peak.offset[1] * down, *box.size) for peak in peaks]
        scores = [min(max(peak.height / self._usual_height, 0), 1) for peak in peaks]
        return DcfView(sample, response, peaks, np.array(boxes), np.array(scores), self._correlation_filter)

    def refine(self, view: DcfView, index: int, expected: Box) -> Refined:
        box = found = Box.around(Box(*view.boxes[index].tolist()).centre, expected.size)
        self._turn += 1
        self._measured = self._sizers[: 1 + self._turn % 2]  # The aspect changes more slowly.
        for sizer in self._measured:
            wider, taller = sizer.measure(view.sample.picture, box.centre, box.size)
            box = Box.around(box.centre, (box.w * wider, box.h * taller))
        box = self._edges.pulled(view.sample.picture, box)
        self._pull = np.subtract(box.centre, found.centre) / self._window.cell_size(found.size)
        return Refined(box.with_rim(), box)

    def learn(self, view: DcfView, index: int, box: Box) -> None:
        self._usual_height += _HEIGHT_RATE * (view.peaks[index].height - self._usual_height)
        x, y = np.add(view.peaks[index].offset, self._pull).tolist()
        self._correlation_filter.learn(
            TrainingSample(view.sample, view.response, replace(view.peaks[index], offset=(x, y)), box)
        )
        self._edges.learn(view.sample.picture.elapsed)
        for sizer in self._measured:
            sizer.learn()

    def _take_measure(self, picture: Picture, box: Box, sample: Sample) -> None:
        """The usual peak, the colours, and a filter each for the scale and the aspect."""
        height = max(_FIRST_HEIGHT * find_peak(self._correlation_filter.respond(sample)).height, 1e-12)
        self._usual_height = max(height, _FIRST_HEIGHT * self._usual_height)
        self._edges = ColourEdges(picture, box)
        s = self._settings
        ladders = (s.scales, (s.scale_step, s.scale_step)), (_ASPECTS, (s.scale_step, 1 / s.scale_step))
        self._sizers = [
            ScaleFilter(picture, box.centre, box.size, count, step, s.scale_rate, s.scale_width, True)
            for count, step in ladders
        ]
