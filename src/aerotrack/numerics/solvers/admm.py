"""A constrained correlation filter, solved by ADMM (DARTCF eqs. 3-11).

With unnormalised spectra over T cells, and r̂ the filter's response to the appearance model, it minimises

    ½|ŷ − r̂|² + (γ/2)|M̂ − r̂|² + (T·μ/2)‖ĝ − ĝ₋₁‖² + the constraint's cost of ŵ,   subject to ĝ = ŵ.

With γ = μ = 0 and a `SupportConstraint`, that is BACF.

In the code, ŷ is the `label`, M̂ the `previous_response`, ĝ the `spectrum`, ŵ the `constrained` filter, ζ̂ the
`multiplier` and η the `penalty`. The `pull` is ζ̂ + η·ĝ, which is all that the step for ŵ needs.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from aerotrack.core.arrays import Floats, Shape
from aerotrack.numerics.fourier import Spectrum, Transform, empty_spectrum
from aerotrack.numerics.jit import kernel
from aerotrack.numerics.scratch import shared_scratch
from aerotrack.numerics.simd import LANES, aligned_zeros, load, store, total, zero
from aerotrack.numerics.spectra import Response


class Regularisers(NamedTuple):
    """A number for each regulariser: their weights γ and μ, or their squared spatial norms."""

    aberrance: float = 0.0
    temporal: float = 0.0


class Constraint(Protocol):
    """What a filter must obey in space, and what it costs there."""

    def project(self, pull: Spectrum, penalty: float, out: Spectrum) -> None:
        """Take the step for ŵ: find the allowed filter that best trades its cost against its distance from pull / η.

        Parameters
        ----------
        pull : Spectrum
            ζ̂ + η·ĝ, of shape (rows // 2 + 1, columns, 2, channels). It must be left as it is.
        penalty : float
            η, which is positive.
        out : Spectrum
            Of the same shape. It is overwritten with ŵ.
        """


class SupportConstraint:
    """Confines the filter to a centred support, where it costs (λ/2)‖ŵ‖² (eq. 6)."""

    def __init__(self, grid: Shape, support: Shape, channels: int, regularisation: float) -> None:
        self._transform = Transform(grid, channels, extent=support)
        self.taps = aligned_zeros(*support, channels)
        """The filter in space, as `project` last left it."""
        self._regularisation = regularisation / (grid[0] * grid[1])
        self._ridge: Floats | float = self._regularisation

    def weigh(self, weights: Floats) -> None:
        """Make each cell cost λ times its weight squared. `weights` has the support's shape."""
        self._ridge = self._regularisation * weights[..., None] ** 2

    def project(self, pull: Spectrum, penalty: float, out: Spectrum) -> None:
        """Crop the pull to the support, and shrink each cell by its cost."""
        self._transform.inverse(pull, self.taps)
        self.taps *= 1 / (self._ridge + penalty)
        self._transform.forward(self.taps, out)


def penalty_schedule(iterations: int, first: float, growth: float, limit: float) -> list[float]:
    """List η for each iteration (eq. 11)."""
    later = [min(limit, first * growth**iteration) for iteration in range(1, iterations)]
    return [first, *later]


class AdmmSolver:
    """Holds the filter ĝ. As in the published trackers, every solve starts from ŵ = ζ̂ = 0."""

    def __init__(
        self, grid: Shape, channels: int, label: Response, constraint: Constraint, penalties: list[float]
    ) -> None:
        self.label = label
        self._constraint = constraint
        self._penalties = penalties
        self.spectrum = empty_spectrum(grid, channels)
        self._pull = shared_scratch("pull", *self.spectrum.shape)
        self._constrained = shared_scratch("constrained filter", *self.spectrum.shape)

    def solve(
        self,
        model: Spectrum,
        weights: Regularisers,
        previous_response: Response | None = None,
        retune: Callable[[Regularisers], Regularisers] | None = None,
    ) -> Regularisers:
        """Fit the appearance model, and return the weights last used.

        Parameters
        ----------
        model : Spectrum
            The appearance model, on the solver's grid and with its channels.
        weights : Regularisers
            γ and μ.
        previous_response : Response, optional
            M̂, from which the aberrance is measured. Without it, the label is used.
        retune : callable, optional
            Between iterations, it turns the regularisers' squared norms into new weights.
        """
        if previous_response is None:
            previous_response = self.label
        pull = self._pull.array
        constrained = self._constrained.array
        earlier_penalty = 0.0
        for number, penalty in enumerate(self._penalties, start=1):
            last = number == len(self._penalties)
            norms = _fit_frequencies(
                model,
                self.label,
                previous_response,
                self.spectrum,
                constrained,
                pull,
                *weights,
                earlier_penalty,
                penalty,
                last,
            )
            if not last:
                self._constraint.project(pull, penalty, constrained)
                if retune:
                    weights = retune(Regularisers(*norms))
                earlier_penalty = penalty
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
    """Update the multiplier (eq. 11), take the step for ĝ (eq. 8), and return the norms of eqs. 9 and 10.

    The steps share one loop for speed: each frequency is finished while its channels are in the cache.

    Only `pull`, which is ζ̂ + η·ĝ, passes from one iteration to the next; `earlier_penalty` is its η, and 0
    when there is none yet. `spectrum` holds ĝ₋₁ until the last iteration overwrites it with ĝ.
    """
    rows, columns, _, channels = model.shape
    cells = (2 * rows - 1) * columns
    stiffness = np.float32(cells * (penalty + temporal) / (1 + aberrance))
    prior_scale = np.float32(1 / (penalty + temporal))
    label_share = np.float32(1 / (1 + aberrance))
    priors = np.empty((2, channels), np.float32)
    multipliers = np.zeros((2, channels), np.float32)
    aberrance_norm = 0.0
    temporal_norm = 0.0
    for y in range(rows):
        misfit = np.float32(0)
        movement = zero()
        for x in range(columns):
            # The prior is what ĝ would be without the data: (μ·ĝ₋₁ + η·ŵ − ζ̂) / (μ + η).
            for part in range(2):
                for channel in range(0, channels, LANES):
                    at = (y, x, part, channel)
                    prior = load(spectrum, at) * temporal
                    if earlier_penalty > 0:
                        multiplier = load(pull, at) - load(constrained, at) * earlier_penalty
                        store(multipliers, (part, channel), multiplier)
                        prior += load(constrained, at) * penalty - multiplier
                    store(priors, (part, channel), prior * prior_scale)

            # The prior's response to the model, and the model's energy.
            real = zero()
            imag = zero()
            energy = zero()
            for channel in range(0, channels, LANES):
                model_real = load(model, (y, x, 0, channel))
                model_imag = load(model, (y, x, 1, channel))
                prior_real = load(priors, (0, channel))
                prior_imag = load(priors, (1, channel))
                real += model_real * prior_real + model_imag * prior_imag
                imag += model_imag * prior_real - model_real * prior_imag
                energy += model_real * model_real + model_imag * model_imag

            # A rank-one ridge problem: ĝ leaves its prior along the model alone, by one complex step.
            previous = previous_response[y, x]
            wanted = previous + (label[y, x] - previous) * label_share
            gain = np.float32(1) / (stiffness + total(energy))
            step_real = (wanted.real - total(real)) * gain
            step_imag = (wanted.imag - total(imag)) * gain
            misfit += (previous.real - wanted.real + step_real * stiffness) ** 2
            misfit += (previous.imag - wanted.imag + step_imag * stiffness) ** 2

            # ĝ is the prior plus the model times the step's conjugate.
            for channel in range(0, channels, LANES):
                model_real = load(model, (y, x, 0, channel))
                model_imag = load(model, (y, x, 1, channel))
                for part in range(2):
                    at = (y, x, part, channel)
                    if part:
                        step = model_imag * step_real - model_real * step_imag
                    else:
                        step = model_real * step_real + model_imag * step_imag
                    fitted = load(priors, (part, channel)) + step
                    change = fitted - load(spectrum, at)
                    movement += change * change
                    if last:
                        store(spectrum, at, fitted)
                    else:
                        store(pull, at, load(multipliers, (part, channel)) + fitted * penalty)
        copies = 2 if y else 1  # Each row but the first stands for its negative frequency too.
        aberrance_norm += copies * misfit / cells
        temporal_norm += copies * total(movement) / cells
    return aberrance_norm, temporal_norm
