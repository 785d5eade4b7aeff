"""One sequence, decoded once and shown to every tracker a frame at a time. This is what workers run."""

import time
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from aerotrack.core.boxes import Box
from aerotrack.core.errors import InputError, described
from aerotrack.core.frames import Frame
from aerotrack.core.results import Result
from aerotrack.core.steps import Target
from aerotrack.core.tracks import Tracks
from aerotrack.datasets.model import Sequence
from aerotrack.evaluation.footage import open_footage
from aerotrack.evaluation.manifest import Contender
from aerotrack.evaluation.starts import jittered
from aerotrack.imaging.picture import Picture
from aerotrack.pipeline.loop import run
from aerotrack.pipeline.provenance import configuration_digest, dependencies_of, watching
from aerotrack.trackers.base import Tracker
from aerotrack.trackers.registry import create


class Attempt(NamedTuple):
    """One tracker, from one start."""

    contender: Contender
    start: int


@dataclass(frozen=True)
class Job:
    """All the attempts on one sequence."""

    benchmark: str
    sequence: Sequence
    origin: int
    """The number of the data set's first pixel: 0 or 1."""
    data_digest: str
    attempts: list[Attempt]

    @property
    def box_offset(self) -> tuple[int, int, int, int]:
        """From a tracker's box to the data set's."""
        return self.origin, self.origin, 0, 0


class Finished(NamedTuple):
    """An attempt that reached the end."""

    tracks: Tracks
    """In the data set's coordinates."""
    dependencies: dict[str, str]


def run_job(job: Job) -> list[Finished | str]:
    """For each attempt, its track or why there is none."""
    box_count = len(job.sequence.truth)
    tracks = Tracks()
    frame_count = 0
    try:
        attempts = _SideBySide(job)
        for step in run(open_footage(job.sequence), attempts):
            tracks.add(step)
            frame_count += 1
        if 1 < box_count != frame_count:  # A single box means that the rest are withheld.
            raise InputError(f"{job.sequence.footage.path} has {frame_count} frames for {box_count} boxes")
    except InputError as error:
        return [str(error)] * len(job.attempts)
    return [attempts.failures.get(key) or _finished(job, key, tracks) for key in range(len(job.attempts))]


class _SideBySide:
    """A `MultiTracker` whose targets are the attempts. They share no work, so that each one's time is its own."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._trackers: dict[int, Tracker] = {}
        self.failures: dict[int, str] = {}

    def update(self, frame: Frame, picture: Picture) -> list[Target]:
        targets = []
        for key, attempt in enumerate(self._job.attempts):
            if key in self.failures:
                continue
            try:
                with watching(attempt.contender.variant.tracker):
                    targets.append(Target(key, "", self._timed_result(key, frame, picture.elapsed)))
            except (Exception, SystemExit) as error:  # One tracker's fault must stop no other.
                self.failures[key] = f"frame {frame.number}: {described(error)}"
        return targets

    def _timed_result(self, key: int, frame: Frame, elapsed: float) -> Result:
        contender, start = self._job.attempts[key]
        first_box = None
        if key not in self._trackers:
            self._trackers[key] = _created(contender)
            annotated = Box(*np.subtract(self._job.sequence.truth[0], self._job.box_offset).tolist())
            first_box = jittered(annotated, self._job.sequence.name, start)
        tracker = self._trackers[key]
        image = frame.image.copy() if tracker.foreign else frame.image  # It might draw on the frame.
        started = time.perf_counter()
        result = tracker.init(image, first_box) if first_box else tracker.update(image, elapsed)
        latency = time.perf_counter() - started
        return replace(result, diagnostics={}, mask=None, extras={"latency": latency})


def _created(contender: Contender) -> Tracker:
    variant = contender.variant
    tracker = create(variant.tracker, **variant.settings)
    if configuration_digest(variant.tracker, tracker) != contender.digest:
        raise InputError("the worker's code or libraries differ from those that started the run")
    return tracker


def _finished(job: Job, key: int, everything: Tracks) -> Finished:
    tracks = everything.select(everything["id"] == key)
    tracks["box"][:] += job.box_offset
    variant = job.attempts[key].contender.variant
    return Finished(tracks, dependencies_of(variant.tracker, variant.settings))
