"""Tracking many videos from a manifest, on all cores or on a cluster, in a folder that a later call resumes."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import msgspec
import numpy as np

from aerotrack.core.errors import AerotrackError, InputError, OutputError, described
from aerotrack.core.marks import Mark
from aerotrack.io.exports.recording import record
from aerotrack.io.exports.request import Request, export_for
from aerotrack.io.mark_files import mark_columns, marks_in
from aerotrack.io.outputs import PathLike, locked_folder
from aerotrack.io.receipts import Receipt, data_digest, digest
from aerotrack.io.sources.opening import open_recording
from aerotrack.io.tables.columns import Columns
from aerotrack.io.tables.table import Table
from aerotrack.pipeline.batch_folder import BatchFolder
from aerotrack.pipeline.execution import Crash, Executor, executor_for
from aerotrack.pipeline.plans import plan
from aerotrack.pipeline.provenance import configuration_digest, dependencies_of, watching
from aerotrack.pipeline.tracking import carry_out
from aerotrack.trackers.registry import DEFAULT, create, resolved


@dataclass
class Outcome:
    """What a batch did.

    Attributes
    ----------
    computed : list of Path
        The tracks that were made now.
    reused : list of Path
        Those that were kept from an earlier call.
    failures : dict of Path to str
        By source: why its track is missing or cut short.
    """

    computed: list[Path] = field(default_factory=list)
    reused: list[Path] = field(default_factory=list)
    failures: dict[Path, str] = field(default_factory=dict)


class Method(NamedTuple):
    """How every source of a batch is tracked."""

    tracker: str
    settings: dict[str, Any]
    both_ways: bool

    def digest(self) -> str:
        """Return the digest of all that it stands for. A bad name or setting is refused here."""
        tracker = create(self.tracker, **self.settings)
        return digest([configuration_digest(self.tracker, tracker), self.both_ways])


class _Job(NamedTuple):
    source: Path
    track: Path
    marks: list[Mark]
    method: Method
    receipt: Receipt
    """As far as it is known beforehand."""


class _Answer(NamedTuple):
    text: str
    """The CSV, as far as it got."""
    failure: str
    dependencies: dict[str, str]


def batch(
    manifest: PathLike,
    output: PathLike,
    tracker: str = DEFAULT,
    *,
    both_ways: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
    **settings: Any,
) -> Outcome:
    """Write a CSV for each source in a manifest.

    A track is reused while its source, boxes, settings and code are unchanged. A source that fails stops no other.

    Parameters
    ----------
    manifest : path
        A file of targets with one more column, ``source``, relative to the manifest.
    output : path
        The folder for the tracks.
    tracker : str
        A name from ``aerotrack list``, or ``module:Class`` for your own.
    both_ways : bool
        Also track backwards from each first box.
    jobs : int, optional
        The number of processes. Without it, one for each core.
    scheduler : str, optional
        The address of a Dask cluster to run on, in place of `jobs`.
    overwrite : bool
        Replace tracks that were edited by hand.
    progress : callable
        Called with the number of sources that are done, and the number in all.
    **settings
        The tracker's, by the names that ``aerotrack list NAME`` shows.

    Returns
    -------
    Outcome
        The tracks that were `computed` and `reused`, and the `failures` by source.

    Raises
    ------
    AerotrackError
        If the manifest, the tracker or the folder is not usable.

    Examples
    --------
    >>> outcome = aerotrack.batch("manifest.csv", "tracks", jobs=2)
    """
    method = Method(resolved(tracker), settings, both_ways)
    return run_batch(Path(manifest), Path(output), method, executor_for(jobs, scheduler), overwrite, progress)


def run_batch(
    manifest: Path,
    output: Path,
    method: Method,
    executor: Executor,
    overwrite: bool,
    progress: Callable[[int, int], None],
) -> Outcome:
    """Do as `batch` does. Here the tracker's settings cannot clash with the other arguments' names."""
    method_digest = method.digest()
    rows_by_source = read_manifest(manifest)
    outcome = Outcome()
    with locked_folder(output):
        folder = BatchFolder(output, rows_by_source)
        work = []
        for source, rows in rows_by_source.items():
            try:
                job = _job_for(source, rows, method, method_digest, folder)
                if job.track.resolve() == manifest.resolve():
                    raise OutputError(f"Its track would replace the manifest {manifest}. Choose another folder.")
                if folder.is_current(job.track, job.receipt, overwrite):
                    outcome.reused.append(job.track)
                else:
                    work.append(job)
            except AerotrackError as error:
                outcome.failures[source] = str(error)
        progress(0, len(work))
        for done, (job, answer) in enumerate(executor(_run, work), start=1):
            _keep(job, _Answer("", str(answer), {}) if isinstance(answer, Crash) else answer, folder, outcome)
            progress(done, len(work))
    return outcome


def read_manifest(path: Path) -> dict[Path, Columns]:
    """Return the manifest's rows, by the full path of their source."""
    columns = mark_columns(Table(path), "source")
    if not len(columns):
        raise InputError(f"{path} names no source.")
    names = columns["source"]
    unusable = np.array([not name or "://" in name or "\0" in name for name in names])
    columns.refuse(unusable, "the source must be a video file or a folder of frames")
    rows = defaultdict(list)
    for row, name in enumerate(names):
        source = Path(name.replace("\\", "/")).expanduser()
        rows[(path.parent / source).resolve()].append(row)
    return {source: columns.select(np.array(its_rows)) for source, its_rows in rows.items()}


def _job_for(source: Path, rows: Columns, method: Method, method_digest: str, folder: BatchFolder) -> _Job:
    recording = open_recording(source)
    marks = marks_in(rows, recording)
    data = data_digest(marks, 0, recording.files)
    receipt = Receipt(method_digest, data, "", str(source), folder.route_to(source))
    return _Job(source, folder.track_of(source, data), marks, method, receipt)


def _keep(job: _Job, answer: _Answer, folder: BatchFolder, outcome: Outcome) -> None:
    if answer.text:
        data = "" if answer.failure else job.receipt.data
        files = digest([answer.text.encode()])
        receipt = msgspec.structs.replace(job.receipt, data=data, files=files, dependencies=answer.dependencies)
        folder.keep(job.track, answer.text, receipt)
    if answer.failure:
        outcome.failures[job.source] = answer.failure
    else:
        outcome.computed.append(job.track)


def _run(job: _Job) -> _Answer:
    """Track one source, in a worker. Only the caller writes to the output folder."""
    name, settings, both_ways = job.method
    failure = ""
    stamps = {}
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "track.csv")
        try:
            with watching(name):
                if job.method.digest() != job.receipt.tracker:
                    raise InputError("The worker's code or libraries differ from those that started the run.")
                planned = plan(open_recording(job.source, threads=1), targets=job.marks, both_ways=both_ways)
                steps = carry_out(planned, partial(create, name, **settings), images=False)
                record(steps, Request([export_for(path, "csv")]))
            stamps = dependencies_of(name, settings)
        except Exception as error:
            failure = described(error)
        return _Answer(path.read_bytes().decode() if path.exists() else "", failure, stamps)
