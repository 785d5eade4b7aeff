"""AMCF (Li, Fu, Ding, Huang and Pan, IROS 2020): Staple with a memory of views, context and channel weights."""

from collections import deque
from typing import Annotated

import cv2
import numpy as np
from numpy.typing import NDArray

from aerotrack.core.arrays import Floats
from aerotrack.core.boxes import Box
from aerotrack.core.settings import about, with_defaults
from aerotrack.imaging.features.maps import HandCrafted
from aerotrack.numerics.fourier import Spectrum, Transform
from aerotrack.numerics.solvers.channels import ChannelWeights, correlate_weighted
from aerotrack.numerics.solvers.ridge import RidgeSolver
from aerotrack.numerics.spectra import Response, add_to, energy, times
from aerotrack.trackers.dcf.base import DcfTracker
from aerotrack.trackers.dcf.coloured import STAPLE, Coloured, ColouredSettings
from aerotrack.trackers.dcf.correlation_filter import CorrelationFilter, TrainingSample, label_for
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import Sample, margined

_FADING, _WIDENING, _FIRST_WIDENING = 0.75, 1.16, 1.28  # Of a remembered view's label, for each step of age.
_CONTEXT_REACH = 3
_HASH_SIDE = 32


class AmcfSettings(ColouredSettings, frozen=True, kw_only=True):
    views: Annotated[int, about("K, the views remembered beside the first", 1, 20)] = 5
    memory_weight: Annotated[float, about("λ₂, their weight", 0, 100)] = 0.05
    novelty: Annotated[float, about("τ, the share of hash bits by which a new view differs", 0, 1)] = 0.5
    context_weight: Annotated[float, about("λ₃, the compressed context's weight", 0, 100)] = 0.2
    channel_rate: Annotated[float, about("The channel weights' learning rate", 0, 1)] = 0.009


class ViewMemory:
    """The first view and the latest distinct ones, each with a lower and wider label the older it is."""

    def __init__(self, settings: AmcfSettings, sample: Sample) -> None:
        self._novelty, self._first, self._views = settings.novelty, sample.spectrum, deque(maxlen=settings.views)  # type: ignore[var-annotated]
        self._first_label = _FADING * label_for(settings, sample.window, _FIRST_WIDENING)
        ages = range(1, settings.views + 1)
        self._labels = [_FADING**age * label_for(settings, sample.window, _WIDENING**age) for age in ages]
        self.admitted = 0
        self._admit(sample, _perceptual_hash(sample))

    def consider(self, sample: Sample) -> None:
        bits = _perceptual_hash(sample)
        if np.count_nonzero(bits != self._bits) > self._novelty * bits.size:
            self._admit(sample, bits)

    def _admit(self, sample: Sample, bits: NDArray[np.bool_]) -> None:
        self._views.appendleft(sample.spectrum)
        self._bits, self.admitted = bits, self.admitted + 1
        self.labelled, self.energy = times(self._first, self._first_label), energy(self._first)
        for view, label in zip(self._views, self._labels, strict=False):
            add_to(self.labelled, view, label)
            self.energy += energy(view)


def _perceptual_hash(sample: Sample) -> NDArray[np.bool_]:
    patch = sample.picture.patch(sample.box.centre, sample.window.region(sample.box.size), (_HASH_SIDE, _HASH_SIDE))
    coefficients = cv2.dct(cv2.cvtColor(patch, cv2.COLOR_BGR2GRAY).astype(np.float32)).ravel()
    return coefficients >= np.partition(coefficients, coefficients.size // 2)[coefficients.size // 2]


class AmcfFilter(CorrelationFilter):
    def __init__(self, settings: AmcfSettings, sample: Sample) -> None:
        self._settings, self._used, grid = settings, sample.maps[0].used, sample.window.grid
        down, across = (np.linspace(-0.5, 0.5, side, dtype=np.float32) for side in grid)
        self._bowl = 2 * (down[:, None] ** 2 + across**2)[..., None].repeat(sample.spectrum.shape[-1], 2)
        self._transform = Transform(grid, sample.spectrum.shape[-1])
        self._memory, self._channels = ViewMemory(settings, sample), ChannelWeights(sample.spectrum, self._used)
        label = label_for(settings, sample.window)
        self._filter, self._ones = RidgeSolver(sample.spectrum, label, settings.regularisation), np.ones_like(label)
        self._take(sample, 1)

    def respond(self, sample: Sample) -> Response:
        return correlate_weighted(sample.spectrum, self._spectrum, self._used * self._channels.weights)

    def learn(self, training_sample: TrainingSample) -> None:
        sample = training_sample.afresh()
        self._channels.learn(self._channels.heights(sample.spectrum, self._spectrum), self._settings.channel_rate)
        self._memory.consider(sample)
        self._take(sample, self._settings.learning_rate)
        self.diagnostics = {"views": float(self._memory.admitted)}

    def _take(self, sample: Sample, rate: float) -> None:
        s = self._settings
        others = s.memory_weight * self._memory.energy + s.context_weight * self._context(sample)
        self._filter.learn(sample.spectrum, rate, others)
        add_to(self._filter.numerator, self._memory.labelled, self._ones, rate * s.memory_weight)
        self._spectrum: Spectrum = self._filter.spectrum()

    def _context(self, sample: Sample) -> Floats:
        """The energy of a wide view, shrunk to the window's grid, with its middle suppressed."""
        wide = Box.around(sample.box.centre, (sample.box.w * _CONTEXT_REACH, sample.box.h * _CONTEXT_REACH))
        values = sample.window.describe(sample.picture, wide)[0].values
        values *= self._bowl
        return energy(self._transform.forward(values))


def amcf(settings: AmcfSettings, sample: Sample) -> CorrelationFilter:
    return Coloured(AmcfFilter(settings, sample), settings, sample)


class Amcf(DcfTracker):
    name = "amcf"
    settings_class = with_defaults(
        with_defaults(AmcfSettings, **STAPLE),
        label_width=0.035, learning_rate=0.008, colour_rate=0.0225, scales=51, scale_step=1.0218, scale_width=0.65,
    )  # fmt: skip
    spec = DcfSpec(amcf, (-3.86, 2.28, 0.11), [HandCrafted(27)], margined)
