"""The scores of a run's folder."""

from dataclasses import dataclass, field
from pathlib import Path

from aerotrack.core.errors import InputError
from aerotrack.datasets.model import Dataset
from aerotrack.evaluation.experiments import Variant
from aerotrack.evaluation.manifest import Benchmark, read_manifest
from aerotrack.evaluation.result_files import start_folders
from aerotrack.evaluation.results_folder import check_one_configuration
from aerotrack.evaluation.scoring import Score, checked_protocol, folder_names, score_folders
from aerotrack.io.outputs import file_name


@dataclass
class DatasetScores:
    """Every tracker on one data set."""

    dataset: Dataset
    scores: list[Score] = field(default_factory=list)
    variants: dict[str, Variant] = field(default_factory=dict)
    """By label, for the trackers that the run ran itself."""
    unscored: list[str] = field(default_factory=list)
    """Why each tracker with incomplete results is left out."""


def score_run(run: Path, protocol: str, others: list[Path]) -> list[DatasetScores]:
    """Score a run's trackers on each of its data sets.

    `others` are results folders from elsewhere. Each joins the data sets that it is complete for.
    """
    protocol = checked_protocol(protocol)
    benchmarks = read_manifest(run).benchmarks
    all_standings = [
        _score_benchmark(run / file_name(name), benchmark, protocol) for name, benchmark in benchmarks.items()
    ]
    taken_labels = {label for standings in all_standings for label in standings.variants}
    for label, folder in zip(folder_names(others, taken_labels), others, strict=True):
        _add_other(all_standings, label, start_folders(folder), protocol)
    return all_standings


def _score_benchmark(folder: Path, benchmark: Benchmark, protocol: str) -> DatasetScores:
    standings = DatasetScores(benchmark.open())
    for contender in benchmark.contenders.values():
        label = contender.variant.label
        standings.variants[label] = contender.variant
        folders = [folder / contender.folder(start) for start in contender.start_numbers]
        try:
            check_one_configuration(folders, benchmark.sequences, contender.digest)
            standings.scores.append(score_folders(label, standings.dataset, folders, protocol))
        except InputError as error:
            standings.unscored.append(f"{label} is not scored. {error}")
    return standings


def _add_other(all_standings: list[DatasetScores], label: str, folders: list[Path], protocol: str) -> None:
    """Add results from elsewhere to each data set that they are complete for. It is an error if there is none."""
    faults = []
    for standings in all_standings:
        try:
            standings.scores.append(score_folders(label, standings.dataset, folders, protocol))
        except InputError as error:
            faults.append(str(error))
    if len(faults) == len(all_standings):
        raise InputError("\n".join(faults))
