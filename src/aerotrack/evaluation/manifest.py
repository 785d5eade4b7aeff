"""run.json: which trackers a run's folder holds, on which data."""

from pathlib import Path

import msgspec

from aerotrack.core.errors import InputError, OutputError
from aerotrack.datasets.model import Dataset
from aerotrack.datasets.opening import open_dataset
from aerotrack.evaluation.experiments import Variant
from aerotrack.io.outputs import file_name, write_atomically

FORMAT = 1


class Contender(msgspec.Struct):
    """One tracker of a run."""

    variant: Variant
    digest: str
    """Of its settings, code and weights."""
    starts: int
    """Jittered starts, or 0 for the annotated box."""

    @property
    def start_numbers(self) -> list[int]:
        """From 1 for jittered starts. The annotated box is start 0."""
        return list(range(1, self.starts + 1)) if self.starts else [0]

    def folder(self, start: int) -> Path:
        """Of its results from one start, within a data set's."""
        name = file_name(self.variant.label)
        return Path(f"{name}-jittered", f"start-{start}") if start else Path(name)


class Benchmark(msgspec.Struct):
    """One data set of a run."""

    path: str
    annotations: str | None
    sequences: list[str]
    contenders: dict[str, Contender] = {}

    def open(self) -> Dataset:
        return open_dataset(self.path, self.sequences, self.annotations)


class Manifest(msgspec.Struct):
    """All that run.json holds."""

    format: int = FORMAT
    benchmarks: dict[str, Benchmark] = {}
    """By the name of their folder in the run."""


def read_manifest(run: Path) -> Manifest:
    path = run / "run.json"
    if not path.is_file():
        raise InputError(f"{run} is not a benchmark run: it has no run.json.")
    try:
        stored = msgspec.json.decode(path.read_bytes(), type=dict)
        if stored.get("format") != FORMAT:
            raise InputError(f"{path} has format {stored.get('format')}. Upgrade aerotrack to read it.")
        return msgspec.convert(stored, Manifest)
    except msgspec.DecodeError as error:
        raise InputError(f"{path} is damaged: {error}.") from error


def manifest_to_extend(run: Path) -> Manifest:
    """An earlier run's, or an empty one. A folder that holds anything else is refused."""
    if (run / "run.json").exists():
        return read_manifest(run)
    if run.exists() and (run.is_file() or any(not path.name.startswith(".") for path in run.iterdir())):
        raise OutputError(f"{run} exists and is not a benchmark run. Choose a new or empty folder.")
    return Manifest()


def write_manifest(run: Path, manifest: Manifest) -> None:
    write_atomically(run / "run.json", msgspec.json.format(msgspec.json.encode(manifest)).decode() + "\n")
