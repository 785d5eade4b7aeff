"""Tracking many videos from a manifest, on all cores or on a cluster, in a folder that a later call resumes."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

from aerotrack.core.errors import AerotrackError, InputError, OutputError
from aerotrack.core.marks import Mark
from aerotrack.evaluation.manifest import file_name
from aerotrack.io.exports.csv_file import TrackTable
from aerotrack.io.exports.sinks import record
from aerotrack.io.mark_files import MARK_COLUMNS, marks_of
from aerotrack.io.outputs import PathLike, locked_folder, write_atomically
from aerotrack.io.receipts import Receipt, code_digest, data_digest, digest
from aerotrack.io.sources.opening import open_recording
from aerotrack.io.tables import read_rows
from aerotrack.pipeline.execution import Crash, executor_for
from aerotrack.pipeline.plans import plan
from aerotrack.pipeline.tracking import run
from aerotrack.trackers.registry import DEFAULT, create, resolved, tracker_class


@dataclass(frozen=True)
class _Job:
    source: Path
    output: Path
    marks: list[Mark]
    tracker: str
    settings: dict[str, Any]
    both_ways: bool
    configuration: str


@dataclass
class Outcome:
    """The tracks made now and those kept from an earlier call; and, by source, why others are missing."""

    computed: list[Path] = field(default_factory=list)
    reused: list[Path] = field(default_factory=list)
    failures: dict[Path, str] = field(default_factory=dict)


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
    """Write a CSV for each source in the manifest. One that fails is listed in the outcome and stops no other."""
    executor, folder, outcome, name = executor_for(jobs, scheduler), Path(output), Outcome(), resolved(tracker)
    configuration, marks = _configuration(name, settings, both_ways), _read_manifest(Path(manifest))
    outputs = {source: folder / f"{stem}.csv" for source, stem in _stems(list(marks)).items()}
    if Path(manifest).resolve() in map(Path.resolve, outputs.values()):
        raise OutputError(f"A track would replace the manifest {manifest}. Choose another folder.")
    with locked_folder(folder):
        work, data = [], {}
        for source, path in outputs.items():
            try:
                data[source] = data_digest(marks[source], 0, open_recording(source).files)
                if _is_current(path, configuration, data[source], overwrite):
                    outcome.reused.append(path)
                else:
                    work.append(_Job(source, path, marks[source], name, settings, both_ways, configuration))
            except AerotrackError as error:
                outcome.failures[source] = str(error)
        progress(0, len(work))
        for done, (job, answer) in enumerate(executor(_run, work), start=1):
            text, failure = ("", str(answer)) if isinstance(answer, Crash) else answer
            if text:
                _keep(
                    job.output,
                    text,
                    Receipt(configuration, "" if failure else data[job.source], digest([text.encode()])),
                )
            if failure:
                outcome.failures[job.source] = failure
            else:
                outcome.computed.append(job.output)
            progress(done, len(work))
    return outcome


def _read_manifest(path: Path) -> dict[Path, list[Mark]]:
    by_source = defaultdict(list)
    for row in read_rows(path, ["source", *"xywh"], MARK_COLUMNS):
        if not row.text("source") or "://" in row.text("source") or "\0" in row.text("source"):
            raise row.fault("the source must be a video file or a folder of frames")
        by_source[(path.parent / Path(row.text("source").replace("\\", "/")).expanduser()).resolve()].append(row)
    if not by_source:
        raise InputError(f"{path} names no source.")
    return {source: marks_of(rows) for source, rows in by_source.items()}


def _stems(sources: list[Path]) -> dict[Path, str]:
    """A source's own name or, where several share it, with its folder's and then with a digest of its path."""
    choices = {s: [file_name(s.stem), file_name(f"{s.parent.name}-{s.stem}")] for s in sources}
    counts = Counter(name.casefold() for names in choices.values() for name in names)
    return {
        source: next(
            (name for name in names if counts[name.casefold()] == 1), f"{names[0]}-{digest([str(source)])[:6]}"
        )
        for source, names in choices.items()
    }


def _configuration(name: str, settings: dict[str, Any], both_ways: bool) -> str:
    return digest([name, create(name, **settings).settings, both_ways, code_digest(tracker_class(name))])


def _receipt_path(track: Path) -> Path:
    return track.parent / ".receipts" / f"{track.stem}.json"


def _receipts(track: Path) -> list[Receipt]:
    try:
        return msgspec.json.decode(_receipt_path(track).read_bytes(), type=list[Receipt])
    except (OSError, msgspec.DecodeError):
        return []


def _is_current(track: Path, configuration: str, data: str, overwrite: bool) -> bool:
    if not track.is_file():
        return False
    content, receipts = digest([track.read_bytes()]), _receipts(track)
    if not overwrite and all(receipt.files != content for receipt in receipts):
        raise OutputError(f"{track} was edited, or is not from batch. Move it, or pass --overwrite to replace it.")
    return Receipt(configuration, data, content) in receipts


def _keep(track: Path, text: str, receipt: Receipt) -> None:
    """The receipt goes first and joins the last one, so a run killed between the two writes knows either file."""
    write_atomically(_receipt_path(track), msgspec.json.encode([*_receipts(track)[-1:], receipt]).decode())
    write_atomically(track, text)


def _run(job: _Job) -> tuple[str, str]:
    """The CSV so far, and why it ends early if it does. Only the caller writes to the output folder."""
    with TemporaryDirectory() as scratch:
        path, failure = Path(scratch, "track.csv"), ""
        try:
            if _configuration(job.tracker, job.settings, job.both_ways) != job.configuration:
                raise InputError("The worker's code or libraries differ from those that started the run.")
            planned = plan(open_recording(job.source, threads=1), targets=job.marks, both_ways=job.both_ways)
            steps = run(planned, partial(create, job.tracker, **job.settings), images=False)
            record(steps, [partial(TrackTable, path)])
        except Exception as error:
            failure = str(error) if isinstance(error, AerotrackError) else f"{type(error).__name__}: {error}"
        return path.read_bytes().decode() if path.exists() else "", failure
