"""The PHD particle filter with early association (Sanchez-Matilla et al., 2016): the survey's Figure 1."""

import logging

import numpy as np

from aerotrack.core.arrays import Complexes, Flags, Floats, Indices, Pair
from aerotrack.core.boxes import Box
from aerotrack.core.results import Result, State
from aerotrack.core.similarity import Similarity
from aerotrack.core.steps import Target
from aerotrack.detectors.detections import Detections
from aerotrack.mot.association import best_pairs, nearby
from aerotrack.mot.fast_starts import Sightings, straight_lines
from aerotrack.mot.particles import Particles
from aerotrack.mot.settings import ScanSettings
from aerotrack.mot.votes import ClassVotes

MAX_DETECTIONS = 5000

_UNCONFIRMED = 0
_TRACK = np.dtype(
    [
        ("id", int),  # `_UNCONFIRMED` until it has had enough detections.
        ("ballot", object),  # The votes for its class.
        ("size", float, 2),
        ("pace", float),  # For a fast target, in pixels: what stands for its size in its manoeuvres.
        ("hits", int),  # Detections so far.
        ("misses", int),  # Runs of the detector since the last one,
        ("unseen", float),  # and seconds.
        ("credit", float),  # Seconds for which weak detections may still keep it.
        ("strength", float),  # From 0 to 1: how regularly and strongly it has been detected.
        ("shown", bool),  # Whether it was reported in the last frame.
    ]
)

# In pixels. No detection's place is taken to be better than this.
_LEAST_ERROR = 0.7
# The share of the way that a track's size moves to each detection's, once it is past the mean of the first few.
_SIZE_RATE = 0.15
# The share by which each frame renews a track's strength. A strong detection counts as 1 there, and a miss as 0.
_STRENGTH_RATE = 0.2
_WEAK_STRENGTH = 0.5
_FIRST_STRENGTH = 0.7
# Seconds of weak detections that a track starts with,
_FIRST_CREDIT = 0.2
# and that a second of strong ones earns it.
_EARNING = 3.0
# An unconfirmed track ends at this many misses in a row.
_UNCONFIRMED_MISSES = 2
# In its own sizes. A new target that has moved further by its second detection is a fast one.
_FAST_STEP = 0.6
# A fast target manoeuvres like one whose size is the way that it covers in this many seconds.
_PACE_SECONDS = 0.07
# Scenery gives spots in rows, which pass for a fast target. So among more new spots than this, none is looked for.
_MOST_LOOSE_SPOTS = 2
# A track is reported for one missed frame for each so many detections, up to the setting `coast`.
_HITS_A_COASTED_FRAME = 3

# A pairing's gain is a log-likelihood against clutter. This is the gain of a perfect fit, of a spread of one size.
_GATE = 3.5
# The deviation of the logarithm of a detection's size.
_SIZE_SPREAD = 0.35
# The degrees of freedom of the Student's t density of place and size, whose heavy tail forgives a bad box.
_TAIL = 8
_DIMENSIONS = 3
# What a strong detection adds to the gain, and what an unconfirmed track takes from it.
_STRONG_BONUS = 2.0
_UNCONFIRMED_COST = 1.5


