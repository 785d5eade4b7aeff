"""One sequence, decoded once and shown to every tracker a frame at a time. This is what workers run."""

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from aerotrack.core.arrays import Image
from aerotrack.core.boxes import Box
from aerotrack.core.errors import AerotrackError, InputError
from aerotrack.core.results import State
from aerotrack.datasets.model import Sequence
from aerotrack.evaluation.experiments import Variant
from aerotrack.evaluation.footage import open_footage
from aerotrack.evaluation.manifest import Contender
from aerotrack.evaluation.results_folder import Track
from aerotrack.evaluation.starts import jittered
from aerotrack.io.receipts import code_digest, digest
from aerotrack.trackers.registry import create, tracker_class

if TYPE_CHECKING:
    from aerotrack.trackers.base import Tracker


class Attempt(NamedTuple):
    contender: Contender
    start: int


@dataclass(frozen=True)
class Job:
    benchmark: str
    sequence: Sequence
    origin: int
    data_digest: str
    attempts: list[Attempt]


def configuration_digest(variant: Variant, tracker: "Tracker") -> str:
    return digest([tracker.name, tracker.settings, code_digest(tracker_class(variant.tracker))])


def run_job(job: Job) -> list[Track | str]:
    """For each attempt, its track or why there is none."""
    count = len(job.sequence.truth)
    try:
        footage = open_footage(job.sequence)
        runs = [_Run(attempt, job) for attempt in job.attempts]
        frames, last_time = 0, 0.0
        for frame in footage:
            frames += 1
            for run in runs:
                run.see(frame.image, max(frame.time - last_time, 0))
            last_time = frame.time
        if 1 < count != frames:
            raise InputError(f"{job.sequence.footage.path} has {frames} frames for {count} boxes")
    except InputError as error:
        return [str(error)] * len(job.attempts)
    return [run.outcome() for run in runs]


class _Run:
    def __init__(self, attempt: Attempt, job: Job) -> None:
        self._contender, self._origin = attempt.contender, np.array([job.origin, job.origin, 0, 0])
        first = Box(*(job.sequence.truth[0] - self._origin).tolist())
        self._box = jittered(first, job.sequence.name, attempt.start)
        self._rows: list[tuple[float, ...]] = []
        self._failure = ""

    def see(self, image: Image, elapsed: float) -> None:
        if self._failure:
            return
        try:
            if not self._rows:
                self._tracker = self._create()
            image = image.copy() if self._tracker.foreign else image  # It might draw on the frame.
            started = time.perf_counter()
            result = self._tracker.update(image, elapsed) if self._rows else self._tracker.init(image, self._box)
            seconds = time.perf_counter() - started
            self._rows.append((*result.box, seconds, result.confidence, result.state == State.LOST))
        except (Exception, SystemExit) as error:  # One tracker's fault must stop no other.
            cause = str(error) if isinstance(error, AerotrackError) else f"{type(error).__name__}: {error}"
            self._failure = f"frame {len(self._rows)}: {cause}"

    def outcome(self) -> Track | str:
        rows = np.array(self._rows)
        return self._failure or Track(rows[:, :4] + self._origin, rows[:, 4], rows[:, 5:])

    def _create(self) -> "Tracker":
        variant = self._contender.variant
        tracker = create(variant.tracker, **variant.settings)
        if configuration_digest(variant, tracker) != self._contender.digest:
            raise InputError("the worker's code or libraries differ from those that started the run")
        return tracker
