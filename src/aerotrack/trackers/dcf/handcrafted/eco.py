"""ECO (Danelljan, Bhat, Khan and Felsberg, CVPR 2017), with hand-crafted features.

It is C-COT's continuous filter with a factorised operator, a mixture of samples, and rarer training.
"""

import math
from collections.abc import Sequence
from functools import partial
from typing import Annotated

from aerotrack.core.arrays import Floats
from aerotrack.core.settings import about, with_defaults
from aerotrack.imaging.features.maps import FeatureMap, HandCrafted, Normalised
from aerotrack.numerics.projection import principal_axes, project
from aerotrack.numerics.solvers.conjugate import Blocks, ConjugateGradient
from aerotrack.numerics.solvers.continuous import Conditioning, ContinuousSolver, continuous_label, series_factors
from aerotrack.numerics.solvers.sample_space import SampleSpace
from aerotrack.numerics.spectra import Response, low_frequencies, times
from aerotrack.trackers.dcf.base import DcfTracker
from aerotrack.trackers.dcf.confidence import PeakWeights
from aerotrack.trackers.dcf.correlation_filter import CorrelationFilter, TrainingSample
from aerotrack.trackers.dcf.handcrafted.dsst import FAST_SCALING
from aerotrack.trackers.dcf.settings import FilterSettings, Iterations
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import Sample

# In the first frame, the filter and the projection are fitted together in this many steps, which share the iterations.
_GAUSS_NEWTON_STEPS = 10


class EcoSettings(FilterSettings, frozen=True, kw_only=True):
    """The settings of ECO and of C-COT, with the values of ECO on hand-crafted features."""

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

    def switched_off(self) -> dict[str, str]:
        switches = super().switched_off()
        if self.interval == 1:
            switches["warm_up"] = "interval"
        return switches


class EcoFilter(CorrelationFilter):
    """A continuous filter on feature maps of several resolutions, fitted to a weighted store of samples.

    `dimensions` gives the number of channels to which each map is projected. If it is empty, none is, as in C-COT.
    """

    projections: Blocks
    """A matrix P for each map, from its channels to fewer. They are learnt in the first frame only."""

    def __init__(
        self, settings: EcoSettings, sample: Sample, dimensions: Sequence[int], conditioning: Conditioning
    ) -> None:
        self._settings = settings
        self._frame = 1
        self._interpolations = [series_factors(spectrum) for spectrum in sample.spectra]
        if dimensions:
            self.projections = list(map(centred_principal_axes, sample.maps, dimensions))
            channels = list(dimensions)
        else:
            self.projections = []
            channels = [feature_map.used for feature_map in sample.maps]

        window = sample.window
        sigma = settings.label_width * math.sqrt(math.prod(window.target_cells))
        label = continuous_label(sample.spectrum, sigma)
        series = self._series(sample.spectra)
        self._filter = ContinuousSolver(
            series, channels, label, window.target_share, settings.edge_weight, conditioning
        )
        self._solver = ConjugateGradient((1 - settings.learning_rate) ** settings.forgetting)

        if self.projections:
            self._fit_with_projections(sample)
            self.sample_space = self._sample_space_from(self._series(sample.spectra))
        else:
            self.sample_space = self._sample_space_from(series)
            self._fit(series, rate=1, iterations=settings.first_iterations)

    def respond(self, sample: Sample) -> Response:
        # A Fourier series' coefficients are those of the DFT over the number of cells.
        return self._filter.respond(self._series(sample.spectra)) * math.prod(sample.window.grid)

    def learn(self, training_sample: TrainingSample) -> None:
        settings = self._settings
        series = self._series(training_sample.sample.spectra, training_sample.shift())
        self.sample_space.add(series)
        self._frame += 1
        since_warm_up = self._frame - settings.warm_up
        training = since_warm_up <= 0 or since_warm_up % settings.interval == 0
        if training:
            self._fit(series, settings.learning_rate, settings.iterations)
        self.diagnostics = {"learning": float(training)}

    def _fit(self, newest: Blocks, rate: float, iterations: int) -> None:
        """Fit the filter to the stored samples. The newest one's energy updates the preconditioner, at this rate."""
        self._filter.update_energy(newest, rate)
        self._filter.fit(self.sample_space, self._solver, iterations)

    def _fit_with_projections(self, sample: Sample) -> None:
        """Fit the filter and the projections together to the first sample: the factorised convolution operator."""
        settings = self._settings
        unprojected = list(map(times, sample.spectra, self._interpolations))
        iterations = settings.first_iterations // _GAUSS_NEWTON_STEPS
        self._filter.factorise(
            unprojected, self.projections, settings.projection_ridge, _GAUSS_NEWTON_STEPS, iterations
        )

    def _sample_space_from(self, first: Blocks) -> SampleSpace:
        settings = self._settings
        return SampleSpace(first, settings.samples, settings.learning_rate, settings.merging)

    def _series(self, spectra: Blocks, shift: Response | None = None) -> Blocks:
        """Turn each map's spectrum into the Fourier series of its projection, interpolated and perhaps shifted."""
        factors = self._interpolations
        if shift is not None:
            factors = [factor * low_frequencies(shift, factor) for factor in factors]
        if self.projections:
            spectra = list(map(project, spectra, self.projections))
        return list(map(times, spectra, factors))


def centred_principal_axes(feature_map: FeatureMap, count: int) -> Floats:
    """Return the matrix that projects a map to the `count` mixtures of its channels that vary most."""
    values = feature_map.values
    return principal_axes(values - values.mean(axis=(0, 1)), count)


class EcoHc(DcfTracker):
    """Efficient convolution operators, on colour names and on FHOG of coarser cells, with fDSST's scale filter."""

    name = "eco-hc"
    settings_class = with_defaults(EcoSettings, padding=4.0, **FAST_SCALING)
    spec = DcfSpec(
        partial(
            EcoFilter,
            dimensions=(3, 10),  # Of the colour names, and of FHOG.
            conditioning=Conditioning(own_channel=0.75, penalty=0.25, projection=40),
        ),
        confidence=PeakWeights(bias=2.18, sharpness=0.50, fall=2.09),
        features=[
            Normalised(HandCrafted(gradients=0, grey=False, smoothing=2)),
            Normalised(HandCrafted(names=False, grey=False, coarseness=1.5, smoothing=3)),
        ],
    )
