"""ASRCF (Dai, Wang, Lu, Sun and Li, CVPR 2019): BACF with a learnt spatial weight, and a cheap filter for the scale."""

from typing import Annotated

import numpy as np

from aerotrack.core.arrays import Floats, Pair, Shape
from aerotrack.core.boxes import Box
from aerotrack.core.settings import about, extended
from aerotrack.imaging.features.maps import HandCrafted
from aerotrack.imaging.picture import Picture
from aerotrack.numerics.fourier import Spectrum
from aerotrack.numerics.projection import project
from aerotrack.numerics.spectra import Response, blend
from aerotrack.trackers.dcf.confidence import PeakWeights
from aerotrack.trackers.dcf.correlation_filter import TrainingSample
from aerotrack.trackers.dcf.deep.base import BackboneMaps, BackboneSettings, DeepDcfTracker
from aerotrack.trackers.dcf.handcrafted.bacf import Bacf, BacfFilter, BacfSettings
from aerotrack.trackers.dcf.handcrafted.eco import centred_principal_axes
from aerotrack.trackers.dcf.loop import DcfLoop
from aerotrack.trackers.dcf.scale import ScaleEstimator, scale_estimator_for
from aerotrack.trackers.dcf.settings import SEARCHES, FilterSettings
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import Sample

# The principal components that are kept of the backbone's maps at strides 4 and 8.
_DIMENSIONS = (16, 64)

# Each reduced map is scaled so that its values span this, in the first frame. The authors' is 1, for VGG's features.
_SPAN = 3.0
_TINY_SPAN = 1e-6  # Keeps a divisor above zero.

# The reference for the spatial weight is a quadratic bowl, with these values at the target's centre and on its sides.
_CENTRE_WEIGHT = 0.1
_EDGE_WEIGHT = 5.0

# In frames. The filter for position learns only this often.
_TRAINING_INTERVAL = 2

# In pixels: the least side of the window of the filter that tries the scales.
_SEARCH_RESOLUTION = 128


class AsrcfSettings(BacfSettings, frozen=True, kw_only=True):
    """BACF's settings, and how freely the spatial weight adapts. The setting `regularisation` is λ₁."""

    reference_weight: Annotated[float, about("λ₂, how near its reference the spatial weight stays", 1e-6, 1e9)] = 10.0

    def switched_off(self) -> dict[str, str]:
        switches = super().switched_off()
        if self.scaling in SEARCHES:  # The filter that searches learns at this rate.
            del switches["scale_rate"]
        return switches


class AsrcfFilter(BacfFilter):
    """BACF's filter h, whose norm is replaced by (λ₁/2)‖w·h‖² + (λ₂/2)‖w − wʳ‖², with w learnt too.

    So the spatial weight w falls below its reference wʳ where the filter is strong. The deep maps are reduced to their
    principal components, and join FHOG in one spectrum.
    """

    spatial_weights: Floats
    """w, for each cell of the filter's support."""

    def __init__(self, settings: AsrcfSettings, sample: Sample) -> None:
        self._settings = settings
        self._frame = 1
        self._projections = _deep_projections(sample)
        super().__init__(settings, self._stacked(sample))
        down, across = (np.linspace(-1, 1, side, dtype=np.float32) for side in sample.window.support)
        squared_distances = down[:, None] ** 2 + across**2
        self._reference = _CENTRE_WEIGHT + (_EDGE_WEIGHT - _CENTRE_WEIGHT) * squared_distances
        self.spatial_weights = self._reference

    def respond(self, sample: Sample) -> Response:
        return super().respond(self._stacked(sample))

    def learn(self, training_sample: TrainingSample) -> None:
        self._frame += 1
        if self._frame % _TRAINING_INTERVAL != 0:
            return
        sample = self._stacked(training_sample.sample)
        blend(self._appearance, sample.spectrum, training_sample.shift(), self._learning_rate)
        self.spatial_weights = self._best_weights(sample.window.grid)
        self._crop.weigh(self.spatial_weights)
        self._solve(training_sample)

    def _best_weights(self, grid: Shape) -> Floats:
        """Return the best w for the present filter: λ₂·wʳ / (λ₁·Σh² + λ₂), where the sum is over channels."""
        settings = self._settings
        energy = np.square(self._crop.taps * np.prod(grid)).sum(axis=2)
        denominator = settings.regularisation * energy + settings.reference_weight
        return self._reference * settings.reference_weight / denominator

    def _stacked(self, sample: Sample) -> Sample:
        """Return the sample with one spectrum, which holds FHOG's channels and then the reduced deep ones."""
        fine = sample.spectrum
        reduced = map(project, sample.spectra[1:], self._projections)
        widened = [_on_the_grid_of(fine, spectrum) for spectrum in reduced]
        return sample._replace(spectra=[np.concatenate([fine, *widened], axis=3)])


