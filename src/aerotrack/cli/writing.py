"""The output options of `track` and `export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aerotrack.cli.options import parse_numbers
from aerotrack.core.errors import InputError

if TYPE_CHECKING:
    from aerotrack.io.exports.request import Export

Output = Annotated[Path | None, typer.Option("--output", "-o", help="The track. Without it, standard output.")]
Format = Annotated[
    str | None,
    typer.Option("--format", metavar="NAME", help="csv, jsonl, mot, cvat, yolo or coco. Without it, by the suffix."),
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
Fps = Annotated[float | None, typer.Option(help="The rate of a folder of frames; 30 if not given.")]


def parse_exports(output: Path | None, name: str | None, more: list[str] | None, live: bool = False) -> list["Export"]:
    """Standard output has the track where no file does. For a live source it always has, as JSON Lines by default."""
    from aerotrack.io.exports.request import export_for

    exports = [export_for(output, name)] if output or name else []
    for text in more or []:
        kind, _, path = text.partition("=")
        if not (kind and path):
            raise InputError(f"--export takes FORMAT=PATH, not {text!r}.")
        exports.append(export_for(Path(path).expanduser(), kind))
    if not exports or (live and all(path for _, path in exports)):
        exports.insert(0, ("jsonl" if live else "csv", None))
    return exports


def parse_fov(text: str | None) -> tuple[float, ...] | None:
    return None if text is None else parse_numbers("--fov", text, "one or two angles, as H or H,V", 1, 2)
