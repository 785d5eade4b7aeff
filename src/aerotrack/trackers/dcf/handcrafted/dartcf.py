"""DARTCF: a correlation filter with dynamic aberrance-repressed and temporal regularisation.

Zhang, Li, Yang, Feng, Li, Deng and Yuan, IEEE JSTARS 2023. Equation numbers are the paper's.
"""

import math
from functools import partial
from typing import Annotated, Any, ClassVar, Literal

from aerotrack.core.settings import about, with_defaults
from aerotrack.numerics.peak import find_peak
from aerotrack.numerics.solvers.admm import Terms
from aerotrack.numerics.spectra import blend
from aerotrack.trackers.dcf.base import DcfTracker
from aerotrack.trackers.dcf.constrained import AdmmSettings, ConstrainedFilter
from aerotrack.trackers.dcf.correlation_filter import TrainingSample
from aerotrack.trackers.dcf.handcrafted.dartcf_judgment import ResponseJudge, UpdateGate
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import Sample

Mode = Literal["dynamic", "fixed", "off"]


class DartcfSettings(AdmmSettings, frozen=True, kw_only=True):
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


class DartcfFilter(ConstrainedFilter):
    """Algorithm 1, from line 6."""

    def __init__(self, settings: DartcfSettings, sample: Sample) -> None:
        super().__init__(settings, sample)
        self._settings, self._model, self._previous_response = settings, sample.spectrum.copy(), self.respond(sample)
        self._judge = ResponseJudge(find_peak(self._previous_response).height)
        self._gate = UpdateGate(settings.shut_threshold, settings.open_threshold)

    def learn(self, training_sample: TrainingSample) -> None:
        variation, shift = self._judge.variation(training_sample.peak), training_sample.shift()
        weights = guides = self._guides(variation)
        self.paused = not self._gate.allows(variation) and self._settings.update_gate
        if not self.paused:
            blend(self._model, training_sample.sample.spectrum, shift, self._settings.learning_rate)
            weights = self._filter.solve(self._model, guides, self._previous_response, partial(self._retuned, guides))
        self._previous_response = training_sample.response * shift
        self.diagnostics = {"variation": variation, "gamma": weights.aberrance, "mu": weights.temporal}
        self.diagnostics |= {"learning": float(not self.paused)}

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


class Dartcf(DcfTracker):
    name = "dartcf"
    settings_class = with_defaults(DartcfSettings, iterations=3)
    spec = DcfSpec(DartcfFilter, (-2.45, 1.5, 2.3))
    # The layer decides when to learn. The paper's gate can stay shut for good.
    layer_defaults: ClassVar[dict[str, Any]] = {"update_gate": False, "max_resolution": 150}
