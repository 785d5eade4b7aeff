"""Preconditioned conjugate gradients, for unknowns that come in several arrays."""

from collections.abc import Callable

from aerotrack.core.arrays import Floats
from aerotrack.numerics.spectra import inner

Blocks = list[Floats]
"""One vector, in several arrays."""

_VANISHED = 1e-30  # An inner product this small is too near float32's underflow to divide by.


class ConjugateGradient:
    """Polak and Ribière's form. A share `memory` of the last direction carries over to the next solve, as in ECO.

    Blocks are spectra, or are shaped as spectra of one row.
    """

    def __init__(self, memory: float = 0.0) -> None:
        self._memory = memory
        self._last: tuple[Blocks, Blocks, float] | None = None
        """The direction, the residual and ρ of the last iteration."""

    def solve(
        self, apply: Callable[[Blocks], Blocks], wanted: Blocks, diagonal: Blocks, unknown: Blocks, iterations: int
    ) -> None:
        """Bring `unknown`, in place, nearer to solving apply(unknown) = wanted.

        `apply` is linear, symmetric and positive definite. `diagonal` is the preconditioner, an estimate of its
        diagonal. ρ is the residual's product with the preconditioned residual, and β the share of the last direction
        in the next.
        """
        residual: Blocks = [goal - reached for goal, reached in zip(wanted, apply(unknown), strict=True)]
        for iteration in range(iterations):
            direction: Blocks = [part / scale for part, scale in zip(residual, diagonal, strict=True)]
            rho = _dot(residual, direction)
            if self._last:
                earlier_direction, earlier_residual, earlier_rho = self._last
                beta = max(rho - _dot(earlier_residual, direction), 0) / earlier_rho
                if iteration == 0:  # That direction is from the solve before.
                    beta *= self._memory
                for part, earlier in zip(direction, earlier_direction, strict=True):
                    part += earlier * beta
            applied = apply(direction)
            curvature = _dot(direction, applied)
            if not (rho > _VANISHED and curvature > _VANISHED):
                self._last = None
                return
            step = _dot(direction, residual) / curvature
            self._last = direction, residual, rho
            for part, change in zip(unknown, direction, strict=True):
                part += step * change
            residual = [part - step * change for part, change in zip(residual, applied, strict=True)]


def _dot(first: Blocks, second: Blocks) -> float:
    return sum(map(inner, first, second))
