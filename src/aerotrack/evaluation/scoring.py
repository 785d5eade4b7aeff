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
from aerotrack.evaluation.long_term import Judged, LongTerm, judge, long_term
from aerotrack.evaluation.manifest import file_name
from aerotrack.evaluation.protocols import PROTOCOLS, Curves, mean_curves
from aerotrack.evaluation.results_folder import Track, read_tracks, start_folders
from aerotrack.io.outputs import PathLike
from aerotrack.io.receipts import check_one_configuration

_RESAMPLES = 10_000


class Speed(NamedTuple):
    fps: float
    latency_ms: dict[str, float] | None


@dataclass(frozen=True, repr=False)
class Score:
    """One tracker on one data set. Sequences weigh equally, and each is the mean over the starts."""

    tracker: str
    dataset: Dataset
    protocol: str
    starts: list[list[Track]]
    by_sequence: dict[str, Curves]

    @cached_property
    def curves(self) -> Curves:
        return mean_curves(self.by_sequence.values())

    @property
    def precision(self) -> float:
        return self.curves.precision

    @property
    def auc(self) -> float:
        return self.curves.auc

    @cached_property
    def by_attribute(self) -> dict[str, Curves]:
        curves = list(self.by_sequence.values())
        return {name: mean_curves(curves[i] for i in indices) for name, indices in self.dataset.attributes.items()}

    @cached_property
    def judged(self) -> list[Judged]:
        """Empty unless every track has a confidence."""
        pairs = [pair for tracks in self.starts for pair in zip(tracks, self.dataset.sequences, strict=True)]
        runs = [judge(t.boxes, s.truth, t.confidence) for t, s in pairs if t.confidence is not None]
        return [run for run in runs if len(run.overlap)] if len(runs) == len(pairs) else []

    @cached_property
    def long_term(self) -> LongTerm | None:
        return long_term(self.judged) if self.judged else None

    @cached_property
    def speed(self) -> Speed | None:
        """Frames over total time, `init` aside."""
        tracks = [track for tracks in self.starts for track in tracks]
        timed = [track.seconds[1:] for track in tracks if track.seconds is not None]
        if len(timed) == len(tracks) and (seconds := np.concatenate(timed)).sum() > 0:
            latency = {f"p{rank}": float(np.percentile(seconds, rank) * 1e3) for rank in (50, 90, 99)}
            return Speed(float(1 / seconds.mean()), latency)
        totals = [len(track.boxes) / track.fps for track in tracks if track.fps]
        frames = sum(len(track.boxes) for track in tracks)
        return Speed(frames / sum(totals), None) if len(totals) == len(tracks) else None

    @cached_property
    def auc_interval(self) -> Pair | None:
        return _bootstrap(self._aucs)

    def lead_over(self, other: "Score") -> Pair | None:
        """The 95% interval of the difference in AUC, from a paired bootstrap over sequences."""
        if list(self.by_sequence) != list(other.by_sequence):
            raise InputError("Only scores on the same sequences can be compared.")
        return _bootstrap(self._aucs - other._aucs)

    def as_dict(self, reference: "Score | None" = None) -> dict[str, Any]:
        lead = reference and {
            "over": reference.tracker,
            "auc": self.auc - reference.auc,
            "interval": self.lead_over(reference),
        }
        return {
            "tracker": self.tracker,
            "dataset": self.dataset.name,
            "protocol": self.protocol,
            "starts": len(self.starts),
            **self.curves.measures(),
            "auc_interval": self.auc_interval,
            "lead": lead,
            "fps": self.speed and self.speed.fps,
            "latency_ms": self.speed and self.speed.latency_ms,
            "long_term": self.long_term and self.long_term._asdict(),
            "by_attribute": {name: curves.measures() for name, curves in self.by_attribute.items()},
            "by_sequence": {name: curves.measures() for name, curves in self.by_sequence.items()},
        }

    def __repr__(self) -> str:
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
    """Score each folder of results against a data set, which needs no images."""
    opened = open_dataset(dataset, sequences, annotations)
    folders = [found for folder in results for found in _results_in(Path(folder), opened)]
    return [
        score_folders(name, opened, start_folders(folder), protocol)
        for name, folder in zip(folder_names(folders), folders, strict=True)
    ]


def _results_in(folder: Path, dataset: Dataset) -> list[Path]:
    """A run stands for its trackers on this data set."""
    in_a_run = subfolders(folder / file_name(dataset.name)) if (folder / "run.json").exists() else []
    return in_a_run or [folder]


def folder_names(folders: list[Path], taken: Iterable[str] = ()) -> list[str]:
    """Each folder's own name or, where that is not unique, its path."""
    names = [*(folder.resolve().name for folder in folders), *taken]
    return [name if names.count(name) == 1 else str(folder) for name, folder in zip(names, folders, strict=False)]


def score_folders(tracker: str, dataset: Dataset, folders: list[Path], protocol: str) -> Score:
    """`folders` holds one for each start."""
    rules = PROTOCOLS[checked_protocol(protocol)]
    truths = [sequence.truth for sequence in dataset.sequences]
    check_one_configuration(folders, [sequence.name for sequence in dataset.sequences])
    starts = [read_tracks(folder, dataset) for folder in folders]
    by_sequence = {
        sequence.name: mean_curves(rules.curves(track.boxes, truth) for track in tracks)
        for sequence, truth, *tracks in zip(dataset.sequences, truths, *starts, strict=True)
    }
    return Score(tracker, dataset, checked_protocol(protocol), starts, by_sequence)


def checked_protocol(name: str) -> str:
    if name.lower() not in PROTOCOLS:
        raise InputError(f"There is no protocol {name!r}. Choose from: {', '.join(PROTOCOLS)}.")
    return name.lower()


def leader(scores: list[Score]) -> Score:
    return max(scores, key=lambda score: score.auc)


def _bootstrap(values: Floats) -> Pair | None:
    if len(values) < 2:
        return None
    random = np.random.default_rng(0)
    means = [
        values[random.integers(len(values), size=(100, len(values)))].mean(axis=1) for _ in range(_RESAMPLES // 100)
    ]
    low, high = np.percentile(means, [2.5, 97.5])
    return float(low), float(high)
