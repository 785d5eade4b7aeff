"""Scores of results folders, and whether their differences are real."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from aerotrack.core.arrays import Floats, Pair
from aerotrack.core.errors import InputError
from aerotrack.datasets.model import Dataset, subfolders
from aerotrack.datasets.opening import open_dataset
from aerotrack.evaluation.long_term import FrameOutcomes, LongTermMeasures, judge, long_term
from aerotrack.evaluation.manifest import read_manifest
from aerotrack.evaluation.protocols import PROTOCOLS, Curves, mean_curves
from aerotrack.evaluation.result_files import SequenceResult, read_results, start_folders
from aerotrack.evaluation.results_folder import check_one_configuration
from aerotrack.io.outputs import PathLike, file_name

# The share of a mean's distribution that lies under the top of its 95% interval.
_UPPER_QUANTILE = 0.975
_LATENCY_PERCENTILES = 50, 90, 99


class Speed(NamedTuple):
    """Frames a second and, where each frame was timed, percentiles of milliseconds by names such as ``"p99"``."""

    fps: float
    latency_ms: dict[str, float] | None


@dataclass(frozen=True, repr=False)
class Score:
    """One tracker on one data set. Sequences weigh equally, and each is the mean over the starts.

    Attributes
    ----------
    tracker : str
        The name of its results folder.
    dataset : Dataset
        With the sequences that were scored.
    protocol : str
        Whose rules were followed.
    starts : list of list of SequenceResult
        For each start, the result on each sequence.
    by_sequence : dict of str to Curves
        Each sequence's precision and success curves.
    """

    tracker: str
    dataset: Dataset
    protocol: str
    starts: list[list[SequenceResult]]
    by_sequence: dict[str, Curves]

    @cached_property
    def curves(self) -> Curves:
        """The mean over the sequences."""
        return mean_curves(self.by_sequence.values())

    @property
    def precision(self) -> float:
        """The share of frames with the centre within 20 px."""
        return self.curves.precision

    @property
    def auc(self) -> float:
        """The area under the success curve, from 0 to 1."""
        return self.curves.auc

    @cached_property
    def by_attribute(self) -> dict[str, Curves]:
        """The mean over the sequences that have each attribute."""
        curves = list(self.by_sequence.values())
        attributes = self.dataset.attributes
        return {name: mean_curves(curves[index] for index in indices) for name, indices in attributes.items()}

    @cached_property
    def judged(self) -> list[FrameOutcomes]:
        """Each run's confidences beside its overlaps. Empty unless every run has confidences."""
        pairs = [pair for results in self.starts for pair in zip(results, self.dataset.sequences, strict=True)]
        if not all("confidence" in result.tracks for result, _ in pairs):
            return []
        runs = [judge(result.tracks, sequence.truth) for result, sequence in pairs]
        return [run for run in runs if len(run.overlap)]

    @cached_property
    def long_term(self) -> LongTermMeasures | None:
        """VOT's long-term measures, if there are confidences."""
        return long_term(self.judged) if self.judged else None

    @cached_property
    def speed(self) -> Speed | None:
        """Frames over total time, `init` aside. None unless every run was timed."""
        results = [result for results in self.starts for result in results]
        if all("latency" in result.tracks for result in results):
            seconds = np.concatenate([result.tracks["latency"][1:] for result in results])
            if seconds.sum() > 0:
                latency = {f"p{rank}": float(np.percentile(seconds, rank) * 1e3) for rank in _LATENCY_PERCENTILES}
                return Speed(float(1 / seconds.mean()), latency)
        durations = [len(result.tracks) / result.fps for result in results if result.fps]
        if len(durations) < len(results):
            return None
        return Speed(sum(len(result.tracks) for result in results) / sum(durations), None)

    @cached_property
    def auc_interval(self) -> Pair | None:
        """The 95% interval of the AUC, over sequences. None for a single sequence."""
        return interval_of_the_mean(self._aucs, lowest=0, highest=1)

    def lead_over(self, other: "Score") -> Pair | None:
        """Return the 95% interval of this AUC less the other's, paired by sequence. None for a single sequence.

        Parameters
        ----------
        other : Score
            On the same sequences.
        """
        if list(self.by_sequence) != list(other.by_sequence):
            raise InputError("Only scores on the same sequences can be compared.")
        return interval_of_the_mean(self._aucs - other._aucs, lowest=-1, highest=1)

    def as_dict(self, reference: "Score | None" = None) -> dict[str, Any]:
        """Return every measure, as ``score --json`` prints it.

        Parameters
        ----------
        reference : Score, optional
            The one that the lead is measured over.
        """
        lead = None
        if reference:
            lead = {"over": reference.tracker, "auc": self.auc - reference.auc, "interval": self.lead_over(reference)}
        return {
            "tracker": self.tracker,
            "dataset": self.dataset.name,
            "protocol": self.protocol,
            "starts": len(self.starts),
            **self.curves.measures(),
            "auc_interval": self.auc_interval,
            "lead": lead,
            "fps": self.speed.fps if self.speed else None,
            "latency_ms": self.speed.latency_ms if self.speed else None,
            "long_term": self.long_term._asdict() if self.long_term else None,
            "by_attribute": {name: curves.measures() for name, curves in self.by_attribute.items()},
            "by_sequence": {name: curves.measures() for name, curves in self.by_sequence.items()},
        }

    def __repr__(self) -> str:
        """Show its two main measures."""
        figures = f"precision {self.precision:.3f}, AUC {self.auc:.3f}"
        return f"<{self.tracker} on {self.dataset.name} ({self.protocol}): {figures}>"

    @property
    def _aucs(self) -> Floats:
        return np.array([curves.auc for curves in self.by_sequence.values()])


