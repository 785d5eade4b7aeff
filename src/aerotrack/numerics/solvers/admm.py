"""A constrained correlation filter, solved by ADMM (DARTCF eqs. 3-11).

With unnormalised spectra over T cells, and r̂ the filter's response to the appearance model, it minimises

    ½|ŷ − r̂|² + (γ/2)|M̂ − r̂|² + (T·μ/2)‖ĝ − ĝ₋₁‖² + the constraint's cost of ŵ,   subject to ĝ = ŵ.

With γ = μ = 0 and a `Crop`, that is BACF.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from aerotrack.core.arrays import Floats, Shape
from aerotrack.numerics.fourier import Spectrum, Transform, empty_spectrum
from aerotrack.numerics.jit import kernel
from aerotrack.numerics.simd import LANES, aligned_zeros, load, store, total, zero
from aerotrack.numerics.spectra import Response


class Terms(NamedTuple):
    """A number for each regulariser: their weights γ and μ, or their squared spatial norms."""

    aberrance: float = 0.0
    temporal: float = 0.0


class Constraint(Protocol):
    def project(self, pull: Spectrum, penalty: float, out: Spectrum) -> None:
        """The step for ŵ, given ζ̂ + η·ĝ and η."""


class Crop:
    """Confines the filter to a centred support, where it costs (λ/2)‖ŵ‖² (eq. 6)."""

    def __init__(self, grid: Shape, support: Shape, channels: int, regularisation: float) -> None:
        self._transform = Transform(grid, channels, extent=support)
        self.taps = aligned_zeros(*support, channels)
        self._regularisation = regularisation / (grid[0] * grid[1])
        self._ridge: Floats | float = self._regularisation

    def weigh(self, weights: Floats) -> None:
        """Each cell of the support now costs its weight squared times as much."""
        self._ridge = self._regularisation * weights[..., None] ** 2

    def project(self, pull: Spectrum, penalty: float, out: Spectrum) -> None:
        self._transform.inverse(pull, self.taps)
        self.taps *= 1 / (self._ridge + penalty)
        self._transform.forward(self.taps, out)


def penalty_schedule(iterations: int, first: float, growth: float, limit: float) -> list[float]:
    """η for each iteration (eq. 11)."""
    return [first, *(min(limit, first * growth**iteration) for iteration in range(1, iterations))]


class AdmmSolver:
    """Holds the filter ĝ. As in the published trackers, every solve starts from ŵ = ζ̂ = 0."""

    def __init__(
        self, grid: Shape, channels: int, label: Response, constraint: Constraint, penalties: list[float]
    ) -> None:
        self.label, self._constraint, self._penalties = label, constraint, penalties
        self.spectrum, self._pull, self._constrained = (empty_spectrum(grid, channels) for _ in range(3))

    def solve(
        self,
        model: Spectrum,
        weights: Terms,
        previous_response: Response | None = None,
        retune: Callable[[Terms], Terms] | None = None,
    ) -> Terms:
        """Fit the appearance model, and return the weights last used.

        Between iterations, `retune` turns the regularisers' squared norms into new weights.
        """
        earlier = 0.0
        previous_response = self.label if previous_response is None else previous_response
        for number, penalty in enumerate(self._penalties, start=1):
            last = number == len(self._penalties)
            norms = _fit_frequencies(
                model, self.label, previous_response, self.spectrum, self._constrained, self._pull,
                *weights, earlier, penalty, last,
            )  # fmt: skip
            if not last:
                self._constraint.project(self._pull, penalty, self._constrained)
                weights = retune(Terms(*norms)) if retune else weights
                earlier = penalty
        return weights


@kernel(
    "UniTuple(f8, 2)(f4[:,:,:,::1], c8[:,::1], c8[:,::1], f4[:,:,:,::1], f4[:,:,:,::1], f4[:,:,:,::1],"
    " f4, f4, f4, f4, b1)"
)
def _fit_frequencies(
    model: Spectrum,
    label: Response,
    previous_response: Response,
    spectrum: Spectrum,
    constrained: Spectrum,
    pull: Spectrum,
    aberrance: float,
    temporal: float,
    earlier_penalty: float,
    penalty: float,
    last: bool,
) -> tuple[float, float]:
    """The multiplier's update (eq. 11) and the step for ĝ (eq. 8), fused. Returns the norms of eqs. 9 and 10.

    Only `pull`, which is ζ̂ + η·ĝ, passes from one iteration to the next; `earlier_penalty` is its η, and 0
    when there is none yet. `spectrum` holds ĝ₋₁ until the last iteration overwrites it with ĝ.
    """
    rows, columns, _, channels = model.shape
    cells = (2 * rows - 1) * columns
    stiffness = np.float32(cells * (penalty + temporal) / (1 + aberrance))
    inverse = np.float32(1 / (penalty + temporal))
    label_share = np.float32(1 / (1 + aberrance))
    priors, multipliers = np.empty((2, channels), np.float32), np.zeros((2, channels), np.float32)
    aberrance_norm = temporal_norm = 0.0
    for y in range(rows):
        misfit, movement = np.float32(0), zero()
        for x in range(columns):
            for part in range(2):
                for c in range(0, channels, LANES):
                    at = (y, x, part, c)
                    prior = load(spectrum, at) * temporal
                    if earlier_penalty > 0:
                        multiplier = load(pull, at) - load(constrained, at) * earlier_penalty
                        store(multipliers, (part, c), multiplier)
                        prior += load(constrained, at) * penalty - multiplier
                    store(priors, (part, c), prior * inverse)
            real = imag = energy = zero()
            for c in range(0, channels, LANES):
                a, b = load(model, (y, x, 0, c)), load(model, (y, x, 1, c))
                p, q = load(priors, (0, c)), load(priors, (1, c))
                real += a * p + b * q
                imag += b * p - a * q
                energy += a * a + b * b
            # A rank-one ridge problem: ĝ leaves its prior along the model alone.
            earlier = previous_response[y, x]
            wanted = earlier + (label[y, x] - earlier) * label_share
            gain = np.float32(1) / (stiffness + total(energy))
            step_real, step_imag = (wanted.real - total(real)) * gain, (wanted.imag - total(imag)) * gain
            misfit += (earlier.real - wanted.real + step_real * stiffness) ** 2
            misfit += (earlier.imag - wanted.imag + step_imag * stiffness) ** 2
            for c in range(0, channels, LANES):
                a, b = load(model, (y, x, 0, c)), load(model, (y, x, 1, c))
                for part in range(2):
                    at = (y, x, part, c)
                    step = b * step_real - a * step_imag if part else a * step_real + b * step_imag
                    fitted = load(priors, (part, c)) + step
                    change = fitted - load(spectrum, at)
                    movement += change * change
                    if last:
                        store(spectrum, at, fitted)
                    else:
                        store(pull, at, load(multipliers, (part, c)) + fitted * penalty)
        copies = 2 if y else 1
        aberrance_norm += copies * misfit / cells
        temporal_norm += copies * total(movement) / cells
    return aberrance_norm, temporal_norm
