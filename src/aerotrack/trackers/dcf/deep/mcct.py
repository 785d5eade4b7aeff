"""MCCT (Wang, Zhou, Tian, Hong, Wang and Li, CVPR 2018): seven experts from three filters, and the steadiest wins."""

import math
from collections import deque
from typing import Annotated, NamedTuple

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.core.boxes import overlap
from aerotrack.core.settings import about, extended
from aerotrack.imaging.features.maps import HandCrafted, OnTheGrid
from aerotrack.numerics.peak import find_peak, response_map
from aerotrack.numerics.solvers.ridge import RidgeSolver
from aerotrack.numerics.spectra import Response
from aerotrack.trackers.dcf.colour_model import ColourScore
from aerotrack.trackers.dcf.confidence import PeakWeights
from aerotrack.trackers.dcf.correlation_filter import CorrelationFilter, TrainingSample, label_for
from aerotrack.trackers.dcf.deep.base import BackboneMaps, BackboneSettings, DeepDcfTracker
from aerotrack.trackers.dcf.settings import FilterSettings, LearningRate, Regularisation
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import Sample, even_margin_region

# An expert is a weighted sum of the three filters' responses. Its weights are on the low-level features (FHOG and
# grey), the middle ones (stride 8) and the high ones (stride 16). The first three experts are the filters themselves.
_EXPERTS = np.array(
    [
        [1, 0, 0],
        [0, 1, 0],
        [0, 0, 1],
        [0.5, 1, 0],
        [0.5, 0, 1],
        [0, 0.5, 1],
        [0.02, 0.5, 1],
    ],
    np.float32,
)
# The expert that uses all three. It leads until there is a history to judge by.
_FIRST_LEADER = len(_EXPERTS) - 1

_HISTORY_FRAMES = 5  # The frames over which an expert is judged.
_RECENCY = 1.1  # Each of them counts this many times as much as the one before.
_PAIR_SHARE = 0.1  # The share of an expert's robustness that comes from its agreement with the others.
_LEAST_FLUCTUATION = 0.008  # Added to the fluctuation, which is a divisor and may be 0.

# In an unreliable frame, the learning rate is multiplied by this power of its share of the needed reliability.
_SLOWING_POWER = 3

# The colour mask leaves at least this share of each cell's features.
_LEAST_COLOUR_WEIGHT = 0.1

# These keep divisors above zero.
_TINY = 1e-12
_TINY_COLOUR_SCORE = 1e-6


class McctSettings(FilterSettings, frozen=True, kw_only=True):
    """The settings of the three ridge filters, and of their adaptive update."""

    learning_rate: LearningRate = 0.01
    regularisation: Regularisation = 1e-4
    caution: Annotated[float, about("α: learning slows below this share of the usual reliability", 0, 1)] = 0.7


class ExpertResults(NamedTuple):
    """What the experts make of one sample. Each array has an entry for each expert, along its first axis."""

    sample: Sample
    responses: Response
    boxes: Floats
    robustness: Floats


def robustness(history: Floats) -> Floats:
    """Score each expert by its steady agreement with the others, and by the smoothness of its own path.

    `history` holds their boxes, as (frames, experts, 4). The first frame only says where each path starts.
    """
    boxes = history[1:]
    recency = _RECENCY ** np.arange(len(boxes))

    # The pair evaluation, from each two experts' overlap in each frame.
    overlaps = overlap(boxes[:, :, None], boxes[:, None])
    agreement = np.exp(-((1 - overlaps) ** 2))
    deviation = agreement - agreement.mean(axis=0)
    fluctuation = np.sqrt(np.mean(deviation**2, axis=2))
    mean_agreement = np.average(agreement.mean(axis=2), axis=0, weights=recency)
    mean_fluctuation = np.average(fluctuation, axis=0, weights=recency)
    pair_part = _PAIR_SHARE * mean_agreement / (mean_fluctuation + _LEAST_FLUCTUATION)

    # The self evaluation, from each step's length against the box's mean side.
    centres = history[..., :2] + history[..., 2:] / 2
    squared_steps = np.sum(np.diff(centres, axis=0) ** 2, axis=2)
    mean_sides = boxes[..., 2:].mean(axis=2)
    smoothness = np.exp(-squared_steps / (2 * mean_sides**2))
    self_part = (1 - _PAIR_SHARE) * np.average(smoothness, axis=0, weights=recency)

    return pair_part + self_part


