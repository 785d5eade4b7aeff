"""`aerotrack export`."""

from pathlib import Path
from typing import Annotated

import typer

from aerotrack.cli import writing
from aerotrack.cli.console import progress, say
from aerotrack.cli.options import Overwrite, parse_numbers
from aerotrack.core.errors import InputError


def export(
    track: Annotated[Path, typer.Argument(help="A CSV that track wrote.")],
    source: Annotated[Path | None, typer.Option(help="The video or folder that was tracked.")] = None,
    size: Annotated[str | None, typer.Option(metavar="WxH", help="The frame's size, in place of --source.")] = None,
    output: writing.Output = None,
    output_format: writing.Format = None,
    exports: writing.Exports = None,
    images: writing.Images = False,
    render: writing.Render = None,
    close_up: writing.CloseUp = None,
    fov: writing.Fov = None,
    fps: writing.Fps = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a saved track in other formats, or as video."""
    from aerotrack.io.exports.csv_file import SavedTrack, with_images
    from aerotrack.io.exports.jsonl import checked_fov
    from aerotrack.io.exports.request import Request
    from aerotrack.io.exports.sinks import record
    from aerotrack.io.sources.opening import open_recording
    from aerotrack.io.sources.source import DEFAULT_FPS

    only_video = (render or close_up) and not (output or output_format or exports)
    wanted = [] if only_video else writing.parse_exports(output, output_format, exports)
    request = Request(wanted, render, close_up, None, images, checked_fov(writing.parse_fov(fov)))
    if not source and (request.needs_pixels or (request.needs_size and not size)):
        raise InputError(f"These outputs need --source{'' if request.needs_pixels else ', or --size WxH'}.")
    frames = open_recording(source, fps) if source else None
    width, height = next(iter(frames)).image.shape[1::-1] if frames else _parse_size(size)
    saved = SavedTrack(track)
    request.check([track, *(frames.files if frames else ())], overwrite)
    blanks = saved.steps((width, height))
    with progress(
        with_images(blanks, frames) if frames and request.needs_pixels else blanks, saved.length, "Writing"
    ) as steps:
        record(steps, request.openers(frames.fps, frames.length) if frames else request.openers(DEFAULT_FPS, None))
    if request.paths:
        say(f"Wrote {', '.join(map(str, request.paths))}")


def _parse_size(text: str | None) -> tuple[int, int]:
    if text is None:
        return 0, 0
    width, height = parse_numbers("--size", text.lower().replace("x", ","), "two numbers, as WxH", 2)
    if not all(1 <= side <= 2**16 and side % 1 == 0 for side in (width, height)):
        raise InputError(f"--size takes whole numbers of pixels, not {text!r}.")
    return int(width), int(height)
