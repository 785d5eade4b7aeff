"""ASRCF (Dai, Wang, Lu, Sun and Li, CVPR 2019): BACF with a learnt spatial weight, and a cheap twin for the scale."""

from typing import Annotated

import numpy as np

from aerotrack.core.arrays import Pair
from aerotrack.core.boxes import Box
from aerotrack.core.settings import about, build_settings, extended
from aerotrack.imaging.features.maps import HandCrafted
from aerotrack.imaging.picture import Picture
from aerotrack.numerics.fourier import Spectrum
from aerotrack.numerics.projection import principal_axes, project
from aerotrack.numerics.solvers.admm import Terms
from aerotrack.numerics.spectra import Response, blend
from aerotrack.trackers.dcf.correlation_filter import TrainingSample
from aerotrack.trackers.dcf.deep.base import BackboneSettings, DeepDcfTracker, Levels
from aerotrack.trackers.dcf.handcrafted.bacf import Bacf, BacfFilter, BacfSettings
from aerotrack.trackers.dcf.loop import DcfLoop
from aerotrack.trackers.dcf.settings import FilterSettings
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import Sample

_DIMENSIONS = 16, 64
_SPAN = 3.0  # Of each reduced map's values. The authors' is 1, for VGG's features.


class AsrcfSettings(BacfSettings, frozen=True, kw_only=True):
    reference_weight: Annotated[float, about("λ₂, how near its reference the spatial weight stays", 1e-6, 1e9)] = 10.0


class AsrcfFilter(BacfFilter):
    """The deep maps are reduced to their principal components, and join FHOG in one spectrum."""

    def __init__(self, settings: AsrcfSettings, sample: Sample) -> None:
        self._settings, self._frame, self._axes = settings, 1, []
        for (values, _, _), spectrum, count in zip(sample.maps[1:], sample.spectra[1:], _DIMENSIONS, strict=True):
            axes = principal_axes(values - values.mean(axis=(0, 1)), count)
            finer = sample.spectrum[..., 0].size / spectrum[..., 0].size
            self._axes.append(axes * np.float32(_SPAN * finer / (np.ptp(project(values, axes)) + 1e-6)))
        super().__init__(settings, self._stacked(sample))
        down, across = (np.linspace(-1, 1, side, dtype=np.float32) for side in sample.window.support)
        self.weights = self._reference = 0.1 + 4.9 * (down[:, None] ** 2 + across**2)

    def respond(self, sample: Sample) -> Response:
        return super().respond(self._stacked(sample))

    def learn(self, training_sample: TrainingSample) -> None:
        s, self._frame = self._settings, self._frame + 1
        if self._frame % 2:
            return
        blend(self._model, self._stacked(training_sample.sample).spectrum, training_sample.shift(), s.learning_rate)
        energy = np.square(self._crop.taps * np.prod(training_sample.sample.window.grid)).sum(axis=2)
        self.weights = self._reference * s.reference_weight / (s.regularisation * energy + s.reference_weight)
        self._crop.weigh(self.weights)
        self._filter.solve(self._model, Terms())

    def _stacked(self, sample: Sample) -> Sample:
        parts = [sample.spectrum, *map(project, sample.spectra[1:], self._axes)]
        return sample._replace(spectra=[np.concatenate([_widened(part, parts[0]) for part in parts], axis=3)])


def _widened(coarse: Spectrum, like: Spectrum) -> Spectrum:
    rim = (like.shape[1] - coarse.shape[1]) // 2
    return np.pad(coarse, [(0, len(like) - len(coarse)), (rim, rim), (0, 0), (0, 0)])


class TwinSizer:
    """BACF on FHOG alone tries the scales, so that the backbone runs once a frame."""

    def __init__(self, picture: Picture, box: Box, settings: FilterSettings) -> None:
        own = {name: getattr(settings, name) for name in ("scaling", "scales", "scale_step")}
        self._twin = DcfLoop(
            picture,
            box,
            build_settings(BacfSettings, own | {"learning_rate": 0.0093, "min_resolution": 128}),
            Bacf.spec,
        )
        self._lesson: TrainingSample | None = None

    def measure(self, picture: Picture, centre: Pair, size: Pair) -> Pair:
        self._lesson = self._twin.best_look(picture, centre, size)
        return self._lesson.box.w / size[0], self._lesson.box.h / size[1]

    def learn(self) -> None:
        if self._lesson:
            self._twin.learn(self._lesson)


class Asrcf(DeepDcfTracker):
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
    )

    def _design(self, levels: Levels) -> DcfSpec:
        features = [HandCrafted(names=False, grey=False), levels((4, 8))]
        return DcfSpec(AsrcfFilter, (1.93, 0.86, 3.41), features, sizer=TwinSizer)
