"""The particles of the PHD filter: a row for each track. Places and velocities are complex numbers, x + iy."""

import math

import numpy as np

from aerotrack.core.arrays import Complexes, Floats, Image, Indices
from aerotrack.core.similarity import Similarity
from aerotrack.mot.settings import ScanSettings

MISS = 0.2
"""The chance that a target goes undetected."""
_CLUTTER = 1e-3  # False detections to a target's area.
_BIRTH_MASS, _BORN_SHARE = 0.01, 0.2
_JOLT_SHARE, _JOLT = 0.05, 5.0  # A few particles manoeuvre hard.


class Particles:
    """A track's particles have equal weights, which sum to its `mass`: the number of targets expected there."""

    def __init__(self, settings: ScanSettings) -> None:
        self._settings, self._random = settings, np.random.default_rng(settings.seed)
        self.places, self.velocities = np.zeros((2, 0, settings.particles), np.complex64)
        self.mass = np.zeros(0)

    def predict(self, motion: Similarity, seconds: float, sizes: Floats) -> None:
        kicks = self._noise(sizes * self._settings.agility * math.sqrt(seconds), self.places.shape[1])
        kicks[:, :: round(1 / _JOLT_SHARE)] *= _JOLT
        self.velocities = motion.factor * self.velocities + kicks
        self.places = motion.factor * self.places + motion.shift + self.velocities * seconds

    def spawn(self, centres: Complexes, sizes: Floats, errors: Floats) -> None:
        """Equation 5: new tracks round unassociated strong detections."""
        count = self._settings.particles
        self.places = np.vstack([self.places, self._around(centres, errors, count)])
        self.velocities = np.vstack([self.velocities, self._noise(sizes * self._settings.speed, count)])
        self.mass = np.concatenate([self.mass, np.full(len(centres), 1 - MISS)])

    def update(self, tracks: Indices, centres: Complexes, sizes: Floats, errors: Floats, strong: Image) -> None:
        """Weigh these tracks' particles by their detections, and resample. The other tracks lose mass."""
        count, born = self._settings.particles, round(_BORN_SHARE * self._settings.particles)
        # Equation 4: a strong detection brings particles of its own, which rescue a track whose others have strayed.
        places = np.hstack([self.places[tracks], self._around(centres, errors, born)])
        velocities = np.hstack([self.velocities[tracks], self.velocities[tracks, :born]])
        priors = np.repeat(
            np.column_stack([self.mass[tracks] / count, strong * _BIRTH_MASS / born]), [count, born], axis=1
        )
        misses = abs(places - centres[:, None]) / errors[:, None]
        support = (1 - MISS) * priors * np.exp(-(misses**2) / 2) * (sizes**2 / (2 * np.pi * errors**2))[:, None]
        weights = support / (_CLUTTER + support.sum(axis=1, keepdims=True))
        self.mass *= MISS
        self.mass[tracks] = np.maximum(self.mass[tracks] + weights.sum(axis=1), 1e-9)
        # The association has ruled out a miss, so that term of the update counts towards the mass alone.
        chosen = self._resampled(weights + 1e-12 * priors + 1e-300)
        self.places[tracks], self.velocities[tracks] = places.take(chosen), velocities.take(chosen)

    def keep(self, tracks: Image) -> None:
        self.places, self.velocities, self.mass = self.places[tracks], self.velocities[tracks], self.mass[tracks]

    def _resampled(self, weights: Floats) -> Indices:
        """Systematically, for all rows at once: flat indices, in an order that mixes the particles."""
        rows, count = np.arange(len(weights))[:, None], self._settings.particles
        edges = np.cumsum(weights, axis=1) / weights.sum(axis=1, keepdims=True) + rows
        points = rows + (np.arange(count) + self._random.uniform(0.01, 0.99, rows.shape)) / count
        return np.searchsorted(edges.ravel(), points)[:, self._random.permutation(count)]

    def _around(self, centres: Complexes, errors: Floats, count: int) -> Complexes:
        return centres.astype(np.complex64)[:, None] + self._noise(errors, count)

    def _noise(self, deviations: Floats, count: int) -> Complexes:
        unit = self._random.standard_normal((len(deviations), count, 2), np.float32).view(np.complex64)[..., 0]
        return unit * deviations.astype(np.float32)[:, None]
