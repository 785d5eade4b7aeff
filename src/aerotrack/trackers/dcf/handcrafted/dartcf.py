"""DARTCF: a correlation filter with dynamic aberrance-repressed and temporal regularisation.

Zhang, Li, Yang, Feng, Li, Deng and Yuan, IEEE JSTARS 2023. Equation numbers are the paper's.
"""

import math
from functools import partial
from typing import Annotated, Any, ClassVar, Literal

from aerotrack.core.settings import about, with_defaults
from aerotrack.numerics.peak import find_peak
from aerotrack.numerics.solvers.admm import Regularisers
from aerotrack.numerics.spectra import blend
from aerotrack.trackers.dcf.base import DcfTracker
from aerotrack.trackers.dcf.confidence import PeakWeights
from aerotrack.trackers.dcf.constrained import AdmmSettings, ConstrainedFilter
from aerotrack.trackers.dcf.correlation_filter import TrainingSample
from aerotrack.trackers.dcf.handcrafted.dartcf_judgment import ResponseJudge, UpdateGate
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import Sample

Mode = Literal["dynamic", "fixed", "off"]
"""Whether a regulariser's weight follows the response, stays at its reference value, or is 0."""


class DartcfSettings(AdmmSettings, frozen=True, kw_only=True):
    """The paper's constants, and the switches of its ablation."""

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

    def switched_off(self) -> dict[str, str]:
        switches = super().switched_off()
        if not self.update_gate:
            switches |= {"shut_threshold": "update_gate", "open_threshold": "update_gate"}
        return switches


class DartcfFilter(ConstrainedFilter):
    """BACF's filter with ARCF's regulariser, of weight γ, and STRCF's, of weight μ. It is Algorithm 1, from line 6.

    The variation L says how unusual a response is. As it rises, γ falls, so that the filter is not held to a bad
    response, and μ rises, so that the filter changes less. Above a threshold, learning stops.
    """

    def __init__(self, settings: DartcfSettings, sample: Sample) -> None:
        super().__init__(settings, sample)
        self._settings = settings
        self._appearance = sample.spectrum.copy()
        self._previous_response = self.respond(sample)
        self._judge = ResponseJudge(reference_height=find_peak(self._previous_response).height)
        self._gate = UpdateGate(settings.shut_threshold, settings.open_threshold)

    def learn(self, training_sample: TrainingSample) -> None:
        variation = self._judge.variation(training_sample.peak)
        guides = self._guides(variation)
        gate_is_open = self._gate.allows(variation)
        self.paused = self._settings.update_gate and not gate_is_open

        shift = training_sample.shift()
        if self.paused:
            weights = guides
        else:
            blend(self._appearance, training_sample.sample.spectrum, shift, self._settings.learning_rate)  # Eq. 12.
            retune = partial(self._retuned, guides)
            weights = self._solver.solve(self._appearance, guides, self._previous_response, retune)
        self._previous_response = training_sample.response * shift

        self.diagnostics = {
            "variation": variation,
            "gamma": weights.aberrance,
            "mu": weights.temporal,
            "learning": float(not self.paused),
        }

    def _guides(self, variation: float) -> Regularisers:
        """Return the values that γ and μ start from, and are held near, for this L (eq. 16)."""
        settings = self._settings
        steadiness = math.exp(settings.sensitivity * variation)  # From 1 down to 0, because ν is negative.
        dynamic_aberrance = min(settings.aberrance_weight, steadiness * settings.aberrance_gain)
        dynamic_temporal = max(settings.temporal_weight, 1 / (steadiness + settings.temporal_bias))
        return Regularisers(
            aberrance=_weight_in(settings.aberrance, dynamic_aberrance, fixed=settings.aberrance_weight),
            temporal=_weight_in(settings.temporal, dynamic_temporal, fixed=settings.temporal_weight),
        )

    def _retuned(self, guides: Regularisers, squared_norms: Regularisers) -> Regularisers:
        """Return γ and μ for the next iteration, from the squared norms of their regularisers (eqs. 9 and 10)."""
        aberrance, temporal = guides
        if self._settings.aberrance == "dynamic":
            aberrance = max(aberrance - squared_norms.aberrance / 2, 0)
        if self._settings.temporal == "dynamic":
            temporal = max(temporal - squared_norms.temporal / 2, 0)
        return Regularisers(aberrance, temporal)


def _weight_in(mode: Mode, dynamic: float, fixed: float) -> float:
    """Return the weight that a regulariser has in this mode."""
    if mode == "dynamic":
        return dynamic
    if mode == "fixed":
        return fixed
    return 0.0


class Dartcf(DcfTracker):
    """DARTCF, on FHOG, colour names and grey, with DSST's scale filter."""

    name = "dartcf"
    settings_class = with_defaults(DartcfSettings, iterations=3)
    spec = DcfSpec(DartcfFilter, confidence=PeakWeights(bias=-2.45, sharpness=1.5, fall=2.3))
    # The long-term layer decides when to learn. The paper's gate can stay shut for good.
    long_term_defaults: ClassVar[dict[str, Any]] = {"update_gate": False, "max_resolution": 150}
