"""The scores of a run's folder."""

from dataclasses import dataclass, field
from pathlib import Path

from aerotrack.core.errors import InputError
from aerotrack.datasets.model import Dataset
from aerotrack.evaluation.experiments import Variant
from aerotrack.evaluation.manifest import read_manifest
from aerotrack.evaluation.result_files import start_folders
from aerotrack.evaluation.results_folder import check_one_configuration
from aerotrack.evaluation.scoring import Score, checked_protocol, folder_names, score_folders
from aerotrack.io.outputs import file_name


@dataclass
class Standings:
    """Every tracker on one data set."""

    dataset: Dataset
    scores: list[Score] = field(default_factory=list)
    variants: dict[str, Variant] = field(default_factory=dict)
    """By label, for the trackers that the run ran itself."""
    unscored: list[str] = field(default_factory=list)
    """Why each tracker with incomplete results is left out."""


def score_run(run: Path, protocol: str, others: list[Path]) -> list[Standings]:
    """`others` are results folders from elsewhere. Each joins the data sets that it is complete for."""
    protocol, everything = checked_protocol(protocol), []
    for name, benchmark in read_manifest(run).benchmarks.items():
        standings = Standings(benchmark.open())
        for contender in benchmark.contenders.values():
            label = contender.variant.label
            folders = [run / file_name(name) / contender.folder(start) for start in contender.start_numbers]
            standings.variants[label] = contender.variant
            try:
                check_one_configuration(folders, benchmark.sequences, contender.digest)
                standings.scores.append(score_folders(label, standings.dataset, folders, protocol))
            except InputError as error:
                standings.unscored.append(f"{label} is not scored. {error}")
        everything.append(standings)
    taken = {label for standings in everything for label in standings.variants}
    for label, folder in zip(folder_names(others, taken), others, strict=True):
        _add_other(everything, label, start_folders(folder), protocol)
    return everything


def _add_other(everything: list[Standings], label: str, folders: list[Path], protocol: str) -> None:
    faults = []
    for standings in everything:
        try:
            standings.scores.append(score_folders(label, standings.dataset, folders, protocol))
        except InputError as error:
            faults.append(str(error))
    if len(faults) == len(everything):
        raise InputError("\n".join(faults))
