"""Running trackers on data sets, into a folder that a later call resumes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import msgspec

from aerotrack.core.errors import InputError
from aerotrack.datasets.model import Dataset
from aerotrack.datasets.opening import open_dataset
from aerotrack.evaluation.experiments import Variant, read_experiment
from aerotrack.evaluation.footage import open_footage
from aerotrack.evaluation.job import Attempt, Job, configuration_digest, run_job
from aerotrack.evaluation.manifest import Benchmark, Contender, file_name, manifest_to_extend, write_manifest
from aerotrack.evaluation.results_folder import Track
from aerotrack.io import receipts
from aerotrack.io.outputs import PathLike, locked_folder
from aerotrack.pipeline.execution import Crash, Executor, executor_for
from aerotrack.trackers.registry import create, resolved

MAX_STARTS = 100

Progress = Callable[[int, int], None]


class Failure(NamedTuple):
    dataset: str
    sequence: str
    tracker: str
    cause: str

    def __str__(self) -> str:
        return f"{self.tracker} on {self.dataset}/{self.sequence}: {self.cause}"


@dataclass
class Outcome:
    """Counts of results, each of one tracker on one sequence from one start."""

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
    """Run each tracker on each sequence, from the annotated box or from `starts` jittered ones.

    Results in `output` are reused while their settings, code and data are unchanged, and replaced otherwise.
    A tracker or sequence that fails is listed in the outcome and stops no other.
    """
    run, outcome = Path(output), Outcome()
    executor = executor_for(jobs, scheduler)
    opened = _open_datasets(datasets, None if sequences is None else list(sequences), annotations)
    contenders = _contenders(trackers, experiment, starts)
    manifest_to_extend(run)  # Refuses a stranger's folder before anything is put in it.
    with locked_folder(run):
        _register(run, opened, contenders)
        work = [job for name, (dataset, _) in opened.items() for job in _plan(run, name, dataset, contenders, outcome)]
        _execute(run, sorted(work, key=_cost, reverse=True), executor, outcome, progress)
    return outcome


def _open_datasets(
    folders: Iterable[PathLike], sequences: list[str] | None, annotations: PathLike | None
) -> dict[str, tuple[Dataset, Benchmark]]:
    folders, opened = list(folders), {}
    if not folders or (annotations and len(folders) > 1):
        raise InputError("Name at least one data set, and only one with --annotations.")
    unseen = {name.casefold(): name for name in sequences or []}
    for folder in folders:
        own = sequences
        if sequences and len(folders) > 1:
            known = {sequence.name.casefold() for sequence in open_dataset(folder).sequences}
            own = [name for name in sequences if name.casefold() in known]
        if own == []:
            continue
        dataset = open_dataset(folder, own, annotations)
        names = [sequence.name for sequence in dataset.sequences]
        if file_name(dataset.name) in opened:
            raise InputError(f"Two data sets are called {dataset.name}. Give each its own run.")
        boxes = str(Path(annotations).resolve()) if annotations else None
        opened[file_name(dataset.name)] = dataset, Benchmark(str(Path(folder).resolve()), boxes, names)
        unseen = {key: name for key, name in unseen.items() if key not in map(str.casefold, names)}
    if unseen or not opened:
        raise InputError(f"No data set has a sequence {', '.join(unseen.values())}.")
    return opened


def _contenders(trackers: Iterable[str | Variant], experiment: PathLike | None, starts: int) -> list[Contender]:
    if not 0 <= starts <= MAX_STARTS:
        raise InputError(f"The number of jittered starts must be from 0 to {MAX_STARTS}, not {starts}.")
    trackers = [trackers] if isinstance(trackers, str) else trackers
    variants = [Variant(name, name) if isinstance(name, str) else name for name in trackers]
    variants += read_experiment(Path(experiment)) if experiment else []
    if not variants:
        raise InputError("Name a tracker with --tracker, or a file of them with --experiment.")
    contenders: dict[str, Contender] = {}
    for variant in map(_with_auto_resolved, variants):
        try:
            tracker = create(variant.tracker, **variant.settings)
        except InputError as error:
            raise InputError(f"{variant.label}: {error}") from None
        key = file_name(variant.label).casefold()
        if key in contenders:
            raise InputError(f"{contenders[key].variant.label} and {variant.label} would share a results folder.")
        contenders[key] = Contender(variant, configuration_digest(variant, tracker), starts)
    return list(contenders.values())


def _with_auto_resolved(variant: Variant) -> Variant:
    """A run names the tracker that ran, and workers run that one."""
    chosen = resolved(variant.tracker)
    return msgspec.structs.replace(
        variant, tracker=chosen, label=chosen if variant.label == variant.tracker else variant.label
    )


def _register(run: Path, opened: dict[str, tuple[Dataset, Benchmark]], contenders: list[Contender]) -> None:
    """Trackers of earlier calls stay in the run."""
    manifest = manifest_to_extend(run)
    for name, (_, benchmark) in opened.items():
        earlier = manifest.benchmarks.get(name, benchmark).contenders
        benchmark.contenders = earlier | {file_name(each.variant.label): each for each in contenders}
        manifest.benchmarks[name] = benchmark
    write_manifest(run, manifest)


def _plan(run: Path, name: str, dataset: Dataset, contenders: list[Contender], outcome: Outcome) -> Iterable[Job]:
    attempts = [Attempt(contender, start) for contender in contenders for start in contender.start_numbers]
    for sequence in dataset.sequences:
        try:
            first_box = (sequence.truth[0] - [dataset.origin, dataset.origin, 0, 0]).tolist()
            data = receipts.data_digest(first_box, len(sequence.truth), open_footage(sequence).files)
        except InputError as error:
            outcome.failures.append(Failure(name, sequence.name, "every tracker", str(error)))
            continue
        needed = [
            attempt
            for attempt in attempts
            if not receipts.is_current(_folder(run, name, attempt), sequence.name, attempt.contender.digest, data)
        ]
        outcome.reused += len(attempts) - len(needed)
        if needed:
            yield Job(name, sequence, dataset.origin, data, needed)


def _execute(run: Path, work: list[Job], executor: Executor, outcome: Outcome, progress: Progress) -> None:
    total, done = sum(map(_cost, work)), 0
    while work:
        progress(done, total)
        suspects = []
        for job, answer in executor(run_job, work):
            if isinstance(answer, Crash) and len(job.attempts) > 1:  # Find the culprit by running each alone.
                suspects += [replace(job, attempts=[attempt]) for attempt in job.attempts]
                continue
            for attempt, track in zip(
                job.attempts, [str(answer)] if isinstance(answer, Crash) else answer, strict=True
            ):
                _keep(run, job, attempt, track, outcome)
            done += _cost(job)
            progress(done, total)
        work = suspects


def _keep(run: Path, job: Job, attempt: Attempt, track: Track | str, outcome: Outcome) -> None:
    contender, name = attempt.contender, job.sequence.name
    if isinstance(track, str):
        outcome.failures.append(Failure(job.benchmark, name, contender.variant.label, track))
    else:
        receipts.store(_folder(run, job.benchmark, attempt), name, track, contender.digest, job.data_digest)
        outcome.computed += 1


def _folder(run: Path, benchmark: str, attempt: Attempt) -> Path:
    return run / benchmark / attempt.contender.folder(attempt.start)


def _cost(job: Job) -> int:
    return len(job.sequence.truth) * len(job.attempts)