def _deep_projections(sample: Sample) -> list[Floats]:
    """Return, for each deep map, a matrix that reduces its channels and scales them to the wanted span."""
    projections = []
    for feature_map, spectrum, count in zip(sample.maps[1:], sample.spectra[1:], _DIMENSIONS, strict=True):
        axes = centred_principal_axes(feature_map, count)
        span = np.ptp(project(feature_map.values, axes))
        # A transform's values grow with its cells, so a coarse map is raised to keep its values on the fine grid.
        grid_gain = sample.spectrum[..., 0].size / spectrum[..., 0].size
        projections.append(axes * np.float32(_SPAN * grid_gain / (span + _TINY_SPAN)))
    return projections


def _on_the_grid_of(fine: Spectrum, coarse: Spectrum) -> Spectrum:
    """Pad a coarse spectrum with zeros at the high frequencies that it lacks."""
    rows_below = len(fine) - len(coarse)
    columns_each_side = (fine.shape[1] - coarse.shape[1]) // 2
    return np.pad(coarse, [(0, rows_below), (columns_each_side, columns_each_side), (0, 0), (0, 0)])


class BacfScaleEstimator:
    """A second filter, BACF on FHOG alone, tries the scales, so that the backbone runs once a frame."""

    def __init__(self, picture: Picture, box: Box, settings: FilterSettings) -> None:
        bacf_settings = BacfSettings(
            min_resolution=_SEARCH_RESOLUTION,
            scaling=settings.scaling,
            scales=settings.scales,
            scale_step=settings.scale_step,
            scale_penalty=settings.scale_penalty,
            learning_rate=settings.scale_rate,
        )
        self._bacf = DcfLoop(picture, box, bacf_settings, Bacf.spec)
        self._detection: TrainingSample | None = None

    def measure(self, picture: Picture, centre: Pair, size: Pair) -> Pair:
        self._detection = self._bacf.detect(picture, centre, size)
        best = self._detection.box
        return best.w / size[0], best.h / size[1]

    def learn(self) -> None:
        if self._detection is not None:
            self._bacf.learn(self._detection)


def _scale_estimator(picture: Picture, box: Box, settings: FilterSettings) -> ScaleEstimator | None:
    if settings.scaling in SEARCHES:
        return BacfScaleEstimator(picture, box, settings)
    return scale_estimator_for(picture, box, settings)


class Asrcf(DeepDcfTracker):
    """Adaptive spatially-regularised correlation filters."""

    name = "asrcf"
    settings_class = extended(
        AsrcfSettings,
        BackboneSettings,
        learning_rate=0.0185,
        regularisation=1.2,
        iterations=2,
        scaling="climb",
        scales=5,
        scale_step=1.01,
        scale_rate=0.0093,
    )

    def _make_spec(self, maps_at_strides: BackboneMaps) -> DcfSpec:
        return DcfSpec(
            AsrcfFilter,
            confidence=PeakWeights(bias=1.93, sharpness=0.86, fall=3.41),
            features=[HandCrafted(names=False, grey=False), maps_at_strides((4, 8))],
            scale_estimator=_scale_estimator,
        )
