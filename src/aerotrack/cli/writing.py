"""The output options that `track`, `scan` and `export` share."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aerotrack.cli.console import say
from aerotrack.cli.options import parse_numbers
from aerotrack.core.errors import InputError
from aerotrack.io.exports.formats import FORMATS

if TYPE_CHECKING:
    from aerotrack.core.steps import Step
    from aerotrack.io.exports.base import FieldOfView
    from aerotrack.io.exports.request import Export, Request
    from aerotrack.io.sources.live import LiveSource
    from aerotrack.io.sources.source import Recording

Output = Annotated[Path | None, typer.Option("--output", "-o", help="The track. Without it, standard output.")]
Format = Annotated[
    str | None,
    typer.Option("--format", metavar="NAME", help=f"{', '.join(FORMATS)}. Without it, by the suffix."),
]
Exports = Annotated[
    list[str] | None, typer.Option("--export", metavar="FORMAT=PATH", help="One more output. Repeatable.")
]
Images = Annotated[bool, typer.Option("--images", help="With yolo or coco, write the frames as images too.")]
Render = Annotated[Path | None, typer.Option(help="An H.264 video with the tracks drawn in.")]
CloseUp = Annotated[Path | None, typer.Option(help="A steady H.264 close-up that follows the first target.")]
Fov = Annotated[
    str | None, typer.Option(metavar="H[,V]", help="The field of view in degrees, for angles in JSON Lines.")
]
Fps = Annotated[float | None, typer.Option(help="The rate of images (30 if not given), or of a raw stream.")]


def parse_exports(output: Path | None, name: str | None, more: list[str] | None, live: bool = False) -> list["Export"]:
    """Standard output has the track where no file does. For a live source it always has, as JSON Lines by default."""
    from aerotrack.io.exports.request import export_for

    exports = [export_for(output, name)] if output or name else []
    for text in more or []:
        kind, _, path = text.partition("=")
        if not (kind and path):
            raise InputError(f"--export takes FORMAT=PATH, not {text!r}.")
        exports.append(export_for(Path(path).expanduser(), kind))
    if live and all(export.path for export in exports):
        exports.insert(0, export_for(None, "jsonl"))
    if not exports:
        exports.append(export_for(None, "csv"))
    return exports


def parse_fov(text: str | None) -> "FieldOfView | None":
    """The value of --fov."""
    from aerotrack.io.exports.request import checked_fov

    return None if text is None else checked_fov(parse_numbers("--fov", text, "one or two angles, as H or H,V", 1, 2))


def inputs(source: "Recording | LiveSource", *others: Path | None) -> list[Path]:
    """The files that a run reads, which no output may replace."""
    return [*source.files, *(path for path in others if path and path.is_file())]


def write(
    steps: Iterable["Step"], request: "Request", source: "Recording | LiveSource", name: Callable[[], str]
) -> None:
    """Run to the end, and say what was done. `name` gives the tracker's or the detector's, once that is known."""
    from aerotrack.io.exports.recording import record
    from aerotrack.io.sources.live import LiveSource

    recording = None if isinstance(source, LiveSource) else source
    record(steps, request, source.fps, recording, recording is None, lambda summary: say(f"{name()}: {summary}"))
    say_written(request)


def say_written(request: "Request") -> None:
    """Name the files, if there are any."""
    if request.paths:
        say(f"Wrote {', '.join(map(str, request.paths))}")
