"""Checking what is entered in a benchmark run: its data sets and its trackers."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from aerotrack.core.errors import InputError
from aerotrack.datasets.model import Dataset
from aerotrack.datasets.opening import open_dataset
from aerotrack.evaluation.experiments import Variant, read_experiment
from aerotrack.evaluation.manifest import Benchmark, Contender
from aerotrack.io.outputs import PathLike, file_name
from aerotrack.pipeline.provenance import configuration_digest
from aerotrack.trackers.registry import create, resolved

MAX_STARTS = 100


def open_datasets(
    folders: list[PathLike], sequences: list[str] | None, annotations: PathLike | None
) -> dict[str, tuple[Dataset, Benchmark]]:
    """By the name of their folder in the run. Each of the `sequences` must be in one of them."""
    if not folders or (annotations and len(folders) > 1):
        raise InputError("Name at least one data set, and only one with --annotations.")
    opened = {}
    found = set()
    for folder in folders:
        wanted = _those_it_has(folder, sequences) if sequences and len(folders) > 1 else sequences
        if wanted == []:
            continue
        dataset = open_dataset(folder, wanted, annotations)
        if file_name(dataset.name) in opened:
            raise InputError(f"Two data sets are called {dataset.name}. Give each its own run.")
        names = [sequence.name for sequence in dataset.sequences]
        boxes = str(Path(annotations).resolve()) if annotations else None
        opened[file_name(dataset.name)] = dataset, Benchmark(str(Path(folder).resolve()), boxes, names)
        found |= {name.casefold() for name in names}
    missing = [name for name in sequences or [] if name.casefold() not in found]
    if missing or not opened:
        raise InputError(f"No data set has a sequence {', '.join(missing)}.")
    return opened


def contenders_for(trackers: Iterable[str | Variant], experiment: PathLike | None, starts: int) -> list[Contender]:
    """Each is made once here, so that a bad name or setting is refused before any work."""
    if not 0 <= starts <= MAX_STARTS:
        raise InputError(f"The number of jittered starts must be from 0 to {MAX_STARTS}, not {starts}.")
    named = [trackers] if isinstance(trackers, str) else trackers
    variants = [Variant(each, each) if isinstance(each, str) else each for each in named]
    if experiment:
        variants += read_experiment(Path(experiment))
    if not variants:
        raise InputError("Name a tracker with --tracker, or a file of them with --experiment.")
    contenders: dict[str, Contender] = {}
    for variant in map(_with_auto_resolved, variants):
        try:
            tracker = create(variant.tracker, **variant.settings)
        except InputError as error:
            raise InputError(f"{variant.label}: {error}") from None
        folder = file_name(variant.label).casefold()
        if folder in contenders:
            raise InputError(f"{contenders[folder].variant.label} and {variant.label} would share a results folder.")
        contenders[folder] = Contender(variant, configuration_digest(variant.tracker, tracker), starts)
    return list(contenders.values())


def _those_it_has(folder: PathLike, sequences: list[str]) -> list[str]:
    known = {sequence.name.casefold() for sequence in open_dataset(folder).sequences}
    return [name for name in sequences if name.casefold() in known]


def _with_auto_resolved(variant: Variant) -> Variant:
    """A run names the tracker that ran, and workers run that one."""
    chosen = resolved(variant.tracker)
    label = chosen if variant.label == variant.tracker else variant.label
    return msgspec.structs.replace(variant, tracker=chosen, label=label)
