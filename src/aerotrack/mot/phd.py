"""The PHD particle filter with early association (Sanchez-Matilla et al., 2016): the survey's Figure 1."""

import numpy as np

from aerotrack.core.arrays import Complexes, Floats, Indices, Pair
from aerotrack.core.boxes import Box
from aerotrack.core.results import STATES, Result
from aerotrack.core.similarity import Similarity
from aerotrack.core.steps import Target
from aerotrack.detectors.detections import MAX_DETECTIONS, Detections
from aerotrack.mot.association import best_pairs, nearby
from aerotrack.mot.particles import Particles
from aerotrack.mot.settings import ScanSettings

_TRACK = np.dtype(
    [("id", int), ("label", object), ("size", float, 2), ("hits", int), ("misses", int), ("shown", bool),
     ("unseen", float), ("credit", float), ("strength", float)]
)  # fmt: skip
_LEAST_ERROR, _SIZE_RATE, _SIZE_SPREAD, _STRENGTH_RATE = 0.7, 0.15, 0.35, 0.2
# Seconds of weak detections that a track starts with, and that a second of strong ones earns it.
_FIRST_CREDIT, _EARNING = 0.2, 3.0
_GATE, _STRONG_BONUS, _UNCONFIRMED_COST, _TAIL = 3.5, 2.0, 1.5, 8


class PhdTracker:
    """Strong detections start tracks and continue them. Weak ones only continue them."""

    def __init__(self, settings: ScanSettings) -> None:
        self._settings, self._particles = settings, Particles(settings)
        self._tracks, self._last_id = np.zeros(0, _TRACK), 0

    def update(self, found: Detections, motion: Similarity, seconds: float, frame_size: Pair) -> list[Target]:
        """The tracks to report. One that stops being reported is given once more, as lost."""
        s, tracks = self._settings, self._tracks
        usable = np.flatnonzero((found.scores >= s.weak) & (found.boxes[:, 2:] > 0).all(axis=1))
        found = found.only(usable[np.argsort(-found.scores[usable], kind="stable")[:MAX_DETECTIONS]])
        centres, strong = found.centres @ (1, 1j), found.scores >= s.strong
        tracks["size"] *= abs(motion.factor)
        self._particles.predict(motion, seconds, _side(tracks["size"]))
        rows, columns = self._associate(found, centres)
        sides = _side(tracks["size"][rows])
        self._particles.update(rows, centres[columns], sides, self._errors(sides), strong[columns])
        self._note(rows, found.only(columns), seconds)
        strong[columns] = False
        self._start(found.only(np.flatnonzero(strong)[: max(MAX_DETECTIONS - len(tracks), 0)]))
        return self._report(frame_size)

    def _associate(self, found: Detections, centres: Complexes) -> tuple[Indices, Indices]:
        tracks, places = self._tracks, self._particles.places
        if not (len(tracks) and len(centres)):
            return np.zeros(0, np.intp), np.zeros(0, np.intp)
        expected, sides = places.mean(axis=1), _side(tracks["size"])
        variances = (places.var(axis=1) / 2 + self._errors(sides) ** 2)[:, None]
        candidates = nearby(expected, centres)
        # The logarithm of a heavy-tailed density of the place and the size, against clutter's.
        misfit = abs(centres[candidates] - expected[:, None]) ** 2 / variances
        misfit += np.log(_side(found.boxes[:, 2:])[candidates] / sides[:, None]) ** 2 / _SIZE_SPREAD**2
        gains = _GATE - np.log(variances / sides[:, None] ** 2) - (_TAIL + 3) / 2 * np.log1p(misfit / _TAIL)
        gains += _STRONG_BONUS * (found.scores[candidates] >= self._settings.strong)
        gains -= _UNCONFIRMED_COST * (tracks["id"] == 0)[:, None] + np.log1p(tracks["misses"])[:, None]
        return best_pairs(candidates, gains, len(centres))

    def _note(self, rows: Indices, found: Detections, seconds: float) -> None:
        tracks, strong = self._tracks, found.scores >= self._settings.strong
        tracks["misses"] += 1
        tracks["unseen"] += seconds
        credit = tracks["credit"][rows] + seconds * np.where(strong, _EARNING, -1)
        tracks["credit"][rows] = np.minimum(credit, self._settings.weak_patience)
        tracks["misses"][rows] = tracks["unseen"][rows] = 0
        tracks["hits"][rows] += strong | (tracks["id"][rows] > 0)
        tracks["strength"] *= 1 - _STRENGTH_RATE
        tracks["strength"][rows] += _STRENGTH_RATE * np.where(strong, 1, 0.5)
        rates = np.maximum(1 / tracks["hits"][rows], _SIZE_RATE)[:, None]
        tracks["size"][rows] += rates * (found.boxes[:, 2:] - tracks["size"][rows])

    def _start(self, found: Detections) -> None:
        new, sides = np.zeros(len(found.boxes), _TRACK), _side(found.boxes[:, 2:])
        new["size"], new["hits"], new["strength"] = found.boxes[:, 2:], 1, 0.7
        new["credit"] = _FIRST_CREDIT
        new["label"] = "" if found.labels is None else found.labels
        self._tracks = np.concatenate([self._tracks, new])
        self._particles.spawn(found.centres @ (1, 1j), sides, self._errors(sides))

    def _report(self, frame_size: Pair) -> list[Target]:
        s, tracks = self._settings, self._tracks
        centres = self._particles.places.mean(axis=1)  # Equation 6.
        confirmed = np.flatnonzero((tracks["id"] == 0) & (tracks["hits"] >= s.confirmations))
        tracks["id"][confirmed] = self._last_id + 1 + np.arange(len(confirmed))
        self._last_id += len(confirmed)
        inside = (
            (centres.real >= 0)
            & (centres.imag >= 0)
            & (centres.real <= frame_size[0])
            & (centres.imag <= frame_size[1])
        )
        waiting = np.where(tracks["id"] > 0, tracks["unseen"] <= s.patience, tracks["misses"] < 2)
        alive = waiting & (tracks["credit"] >= 0)
        shown = alive & (tracks["id"] > 0) & (tracks["misses"] <= np.minimum(s.coast * inside, tracks["hits"] // 3))
        confidences = np.where(shown, tracks["strength"] * (1 + np.minimum(self._particles.mass, 1)) / 2, 0)
        boxes = np.hstack([np.column_stack([centres.real, centres.imag]) - tracks["size"] / 2, tracks["size"]])
        states = np.where(shown, tracks["misses"] > 0, 2)
        listed = np.flatnonzero(shown | tracks["shown"])
        columns = (
            each[listed[np.argsort(tracks["id"][listed])]].tolist()
            for each in (tracks["id"], tracks["label"], boxes, confidences, states)
        )
        tracks["shown"] = shown
        self._tracks = tracks[alive]
        self._particles.keep(alive)
        return [
            Target(key, label, Result(Box(*box), sure, STATES[state]))
            for key, label, box, sure, state in zip(*columns, strict=True)
        ]

    def _errors(self, sides: Floats) -> Floats:
        return np.maximum(self._settings.jitter * sides, _LEAST_ERROR)


def _side(sizes: Floats) -> Floats:
    return np.maximum(np.sqrt(sizes[:, 0] * sizes[:, 1]), 1)
