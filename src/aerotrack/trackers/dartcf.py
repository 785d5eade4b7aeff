"""DARTCF: a correlation filter with dynamic aberrance-repressed and temporal regularisation.

Zhang, Li, Yang, Feng, Li, Deng and Yuan, IEEE JSTARS 2023. Equation numbers are the paper's.
"""

import math
from collections.abc import Mapping
from functools import partial
from typing import Annotated, Literal

import numpy as np

from aerotrack.boxes import Box
from aerotrack.parts.admm import AdmmFilter, Crop, Terms, penalty_schedule
from aerotrack.parts.fourier import Spectrum
from aerotrack.parts.judgment import ResponseJudge, UpdateGate
from aerotrack.parts.peak import Peak, find_peak
from aerotrack.parts.picture import Picture
from aerotrack.parts.spectra import Response, blend, correlate, gaussian_label, recentring
from aerotrack.parts.window import SearchWindow
from aerotrack.settings import about
from aerotrack.trackers.base import Follower, Tracker
from aerotrack.trackers.filters import FilterFollower, FilterSettings

Mode = Literal["dynamic", "fixed", "off"]


class DartcfSettings(FilterSettings, frozen=True, kw_only=True):
    aberrance: Annotated[Mode, about("Aberrance repression (Table III: AR, FAR or neither)")] = "dynamic"
    temporal: Annotated[Mode, about("Temporal regularisation (Table III: TE, FTE or neither)")] = "dynamic"
    update_gate: Annotated[bool, about("Stop learning after an abnormal response (Table III: U)")] = True
    aberrance_weight: Annotated[float, about("γ_ref, the upper limit of γ", 0, 1e3)] = 1.97
    temporal_weight: Annotated[float, about("μ_ref, the lower limit of μ", 0, 1e3)] = 1.91
    sensitivity: Annotated[float, about("ν, how strongly L moves γ and μ", -10, 0)] = -0.39
    aberrance_gain: Annotated[float, about("γ₀", 0, 1e3)] = 21.0
    temporal_bias: Annotated[float, about("μ₀", 1e-3, 1e3)] = 0.21
    shut_threshold: Annotated[float, about("θ: learning stops when L exceeds it", 0, 1e6)] = 20.0
    open_threshold: Annotated[float, about("θ_L: it resumes after 11 frames below this", 0, 1e6)] = 1.5
    learning_rate: Annotated[float, about("δ, the appearance model's rate", 0, 1)] = 0.0229
    regularisation: Annotated[float, about("λ", 0, 1e6)] = 0.01
    iterations: Annotated[int, about("ADMM iterations a frame", 1, 100)] = 3
    penalty: Annotated[float, about("η, the first ADMM penalty", 1e-3, 1e6)] = 1.0
    penalty_growth: Annotated[float, about("φ", 1, 100)] = 10.0
    max_penalty: Annotated[float, about("η_max", 1e-3, 1e6)] = 1e4
    label_width: Annotated[float, about("The label's σ over the root of the target's area", 0.01, 1)] = 1 / 16


class DartcfLearner:
    """Algorithm 1, from line 6."""

    def __init__(self, settings: DartcfSettings, window: SearchWindow, sample: Spectrum) -> None:
        self._settings = s = settings
        label = gaussian_label(window.grid, s.label_width * math.sqrt(math.prod(window.support)))
        crop = Crop(window.grid, window.support, window.channels, s.regularisation)
        penalties = penalty_schedule(s.iterations, s.penalty, s.penalty_growth, s.max_penalty)
        self._filter = AdmmFilter(window.grid, window.channels, label, crop, penalties)
        self._model = window.empty_spectrum()
        np.copyto(self._model, sample)
        self._filter.solve(self._model, label, Terms())
        self._previous_response = self.respond(sample)
        self._judge = ResponseJudge(find_peak(self._previous_response).height)
        self._gate = UpdateGate(s.shut_threshold, s.open_threshold)
        self.diagnostics: Mapping[str, float] = {}

    def respond(self, sample: Spectrum) -> Response:
        return correlate(sample, self._filter.spectrum)

    def learn(self, sample: Spectrum, response: Response, peak: Peak) -> bool:
        variation = self._judge.variation(peak)
        weights = guides = self._guides(variation)
        shift = recentring(response, peak.offset)
        learning = self._gate.allows(variation) or not self._settings.update_gate
        if learning:
            blend(self._model, sample, shift, self._settings.learning_rate)
            retune = partial(self._retuned, guides)
            weights = self._filter.solve(self._model, self._previous_response, guides, retune)
        self._previous_response = response * shift
        self.diagnostics = {"peak": peak.height, "apce": peak.apce, "variation": variation}
        self.diagnostics |= {"gamma": weights.aberrance, "mu": weights.temporal, "learning": float(learning)}
        return learning

    def _guides(self, variation: float) -> Terms:
        """Eq. 16."""
        s = self._settings
        calm = math.exp(s.sensitivity * variation)
        aberrance = min(s.aberrance_weight, calm * s.aberrance_gain)
        temporal = max(s.temporal_weight, 1 / (calm + s.temporal_bias))
        return Terms(
            {"dynamic": aberrance, "fixed": s.aberrance_weight, "off": 0.0}[s.aberrance],
            {"dynamic": temporal, "fixed": s.temporal_weight, "off": 0.0}[s.temporal],
        )

    def _retuned(self, guides: Terms, norms: Terms) -> Terms:
        """Eqs. 9 and 10."""
        terms = zip(guides, norms, (self._settings.aberrance, self._settings.temporal), strict=True)
        return Terms(*(max(guide - norm / 2, 0) if mode == "dynamic" else guide for guide, norm, mode in terms))


class Dartcf(Tracker):
    name = "dartcf"
    settings_class = DartcfSettings

    def _start(self, picture: Picture, box: Box) -> Follower:
        return FilterFollower(picture, box, self.settings, partial(DartcfLearner, self.settings))
