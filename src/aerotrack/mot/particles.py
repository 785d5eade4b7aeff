"""The particles of the PHD filter: a row for each track. Places and velocities are complex numbers, x + iy."""

import math

import numpy as np

from aerotrack.core.arrays import Complexes, Flags, Floats, Indices
from aerotrack.core.similarity import Similarity
from aerotrack.mot.settings import ScanSettings

# The chance that a target goes undetected.
_MISS = 0.2
# False detections to a target's area.
_CLUTTER = 1e-3
# A strong detection brings this share of a track's particles anew,
_BORN_SHARE = 0.2
# with this mass between them: enough to take over only where the others have strayed.
_BIRTH_MASS = 0.01
# One particle in this many manoeuvres hard,
_JOLT_INTERVAL = 20
# with this many times the usual acceleration.
_JOLT = 5.0
# No mass falls to zero, from which a track could not recover.
_LEAST_MASS = 1e-9


class Particles:
    """A track's particles have equal weights, which sum to its `mass`: the number of targets expected there.

    `sizes` are the roots of the targets' areas, and `errors` the deviations of their detections' places, in pixels.
    """

    def __init__(self, settings: ScanSettings) -> None:
        self._settings = settings
        self._random = np.random.default_rng(settings.seed)
        self.places = np.zeros((0, settings.particles), np.complex64)
        self.velocities = np.zeros((0, settings.particles), np.complex64)
        self.mass = np.zeros(0)

    def predict(self, motion: Similarity, seconds: float, sizes: Floats) -> None:
        """Move with the camera, and at each particle's own speed, which takes a random step."""
        kicks = self._noise(sizes * self._settings.agility * math.sqrt(seconds), self.places.shape[1])
        kicks[:, ::_JOLT_INTERVAL] *= _JOLT
        self.velocities = motion.factor * self.velocities + kicks
        self.places = motion.factor * self.places + motion.shift + self.velocities * seconds

    def spawn(self, centres: Complexes, sizes: Floats, errors: Floats) -> None:
        """Equation 5: new tracks round unassociated strong detections."""
        count = self._settings.particles
        self.places = np.vstack([self.places, self._around(centres, errors, count)])
        self.velocities = np.vstack([self.velocities, self._noise(sizes * self._settings.speed, count)])
        self.mass = np.concatenate([self.mass, np.full(len(centres), 1 - _MISS)])

    def launch(self, tracks: Indices, centres: Complexes, steps: Complexes, seconds: Floats, errors: Floats) -> None:
        """Draw young tracks anew at these centres, with the velocity of a step that each was seen to make."""
        count = self._settings.particles
        self.places[tracks] = self._around(centres, errors, count)
        self.velocities[tracks] = self._around(steps / seconds, 2 * errors / seconds, count)

    def update(self, tracks: Indices, centres: Complexes, sizes: Floats, errors: Floats, strong: Flags) -> None:
        """Weigh these tracks' particles by their detections, and resample. The other tracks lose mass."""
        count = self._settings.particles
        born = round(_BORN_SHARE * count)
        # Equation 4: a strong detection brings particles of its own, which rescue a track whose others have strayed.
        places = np.hstack([self.places[tracks], self._around(centres, errors, born)])
        velocities = np.hstack([self.velocities[tracks], self.velocities[tracks, :born]])
        old_and_new = np.column_stack([self.mass[tracks] / count, np.where(strong, _BIRTH_MASS / born, 0)])
        priors = np.repeat(old_and_new, [count, born], axis=1)

        deviations = abs(places - centres[:, None]) / errors[:, None]
        density_scale = (sizes**2 / (2 * np.pi * errors**2))[:, None]
        support = (1 - _MISS) * priors * np.exp(-(deviations**2) / 2) * density_scale
        weights = support / (_CLUTTER + support.sum(axis=1, keepdims=True))
        self.mass *= _MISS
        self.mass[tracks] = np.maximum(self.mass[tracks] + weights.sum(axis=1), _LEAST_MASS)

        # The association has ruled out a miss, so that term counts towards the mass alone. The small terms keep a
        # track whose weights have all underflowed.
        chosen = self._resampled(weights + 1e-12 * priors + 1e-300)
        self.places[tracks] = places.take(chosen)
        self.velocities[tracks] = velocities.take(chosen)

    def keep(self, tracks: Flags) -> None:
        """Drop the other tracks' particles."""
        self.places = self.places[tracks]
        self.velocities = self.velocities[tracks]
        self.mass = self.mass[tracks]

    def _resampled(self, weights: Floats) -> Indices:
        """Systematic resampling of all rows at once. It gives flat indices, in an order that mixes the particles."""
        count = self._settings.particles
        rows = np.arange(len(weights))[:, None]
        # Row r's weights fill the interval from r to r + 1. Its points keep clear of the ends, against rounding.
        edges = np.cumsum(weights, axis=1) / weights.sum(axis=1, keepdims=True) + rows
        points = rows + (np.arange(count) + self._random.uniform(0.01, 0.99, rows.shape)) / count
        return np.searchsorted(edges.ravel(), points)[:, self._random.permutation(count)]

    def _around(self, centres: Complexes, errors: Floats, count: int) -> Complexes:
        return centres.astype(np.complex64)[:, None] + self._noise(errors, count)

    def _noise(self, deviations: Floats, count: int) -> Complexes:
        """A row of Gaussian steps for each deviation."""
        unit = self._random.standard_normal((len(deviations), count, 2), np.float32).view(np.complex64)[..., 0]
        return unit * deviations.astype(np.float32)[:, None]
