"""AMCF (Li, Fu, Ding, Huang and Pan, IROS 2020): Staple with a memory of views, context and channel weights."""

from collections import deque
from typing import Annotated

import cv2
import numpy as np

from aerotrack.core.arrays import Flags, Floats, Shape
from aerotrack.core.boxes import Box
from aerotrack.core.settings import about, with_defaults
from aerotrack.imaging.features.maps import HandCrafted
from aerotrack.numerics.fourier import Spectrum, Transform
from aerotrack.numerics.solvers.channels import ChannelWeights, correlate_weighted
from aerotrack.numerics.solvers.ridge import RidgeSolver
from aerotrack.numerics.spectra import Response, add_to, energy, times
from aerotrack.trackers.dcf.base import DcfTracker
from aerotrack.trackers.dcf.coloured import STAPLE_DEFAULTS, ColouredFilter, ColouredSettings
from aerotrack.trackers.dcf.confidence import PeakWeights
from aerotrack.trackers.dcf.correlation_filter import CorrelationFilter, TrainingSample, label_for
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.dcf.window import Sample, even_margin_region

# An older view has a weaker say. For each step of its age, these multiply its label's height and its σ.
_LABEL_FADING = 0.75
_LABEL_WIDENING = 1.16
# The first view does not age. Its label has one step's fading, and this widening.
_FIRST_LABEL_WIDENING = 1.28

# The context's width and height, over the window's.
_CONTEXT_REACH = 3

# In pixels. A view's perceptual hash has a bit for each DCT coefficient of a patch with this side.
_HASH_SIDE = 32


class AmcfSettings(ColouredSettings, frozen=True, kw_only=True):
    """Staple's settings, and those of the memory, the context and the channel weights."""

    views: Annotated[int, about("K, the views remembered beside the first", 1, 20)] = 5
    memory_weight: Annotated[float, about("λ₂, their weight", 0, 100)] = 0.05
    novelty: Annotated[float, about("τ, the share of hash bits by which a new view differs", 0, 1)] = 0.5
    context_weight: Annotated[float, about("λ₃, the compressed context's weight", 0, 100)] = 0.2
    channel_rate: Annotated[float, about("The channel weights' learning rate", 0, 1)] = 0.009


class ViewMemory:
    """The first view and the latest distinct ones, each with a lower and wider label the older it is."""

    numerator: Spectrum
    """The views' part of the filter's numerator: the sum of each times its label."""
    energy: Floats
    """Their part of its denominator: the sum of their energies, at each frequency."""

    def __init__(self, settings: AmcfSettings, sample: Sample) -> None:
        self._novelty = settings.novelty
        self._first_view = sample.spectrum
        self._first_label = _LABEL_FADING * label_for(settings, sample.window, _FIRST_LABEL_WIDENING)
        self._views: deque[Spectrum] = deque(maxlen=settings.views)  # The newest comes first.
        self._labels = [
            _LABEL_FADING**age * label_for(settings, sample.window, _LABEL_WIDENING**age)
            for age in range(1, settings.views + 1)
        ]
        self.admitted = 0
        self._admit(sample, _perceptual_hash(sample))

    def consider(self, sample: Sample) -> None:
        """Remember this view if its hash differs enough from that of the newest one."""
        bits = _perceptual_hash(sample)
        changed_bits = np.count_nonzero(bits != self._newest_bits)
        if changed_bits > self._novelty * bits.size:
            self._admit(sample, bits)

    def _admit(self, sample: Sample, bits: Flags) -> None:
        self._views.appendleft(sample.spectrum)
        self._newest_bits = bits
        self.admitted += 1

        # Every view has aged, and so has a new label.
        self.numerator = times(self._first_view, self._first_label)
        self.energy = energy(self._first_view)
        for view, label in zip(self._views, self._labels, strict=False):
            add_to(self.numerator, view, label)
            self.energy += energy(view)


