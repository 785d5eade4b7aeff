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
from aerotrack.trackers.dcf.correlation_filter import CorrelationFilter, TrainingSample, label_for
from aerotrack.trackers.dcf.deep.base import BackboneSettings, DeepDcfTracker, Levels
from aerotrack.trackers.dcf.settings import FilterSettings, LearningRate, Regularisation
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import Sample, margined

# Each expert's weights on the low, middle and high features.
_EXPERTS = np.array(
    [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0.5, 1, 0], [0.5, 0, 1], [0, 0.5, 1], [0.02, 0.5, 1]], np.float32
)
_HISTORY, _RECENCY, _PAIR_SHARE, _LEAST_FLUCTUATION = 5, 1.1, 0.1, 0.008


class McctSettings(FilterSettings, frozen=True, kw_only=True):
    learning_rate: LearningRate = 0.01
    regularisation: Regularisation = 1e-4
    caution: Annotated[float, about("α: learning slows below this share of the usual reliability", 0, 1)] = 0.7


class Verdict(NamedTuple):
    sample: Sample
    responses: Response
    boxes: Floats
    robustness: Floats


def robustness(history: Floats) -> Floats:
    """Of each expert, from its boxes by frame: its steady agreement with the others, and its own smoothness."""
    agreement = np.exp(-((1 - overlap(history[1:, :, None], history[1:, None])) ** 2))
    fluctuation = np.sqrt(np.mean((agreement - agreement.mean(axis=0)) ** 2, axis=2))
    steps = np.diff(history[..., :2] + history[..., 2:] / 2, axis=0)
    smoothness = np.exp(-np.sum(steps**2, axis=2) / (2 * history[1:, :, 2:].mean(axis=2) ** 2))
    weights = _RECENCY ** np.arange(len(agreement))
    agreed, varied, smooth = (np.average(x, 0, weights) for x in (agreement.mean(axis=2), fluctuation, smoothness))
    return _PAIR_SHARE * agreed / (varied + _LEAST_FLUCTUATION) + (1 - _PAIR_SHARE) * smooth


class McctFilter(CorrelationFilter):
    def __init__(self, settings: McctSettings, sample: Sample) -> None:
        self._settings, label = settings, label_for(settings, sample.window)
        ridge = settings.regularisation * math.prod(sample.window.grid)
        self._filters = [RidgeSolver(spectrum, label, ridge) for spectrum in sample.spectra]
        self._colours = ColourScore(sample.window, sample.picture, sample.box)
        self._history = deque([np.tile(sample.box, (len(_EXPERTS), 1))], maxlen=_HISTORY)
        self._usual, self._judged, self._verdict = 0.0, 0, self._judge(sample)

    def respond(self, sample: Sample) -> Response:
        self._verdict = self._judge(sample)
        return self._verdict.responses[self._winner(self._verdict)]

    def learn(self, training_sample: TrainingSample) -> None:
        s, verdict = (
            self._settings,
            self._verdict if self._verdict.sample is training_sample.sample else self._judge(training_sample.sample),
        )
        share, winner = 1.0, self._winner(verdict)
        if len(self._history) == _HISTORY:
            maps = [response_map(response) for response in verdict.responses[:3]]
            sharpness = np.mean([(each.max() - each.mean()) / (each.std() + 1e-12) for each in maps])
            reliability, self._judged = float(sharpness * verdict.robustness.mean()), self._judged + 1
            self._usual += (reliability - self._usual) / self._judged
            share = min(reliability / (s.caution * self._usual + 1e-12), 1) ** 3
        self._history.append(verdict.boxes)
        for level, ridge in enumerate(self._filters):
            ridge.learn(training_sample.recentred(level), share * s.learning_rate)
        if share == 1:
            self._colours.learn(training_sample.sample.picture, training_sample.box, s.learning_rate)
        self.diagnostics = {"expert": winner + 1.0, "learning": share}

    def _winner(self, verdict: Verdict) -> int:
        return int(verdict.robustness.argmax()) if len(self._history) == _HISTORY else len(_EXPERTS) - 1

    def _judge(self, sample: Sample) -> Verdict:
        """Features count by how much their colours are the target's."""
        chances = self._colours.cells(sample.picture, sample.box)
        mask = np.maximum((chances + chances.min() + 1e-6) / (chances.max() + chances.min() + 1e-6), 0.1)[..., None]
        masked = [sample.window.spectrum(each._replace(values=each.values * mask)) for each in sample.maps]
        responses = np.einsum("ef,fyx->eyx", _EXPERTS, np.array(list(map(RidgeSolver.respond, self._filters, masked))))
        steps = np.array([find_peak(each).offset for each in responses]) * sample.window.cell_size(sample.box.size)
        boxes = np.pad(steps, [(0, 0), (0, 2)]) + sample.box
        return Verdict(sample, responses, boxes, robustness(np.array([*self._history, boxes])))


class Mcct(DeepDcfTracker):
    name = "mcct"
    settings_class = extended(McctSettings, BackboneSettings, padding=2.8, min_resolution=200, label_width=0.1)

    def _design(self, levels: Levels) -> DcfSpec:
        return DcfSpec(
            McctFilter, (1.52, 0.50, 1.33), [HandCrafted(27, names=False), OnTheGrid(levels((8, 16)))], margined
        )
