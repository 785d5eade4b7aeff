"""Running trackers on data sets, into a folder that a later call resumes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from aerotrack.core.errors import InputError
from aerotrack.datasets.model import Dataset
from aerotrack.evaluation.entries import contenders_for, open_datasets
from aerotrack.evaluation.experiments import Variant
from aerotrack.evaluation.footage import open_footage
from aerotrack.evaluation.job import Attempt, Finished, Job, run_job
from aerotrack.evaluation.manifest import Benchmark, Contender, manifest_to_extend, write_manifest
from aerotrack.evaluation.results_folder import ResultsFolder
from aerotrack.io.outputs import PathLike, file_name, locked_folder
from aerotrack.io.receipts import data_digest
from aerotrack.pipeline.execution import Crash, Executor, executor_for

Progress = Callable[[int, int], None]


class Failure(NamedTuple):
    """Why one tracker has no result on one sequence."""

    dataset: str
    sequence: str
    tracker: str
    cause: str

    def __str__(self) -> str:
        """Say it in a line."""
        return f"{self.tracker} on {self.dataset}/{self.sequence}: {self.cause}"


@dataclass
class Outcome:
    """What a call of `bench` did. A result is one tracker's, on one sequence, from one start.

    Attributes
    ----------
    computed : int
        The number of results that were made now.
    reused : int
        The number that were kept from an earlier call.
    failures : list of Failure
        Each has a `dataset`, a `sequence`, a `tracker` and a `cause`.
    """

    computed: int = 0
    reused: int = 0
    failures: list[Failure] = field(default_factory=list)


def bench(
    *datasets: PathLike,
    output: PathLike,
    trackers: Iterable[str | Variant] = (),
    experiment: PathLike | None = None,
    sequences: Iterable[str] | None = None,
    annotations: PathLike | None = None,
    starts: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = lambda done, total: None,
) -> Outcome:
    """Run each tracker on each sequence.

    Results in `output` are reused while their settings, code, weights and data are unchanged, and replaced otherwise.
    A tracker or a sequence that fails is listed in the outcome, and stops no other.

    Parameters
    ----------
    *datasets : path
        Data sets as they were downloaded, or folders of your own clips.
    output : path
        The run's folder.
    trackers : iterable of str
        Names from ``aerotrack list``, or ``module:Class`` for your own.
    experiment : path, optional
        A TOML file of further variants and grids.
    sequences : iterable of str, optional
        Only these.
    annotations : path, optional
        A folder of boxes to use in place of the data set's own.
    starts : int
        The number of jittered first boxes, up to 100. With 0, trackers start from the annotated one.
    jobs : int, optional
        The number of processes. Without it, one for each core.
    scheduler : str, optional
        The address of a Dask cluster to run on, in place of `jobs`.
    progress : callable
        Called with the number of frames that are done, and the number in all.

    Returns
    -------
    Outcome
        The counts of results that were `computed` and `reused`, and the `failures`.

    Raises
    ------
    AerotrackError
        If a data set, a tracker or the folder is not usable.

    Examples
    --------
    >>> outcome = aerotrack.bench("UAV123/", trackers=["dartcf"], output="mine")
    """
    run = Path(output)
    executor = executor_for(jobs, scheduler)
    opened = open_datasets(list(datasets), None if sequences is None else list(sequences), annotations)
    contenders = contenders_for(trackers, experiment, starts)
    manifest_to_extend(run)  # Refuses a stranger's folder before anything is put in it.
    outcome = Outcome()
    with locked_folder(run):
        _register(run, {name: benchmark for name, (_, benchmark) in opened.items()}, contenders)
        work = [job for name, (dataset, _) in opened.items() for job in _jobs(run, name, dataset, contenders, outcome)]
        work.sort(key=_cost, reverse=True)  # So that no core is left with a long one at the end.
        _execute(run, work, executor, outcome, progress)
    return outcome


def _register(run: Path, benchmarks: dict[str, Benchmark], contenders: list[Contender]) -> None:
    """Enter them in the manifest. Trackers of earlier calls stay in the run."""
    manifest = manifest_to_extend(run)
    for name, benchmark in benchmarks.items():
        earlier = manifest.benchmarks.get(name, benchmark).contenders
        benchmark.contenders = earlier | {file_name(each.variant.label): each for each in contenders}
        manifest.benchmarks[name] = benchmark
    write_manifest(run, manifest)


def _jobs(run: Path, name: str, dataset: Dataset, contenders: list[Contender], outcome: Outcome) -> Iterator[Job]:
    """Yield a job for each sequence that lacks a current result."""
    attempts = [Attempt(contender, start) for contender in contenders for start in contender.start_numbers]
    for sequence in dataset.sequences:
        try:
            first_box = (sequence.truth[0] - [dataset.origin, dataset.origin, 0, 0]).tolist()
            data = data_digest(first_box, len(sequence.truth), open_footage(sequence).files)
        except InputError as error:
            outcome.failures.append(Failure(name, sequence.name, "every tracker", str(error)))
            continue
        needed = [
            attempt
            for attempt in attempts
            if not _folder(run, name, attempt).is_current(sequence.name, attempt.contender.digest, data)
        ]
        outcome.reused += len(attempts) - len(needed)
        if needed:
            yield Job(name, sequence, dataset.origin, data, needed)


def _execute(run: Path, work: list[Job], executor: Executor, outcome: Outcome, progress: Progress) -> None:
    total = sum(map(_cost, work))
    done = 0
    while work:
        progress(done, total)
        suspects = []
        for job, answer in executor(run_job, work):
            if isinstance(answer, Crash) and len(job.attempts) > 1:  # Find the culprit by running each alone.
                suspects += [replace(job, attempts=[attempt]) for attempt in job.attempts]
                continue
            answers = [str(answer)] if isinstance(answer, Crash) else answer
            for attempt, its_answer in zip(job.attempts, answers, strict=True):
                _keep(run, job, attempt, its_answer, outcome)
            done += _cost(job)
            progress(done, total)
        work = suspects


def _keep(run: Path, job: Job, attempt: Attempt, answer: Finished | str, outcome: Outcome) -> None:
    contender = attempt.contender
    if isinstance(answer, str):
        outcome.failures.append(Failure(job.benchmark, job.sequence.name, contender.variant.label, answer))
        return
    folder = _folder(run, job.benchmark, attempt)
    folder.store(job.sequence.name, answer.tracks, contender.digest, job.data_digest, answer.dependencies)
    outcome.computed += 1


def _folder(run: Path, benchmark: str, attempt: Attempt) -> ResultsFolder:
    return ResultsFolder(run / benchmark / attempt.contender.folder(attempt.start), for_got10k=benchmark == "GOT-10k")


def _cost(job: Job) -> int:
    return len(job.sequence.truth) * len(job.attempts)