def _perceptual_hash(sample: Sample) -> Flags:
    """Return, for each DCT coefficient of the window in grey, whether it reaches their median."""
    region = sample.window.region(sample.box.size)
    patch = sample.picture.patch(sample.box.centre, region, (_HASH_SIDE, _HASH_SIDE))
    grey = cv2.cvtColor(patch, cv2.COLOR_BGR2GRAY).astype(np.float32)
    coefficients = cv2.dct(grey).ravel()
    middle = coefficients.size // 2
    median = np.partition(coefficients, middle)[middle]
    return coefficients >= median


class AmcfFilter(CorrelationFilter):
    """A ridge filter that also fits the remembered views, with weight λ₂, and ignores the context, with weight λ₃.

    Each channel's weight in the response follows the height of its own response.
    """

    _filter: Spectrum

    def __init__(self, settings: AmcfSettings, sample: Sample) -> None:
        self._settings = settings
        self._memory = ViewMemory(settings, sample)
        self._used_channels = sample.maps[0].used
        self._channels = ChannelWeights(sample.spectrum, self._used_channels)

        grid = sample.window.grid
        channels = sample.spectrum.shape[-1]
        self._context_window = _quadratic_window(grid, channels)
        self._context_transform = Transform(grid, channels)

        label = label_for(settings, sample.window)
        self._solver = RidgeSolver(sample.spectrum, label, settings.regularisation)
        self._unshifted = np.ones_like(label)
        self._train(sample, rate=1)

    def respond(self, sample: Sample) -> Response:
        weights = self._used_channels * self._channels.weights  # Their mean is 1.
        return correlate_weighted(sample.spectrum, self._filter, weights)

    def learn(self, training_sample: TrainingSample) -> None:
        sample = training_sample.resampled()
        heights = self._channels.heights(sample.spectrum, self._filter)
        self._channels.learn(heights, self._settings.channel_rate)
        self._memory.consider(sample)
        self._train(sample, self._settings.learning_rate)
        self.diagnostics = {"views": float(self._memory.admitted)}

    def _train(self, sample: Sample, rate: float) -> None:
        settings = self._settings
        memory_energy = settings.memory_weight * self._memory.energy
        context_energy = settings.context_weight * self._context_energy(sample)
        self._solver.learn(sample.spectrum, rate, memory_energy + context_energy)
        # The context's label is zero, so only the memory adds to the numerator.
        add_to(self._solver.numerator, self._memory.numerator, self._unshifted, rate * settings.memory_weight)
        self._filter = self._solver.spectrum()

    def _context_energy(self, sample: Sample) -> Floats:
        """Return the energy of a wide view, shrunk to the window's grid, with its middle suppressed."""
        box = sample.box
        wide = Box.around(box.centre, (box.w * _CONTEXT_REACH, box.h * _CONTEXT_REACH))
        values = sample.window.feature_maps(sample.picture, wide)[0].values
        values *= self._context_window
        return energy(self._context_transform.forward(values))


def _quadratic_window(grid: Shape, channels: int) -> Floats:
    """Return (rows, columns, channels) weights that rise from 0 in the middle to 1 at the corners."""
    down, across = (np.linspace(-0.5, 0.5, side, dtype=np.float32) for side in grid)
    weights = 2 * (down[:, None] ** 2 + across**2)
    return weights[..., None].repeat(channels, axis=2)


def amcf_filter(settings: AmcfSettings, sample: Sample) -> CorrelationFilter:
    """Make the filter, merged with Staple's colour score."""
    return ColouredFilter(AmcfFilter(settings, sample), settings, sample)


class Amcf(DcfTracker):
    """The augmented-memory correlation filter, on FHOG, colour names and grey."""

    name = "amcf"
    settings_class = with_defaults(
        with_defaults(AmcfSettings, **STAPLE_DEFAULTS),
        label_width=0.035,
        learning_rate=0.008,
        colour_rate=0.0225,
        scales=51,
        scale_step=1.0218,
        scale_width=0.65,
    )
    spec = DcfSpec(
        amcf_filter,
        confidence=PeakWeights(bias=-3.86, sharpness=2.28, fall=0.11),
        features=[HandCrafted(gradients=27)],
        region=even_margin_region,
    )