def score(
    dataset: PathLike,
    *results: PathLike,
    protocol: str = "official",
    sequences: Iterable[str] | None = None,
    annotations: PathLike | None = None,
) -> list[Score]:
    """Score folders of results against a data set's ground truth.

    Parameters
    ----------
    dataset : path
        As it was downloaded, or a folder of your own clips. Its images are not needed.
    *results : path
        Each a folder of text or MATLAB results, or a whole run of `bench`.
    protocol : {"official", "got10k", "pysot"}
        Whose rules to follow for absent frames, the first frame and empty boxes.
    sequences : iterable of str, optional
        Only these.
    annotations : path, optional
        A folder of boxes to use in place of the data set's own.

    Returns
    -------
    list of Score
        One for each folder, and for each tracker of a run.

    Raises
    ------
    AerotrackError
        If a result is missing or has the wrong length. Nothing is padded.

    Examples
    --------
    >>> (score,) = aerotrack.score("UAV123/", "mine/UAV123/dartcf")
    >>> print(score.auc, score.precision)
    """
    opened = open_dataset(dataset, sequences, annotations)
    folders = [found for folder in results for found in _results_in(Path(folder), opened, Path(dataset))]
    return [
        score_folders(name, opened, start_folders(folder), protocol)
        for name, folder in zip(folder_names(folders), folders, strict=True)
    ]


def score_folders(tracker: str, dataset: Dataset, folders: list[Path], protocol: str) -> Score:
    """Score one tracker, from a folder for each of its starts."""
    protocol = checked_protocol(protocol)
    truths = [sequence.truth for sequence in dataset.sequences]
    check_one_configuration(folders, [sequence.name for sequence in dataset.sequences])
    starts = [read_results(folder, dataset) for folder in folders]
    by_sequence = {
        sequence.name: mean_curves(PROTOCOLS[protocol].curves(result.boxes, truth) for result in results)
        for sequence, truth, *results in zip(dataset.sequences, truths, *starts, strict=True)
    }
    return Score(tracker, dataset, protocol, starts, by_sequence)


def folder_names(folders: list[Path], taken: Iterable[str] = ()) -> list[str]:
    """Return each folder's own name or, where that is not unique, its path."""
    names = [*(folder.resolve().name for folder in folders), *taken]
    return [name if names.count(name) == 1 else str(folder) for name, folder in zip(names, folders, strict=False)]


def checked_protocol(name: str) -> str:
    """Return the name in lower case, if it is a protocol's."""
    if name.lower() not in PROTOCOLS:
        raise InputError(f"There is no protocol {name!r}. Choose from: {', '.join(PROTOCOLS)}.")
    return name.lower()


def leader(scores: list[Score]) -> Score:
    """Return the one with the highest AUC."""
    return max(scores, key=lambda score: score.auc)


def interval_of_the_mean(values: Floats, lowest: float, highest: float) -> Pair | None:
    """Return Student's 95% interval, within the possible range. A bootstrap's is far too narrow for few values."""
    if len(values) < 2:
        return None
    from scipy.special import stdtrit

    standard_error = values.std(ddof=1) / np.sqrt(len(values))
    reach = stdtrit(len(values) - 1, _UPPER_QUANTILE) * standard_error
    return float(max(values.mean() - reach, lowest)), float(min(values.mean() + reach, highest))


def _results_in(folder: Path, dataset: Dataset, location: Path) -> list[Path]:
    """Return the folder itself or, for a run, those of its trackers on this data set, by its name or its location."""
    if not (folder / "run.json").exists():
        return [folder]
    benchmarks = read_manifest(folder).benchmarks
    same_place = [name for name, benchmark in benchmarks.items() if Path(benchmark.path) == location.resolve()]
    for name in dataset.name, *same_place:
        if trackers := subfolders(folder / file_name(name)):
            return trackers
    return [folder]
