"""Preconditioned conjugate gradients, for unknowns that come in several arrays."""

from collections.abc import Callable

from aerotrack.core.arrays import Floats
from aerotrack.numerics.spectra import inner

Blocks = list[Floats]


class ConjugateGradient:
    """Polak and Ribière's form. A share `memory` of the last direction carries over to the next solve, as in ECO.

    Blocks are spectra, or are shaped as spectra of one row.
    """

    def __init__(self, memory: float = 0.0) -> None:
        self._memory = memory
        self._last: tuple[Blocks, Blocks, float] | None = None

    def solve(
        self, apply: Callable[[Blocks], Blocks], wanted: Blocks, diagonal: Blocks, unknown: Blocks, iterations: int
    ) -> None:
        """Bring `unknown`, in place, nearer to solving apply(unknown) = wanted."""
        residual: Blocks = [goal - reached for goal, reached in zip(wanted, apply(unknown), strict=True)]
        for iteration in range(iterations):
            direction: Blocks = [part / scale for part, scale in zip(residual, diagonal, strict=True)]
            size = _dot(residual, direction)
            if self._last:
                earlier_direction, earlier_residual, earlier_size = self._last
                share = max(size - _dot(earlier_residual, direction), 0) / earlier_size
                for part, earlier in zip(direction, earlier_direction, strict=True):
                    part += earlier * (share if iteration else share * self._memory)
            image = apply(direction)
            curvature = _dot(direction, image)
            if not (size > 1e-30 and curvature > 1e-30):
                self._last = None
                return
            step = _dot(direction, residual) / curvature
            self._last = direction, residual, size
            for part, change in zip(unknown, direction, strict=True):
                part += step * change
            residual = [part - step * change for part, change in zip(residual, image, strict=True)]


def _dot(first: Blocks, second: Blocks) -> float:
    return sum(map(inner, first, second))