class PhdTracker:
    """Strong detections start tracks and continue them. Weak ones only continue them."""

    def __init__(self, settings: ScanSettings) -> None:
        self._settings = settings
        self._particles = Particles(settings)
        self._tracks = np.zeros(0, _TRACK)
        self._votes = ClassVotes()
        self._last_id = 0
        self._skipped_seconds = 0.0
        self._has_warned = False

    def update(
        self, found: Detections, motion: Similarity, seconds: float, frame_size: Pair, recognised: bool = True
    ) -> list[Target]:
        """The tracks to report. One that stops being reported is given once more, as lost.

        `recognised` detections are of objects, as a user's detector gives them. Others are mere spots and changes.
        """
        found = self._usable(found)
        centres = found.centres @ (1, 1j)
        strong = found.scores >= self._settings.strong
        self._predict(motion, seconds)

        tracks, detections = self._associate(found, centres)
        if recognised:
            self._catch_up(tracks, centres[detections])
        sides = _side(self._tracks["size"][tracks])
        self._particles.update(tracks, centres[detections], sides, self._errors(sides), strong[detections])
        self._age()
        self._note(tracks, found.only(detections), seconds + self._skipped_seconds)
        self._skipped_seconds = 0.0

        strong[detections] = False
        room = max(MAX_DETECTIONS - len(self._tracks), 0)
        if strong.sum() > room:
            self._warn_of_the_limit()
        self._start(found.only(np.flatnonzero(strong)[:room]))
        self._start_fast_ones(frame_size, recognised)
        self._confirm()
        return self._report(frame_size)

    def skip(self, motion: Similarity, seconds: float, frame_size: Pair) -> list[Target]:
        """The tracks in a frame that the detector did not look at. They are predicted, and have missed nothing."""
        self._predict(motion, seconds)
        self._skipped_seconds += seconds
        return self._report(frame_size)

    def _predict(self, motion: Similarity, seconds: float) -> None:
        tracks = self._tracks
        tracks["size"] *= abs(motion.factor)
        tracks["unseen"] += seconds
        self._particles.predict(motion, seconds, np.maximum(_side(tracks["size"]), tracks["pace"]))

    def _usable(self, found: Detections) -> Detections:
        """Those that have an area and at least a weak score, the best first."""
        usable = np.flatnonzero((found.scores >= self._settings.weak) & (found.boxes[:, 2:] > 0).all(axis=1))
        if len(usable) > MAX_DETECTIONS:
            self._warn_of_the_limit()
        return found.only(usable[np.argsort(-found.scores[usable], kind="stable")[:MAX_DETECTIONS]])

    def _warn_of_the_limit(self) -> None:
        if not self._has_warned:
            self._has_warned = True
            logging.getLogger("aerotrack").warning(
                "There are more than %d detections or tracks in a frame. Only those with the best scores are followed.",
                MAX_DETECTIONS,
            )

    def _associate(self, found: Detections, centres: Complexes) -> tuple[Indices, Indices]:
        """The rows of the tracks that are paired, and of their detections."""
        tracks = self._tracks
        if not (len(tracks) and len(centres)):
            return np.zeros(0, np.intp), np.zeros(0, np.intp)
        expected = self._particles.places.mean(axis=1)
        sides = _side(tracks["size"])
        variances = (self._particles.places.var(axis=1) / 2 + self._errors(sides) ** 2)[:, None]
        candidates = nearby(expected, centres)

        misfit = abs(centres[candidates] - expected[:, None]) ** 2 / variances
        misfit += np.log(_side(found.boxes[:, 2:])[candidates] / sides[:, None]) ** 2 / _SIZE_SPREAD**2
        vagueness = np.log(variances / sides[:, None] ** 2)
        gains = _GATE - vagueness - (_TAIL + _DIMENSIONS) / 2 * np.log1p(misfit / _TAIL)
        gains += np.where(found.scores[candidates] >= self._settings.strong, _STRONG_BONUS, 0)
        doubt = np.where(tracks["id"] == _UNCONFIRMED, _UNCONFIRMED_COST, 0) + np.log1p(tracks["misses"])
        return best_pairs(candidates, gains - doubt[:, None], len(centres))

    def _age(self) -> None:
        """As if no track had been detected."""
        self._tracks["misses"] += 1
        self._tracks["strength"] *= 1 - _STRENGTH_RATE

    def _note(self, rows: Indices, found: Detections, seconds: float) -> None:
        """Take in each paired track's detection."""
        tracks = self._tracks
        strong = found.scores >= self._settings.strong
        credit = tracks["credit"][rows] + seconds * np.where(strong, _EARNING, -1)
        tracks["credit"][rows] = np.minimum(credit, self._settings.weak_patience)
        tracks["misses"][rows] = 0
        tracks["unseen"][rows] = 0
        counts_as_a_hit = strong | (tracks["id"][rows] != _UNCONFIRMED)
        tracks["hits"][rows[counts_as_a_hit]] += 1
        tracks["strength"][rows] += _STRENGTH_RATE * np.where(strong, 1, _WEAK_STRENGTH)
        self._votes.cast(tracks["ballot"][rows], found)
        rates = np.maximum(1 / tracks["hits"][rows], _SIZE_RATE)[:, None]
        tracks["size"][rows] += rates * (found.boxes[:, 2:] - tracks["size"][rows])

    def _start(self, found: Detections) -> None:
        new = np.zeros(len(found.boxes), _TRACK)
        new["ballot"] = [{} for _ in range(len(new))]
        self._votes.cast(new["ballot"], found)
        new["size"] = found.boxes[:, 2:]
        new["hits"] = 1
        new["credit"] = _FIRST_CREDIT
        new["strength"] = _FIRST_STRENGTH
        self._tracks = np.concatenate([self._tracks, new])
        sides = _side(found.boxes[:, 2:])
        self._particles.spawn(found.centres @ (1, 1j), sides, self._errors(sides))

    def _catch_up(self, rows: Indices, centres: Complexes) -> None:
        """Hardly a particle of a new track gets as far as a fast target's second detection, so they are drawn anew."""
        tracks = self._tracks[rows]
        steps = centres - self._particles.places[rows].mean(axis=1)
        fast = (tracks["hits"] == 1) & (abs(steps) > _FAST_STEP * _side(tracks["size"]))
        self._launch(rows[fast], centres[fast], steps[fast], tracks["unseen"][fast])

    def _start_fast_ones(self, frame_size: Pair, recognised: bool) -> None:
        """Join three tracks of one detection each, from the last three runs of the detector, that lie in a line."""
        tracks = self._tracks
        single = (tracks["id"] == _UNCONFIRMED) & (tracks["hits"] == 1)
        rows = [np.flatnonzero(single & (tracks["misses"] == misses)) for misses in (2, 1, 0)]
        counts = [len(each) for each in rows]
        if min(counts) == 0 or (not recognised and max(counts) > _MOST_LOOSE_SPOTS):
            return
        first, second, third = (
            Sightings(self._particles.places[each].mean(axis=1), _side(tracks["size"][each]), tracks["unseen"][each[0]])
            for each in rows
        )
        lines = straight_lines(first, second, third, self._errors(third.sides), frame_size)
        joined = rows[2][lines.third]
        tracks["hits"][joined] = 3
        tracks["credit"][np.concatenate([rows[0][lines.first], rows[1][lines.second]])] = -1  # That ends them.
        centres = third.places[lines.third]
        steps = centres - first.places[lines.first]
        self._launch(joined, centres, steps, np.full(len(joined), first.seconds_ago))

    def _launch(self, rows: Indices, centres: Complexes, steps: Complexes, seconds: Floats) -> None:
        self._tracks["pace"][rows] = abs(steps) / seconds * _PACE_SECONDS
        self._particles.launch(rows, centres, steps, seconds, self._errors(_side(self._tracks["size"][rows])))

    def _confirm(self) -> None:
        """Give an id to each track that has had enough detections."""
        tracks = self._tracks
        confirmed = np.flatnonzero((tracks["id"] == _UNCONFIRMED) & (tracks["hits"] >= self._settings.confirmations))
        tracks["id"][confirmed] = self._last_id + 1 + np.arange(len(confirmed))
        self._last_id += len(confirmed)

    def _report(self, frame_size: Pair) -> list[Target]:
        """The targets of this frame. Tracks that have ended are then dropped."""
        tracks = self._tracks
        places = self._particles.places.mean(axis=1)  # Equation 6.
        centres = np.column_stack([places.real, places.imag])
        alive = self._alive()
        shown = alive & self._worth_showing(centres, frame_size)
        boxes = np.hstack([centres - tracks["size"] / 2, tracks["size"]])
        confidences = np.where(shown, tracks["strength"] * (1 + np.minimum(self._particles.mass, 1)) / 2, 0)

        rows = np.flatnonzero(shown | tracks["shown"])
        rows = rows[np.argsort(tracks["id"][rows])]
        columns = tracks["id"], tracks["ballot"], boxes, confidences, shown, tracks["unseen"]
        cells = zip(*(column[rows].tolist() for column in columns), strict=True)
        targets = []
        for key, ballot, box, confidence, is_shown, unseen in cells:
            label, extras = self._votes.winner(ballot)
            targets.append(Target(key, label, Result(Box(*box), confidence, _state(is_shown, unseen), extras=extras)))
        tracks["shown"] = shown
        self._tracks = tracks[alive]
        self._particles.keep(alive)
        return targets

    def _alive(self) -> Flags:
        tracks = self._tracks
        awaited = np.where(
            tracks["id"] == _UNCONFIRMED,
            tracks["misses"] < _UNCONFIRMED_MISSES,
            tracks["unseen"] <= self._settings.patience,
        )
        return awaited & (tracks["credit"] >= 0)

    def _worth_showing(self, centres: Floats, frame_size: Pair) -> Flags:
        """Confirmed tracks that were detected or, if they are in the frame and well established, were so lately."""
        tracks = self._tracks
        inside = ((centres >= 0) & (centres <= frame_size)).all(axis=1)
        coasting = np.minimum(np.where(inside, self._settings.coast, 0), tracks["hits"] // _HITS_A_COASTED_FRAME)
        return (tracks["id"] != _UNCONFIRMED) & (tracks["misses"] <= coasting)

    def _errors(self, sides: Floats) -> Floats:
        """The deviation of a detection's place, in pixels."""
        return np.maximum(self._settings.jitter * sides, _LEAST_ERROR)


def _side(sizes: Floats) -> Floats:
    """The root of each area, and at least a pixel."""
    return np.maximum(np.sqrt(sizes[:, 0] * sizes[:, 1]), 1)


def _state(shown: bool, unseen_seconds: float) -> State:
    if not shown:
        return State.LOST
    return State.UNCERTAIN if unseen_seconds else State.TRACKING
