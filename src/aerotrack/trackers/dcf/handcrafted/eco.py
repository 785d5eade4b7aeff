"""ECO (Danelljan, Bhat, Khan and Felsberg, CVPR 2017), with hand-crafted features.

It is C-COT's continuous filter with a factorised operator, a mixture of samples, and rarer training.
"""

import math
from collections.abc import Sequence
from functools import partial
from typing import Annotated

from aerotrack.core.settings import about, with_defaults
from aerotrack.imaging.features.maps import HandCrafted, Normalised
from aerotrack.numerics.projection import principal_axes, project
from aerotrack.numerics.solvers.conjugate import Blocks, ConjugateGradient
from aerotrack.numerics.solvers.continuous import Conditioning, ContinuousSolver, continuous_label, series_factors
from aerotrack.numerics.solvers.sample_space import SampleSpace
from aerotrack.numerics.spectra import Response, low_frequencies, times
from aerotrack.trackers.dcf.base import DcfTracker
from aerotrack.trackers.dcf.correlation_filter import CorrelationFilter, TrainingSample
from aerotrack.trackers.dcf.handcrafted.dsst import FAST_SCALING
from aerotrack.trackers.dcf.settings import FilterSettings, Iterations
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import Sample

_NEWTON_STEPS = 10


class EcoSettings(FilterSettings, frozen=True, kw_only=True):
    learning_rate: Annotated[float, about("The weight of a new sample", 1e-4, 0.9)] = 0.009
    samples: Annotated[int, about("Training samples kept", 2, 400)] = 30
    merging: Annotated[bool, about("Merge the closest samples, in place of dropping the lightest")] = True
    interval: Annotated[int, about("Frames from one training to the next", 1, 100)] = 6
    warm_up: Annotated[int, about("First frames in which it always trains", 0, 100)] = 9
    iterations: Iterations = 5
    first_iterations: Annotated[int, about("The solver's iterations in the first frame", 10, 1000)] = 150
    forgetting: Annotated[float, about("How fast the solver forgets its last direction", 0, 1e3)] = 50.0
    edge_weight: Annotated[float, about("The spatial weight on the target's sides", 1e-4, 1)] = 0.01
    projection_ridge: Annotated[float, about("λ, the weight of the projection's norm", 0, 1)] = 1e-7


class EcoFilter(CorrelationFilter):
    """Each map is projected to its number of `dimensions`. Without them, nothing is, as in C-COT."""

    def __init__(
        self, settings: EcoSettings, sample: Sample, dimensions: Sequence[int], conditioning: Conditioning
    ) -> None:
        self._settings = s = settings
        window, self._frame = sample.window, 1
        self._factors = [series_factors(spectrum) for spectrum in sample.spectra]
        centred = (each.values - each.values.mean(axis=(0, 1)) for each in sample.maps)
        self.matrices = list(map(principal_axes, centred, dimensions))
        label = continuous_label(sample.spectrum, s.label_width * math.sqrt(math.prod(window.target_cells)))
        used, first = list(dimensions) or [each.used for each in sample.maps], self._series(sample.spectra)
        self.filter = ContinuousSolver(first, used, label, window.target_share, s.edge_weight, conditioning)
        if self.matrices:
            whole = list(map(times, sample.spectra, self._factors))
            self.filter.factorise(
                whole, self.matrices, s.projection_ridge, _NEWTON_STEPS, s.first_iterations // _NEWTON_STEPS
            )
            first = self._series(sample.spectra)
        self.space = SampleSpace(first, s.samples, s.learning_rate, s.merging)
        self._solver = ConjugateGradient((1 - s.learning_rate) ** s.forgetting)
        if not self.matrices:
            self.filter.note_energy(first, 1)
            self.filter.fit(self.space, self._solver, s.first_iterations)

    def respond(self, sample: Sample) -> Response:
        return self.filter.respond(self._series(sample.spectra)) * math.prod(sample.window.grid)

    def learn(self, training_sample: TrainingSample) -> None:
        s, sample = self._settings, self._series(training_sample.sample.spectra, training_sample.shift())
        self.space.add(sample)
        self._frame += 1
        training = self._frame <= s.warm_up or (self._frame - s.warm_up) % s.interval == 0
        if training:
            self.filter.note_energy(sample, s.learning_rate)
            self.filter.fit(self.space, self._solver, s.iterations)
        self.diagnostics = {"learning": float(training)}

    def _series(self, spectra: Blocks, shift: Response | None = None) -> Blocks:
        factors = self._factors if shift is None else [each * low_frequencies(shift, each) for each in self._factors]
        return list(map(times, map(project, spectra, self.matrices) if self.matrices else spectra, factors))


class EcoHc(DcfTracker):
    name = "eco-hc"
    settings_class = with_defaults(EcoSettings, padding=4.0, **FAST_SCALING)
    spec = DcfSpec(
        partial(EcoFilter, dimensions=(3, 10), conditioning=Conditioning(0.75, 0.25, 40)),
        (2.18, 0.50, 2.09),
        [
            Normalised(HandCrafted(0, grey=False, smoothing=2)),
            Normalised(HandCrafted(names=False, grey=False, coarseness=1.5, smoothing=3)),
        ],
    )