class McctFilter(CorrelationFilter):
    """A ridge filter on each of three levels of features. It responds as the most robust of the experts does."""

    def __init__(self, settings: McctSettings, sample: Sample) -> None:
        self._settings = settings
        label = label_for(settings, sample.window)
        regularisation = settings.regularisation * math.prod(sample.window.grid)
        self._solvers = [RidgeSolver(spectrum, label, regularisation) for spectrum in sample.spectra]
        self._colours = ColourScore(sample.window, sample.picture, sample.box)

        first_boxes = np.tile(sample.box, (len(_EXPERTS), 1))
        self._history = deque([first_boxes], maxlen=_HISTORY_FRAMES)
        self._mean_reliability = 0.0
        self._reliability_count = 0
        self._last_results = self._run_experts(sample)  # Kept so that `learn` need not run them again.

    def respond(self, sample: Sample) -> Response:
        results = self._run_experts(sample)
        self._last_results = results
        return results.responses[self._leader(results)]

    def learn(self, training_sample: TrainingSample) -> None:
        results = self._last_results
        if results.sample is not training_sample.sample:
            results = self._run_experts(training_sample.sample)
        leader = self._leader(results)
        rate_share = self._rate_share(results)
        self._history.append(results.boxes)

        learning_rate = self._settings.learning_rate
        for level, solver in enumerate(self._solvers):
            solver.learn(training_sample.recentred(level), rate_share * learning_rate)
        if rate_share == 1:
            self._colours.learn(training_sample.sample.picture, training_sample.box, learning_rate)
        self.diagnostics = {"expert": leader + 1.0, "learning": rate_share}

    def _leader(self, results: ExpertResults) -> int:
        """Return the index of the expert whose response is used."""
        if len(self._history) < _HISTORY_FRAMES:
            return _FIRST_LEADER
        return int(results.robustness.argmax())

    def _rate_share(self, results: ExpertResults) -> float:
        """Take in this frame's reliability, and return the share of the learning rate that it earns, up to 1."""
        if len(self._history) < _HISTORY_FRAMES:
            return 1.0
        filter_responses = results.responses[: len(self._solvers)]
        sharpness = np.mean([_peak_to_sidelobe_ratio(response) for response in filter_responses])
        reliability = float(sharpness * results.robustness.mean())
        self._reliability_count += 1
        self._mean_reliability += (reliability - self._mean_reliability) / self._reliability_count
        needed = self._settings.caution * self._mean_reliability
        return min(reliability / (needed + _TINY), 1) ** _SLOWING_POWER

    def _run_experts(self, sample: Sample) -> ExpertResults:
        """Find each expert's response, its box at that response's peak, and its robustness with that box."""
        mask = self._colour_mask(sample)
        filter_responses = []
        for solver, feature_map in zip(self._solvers, sample.maps, strict=True):
            masked = feature_map._replace(values=feature_map.values * mask)
            filter_responses.append(solver.respond(sample.window.spectrum(masked)))
        responses = np.einsum("ef,fyx->eyx", _EXPERTS, np.array(filter_responses))

        offsets = np.array([find_peak(response).offset for response in responses])
        steps = offsets * sample.window.cell_size(sample.box.size)
        boxes = np.pad(steps, [(0, 0), (0, 2)]) + sample.box  # The zeros keep the width and the height.
        return ExpertResults(sample, responses, boxes, robustness(np.array([*self._history, boxes])))

    def _colour_mask(self, sample: Sample) -> Floats:
        """Return (rows, columns, 1) weights, up to 1, by how much each cell's colours are the target's."""
        scores = self._colours.cell_scores(sample.picture, sample.box)
        lowest = scores.min()
        weights = (scores + lowest + _TINY_COLOUR_SCORE) / (scores.max() + lowest + _TINY_COLOUR_SCORE)
        return np.maximum(weights, _LEAST_COLOUR_WEIGHT)[..., None]


def _peak_to_sidelobe_ratio(response: Response) -> float:
    """Return how many standard deviations the peak stands above the mean."""
    scores = response_map(response)
    return (scores.max() - scores.mean()) / (scores.std() + _TINY)


class Mcct(DeepDcfTracker):
    """The multi-cue correlation filter tracker."""

    name = "mcct"
    settings_class = extended(McctSettings, BackboneSettings, padding=2.8, min_resolution=200, label_width=0.1)

    def _make_spec(self, maps_at_strides: BackboneMaps) -> DcfSpec:
        return DcfSpec(
            McctFilter,
            confidence=PeakWeights(bias=1.52, sharpness=0.50, fall=1.33),
            features=[HandCrafted(gradients=27, names=False), OnTheGrid(maps_at_strides((8, 16)))],
            region=even_margin_region,
        )
