"""`aerotrack export`."""

from pathlib import Path
from typing import Annotated

import typer

from aerotrack.cli import writing
from aerotrack.cli.console import progress
from aerotrack.cli.options import Overwrite, parse_numbers
from aerotrack.core.errors import InputError

_LONGEST_SIDE = 2**16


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
    from aerotrack.core.frames import blank_image
    from aerotrack.io.exports.recording import record
    from aerotrack.io.exports.request import Request
    from aerotrack.io.saved_tracks import check_fit, read_tracks, with_frames
    from aerotrack.io.sources.opening import open_recording
    from aerotrack.io.sources.source import DEFAULT_FPS

    recording = open_recording(source, fps) if source else None
    only_video = (render or close_up) and not (output or output_format or exports)
    request = Request(
        [] if only_video else writing.parse_exports(output, output_format, exports),
        render,
        close_up,
        images=images,
        fov=writing.parse_fov(fov),
        overwrite=overwrite,
        inputs=[track, *(recording.files if recording else ())],
    )
    if not source and request.needs_pixels:
        raise InputError("These outputs need --source.")
    if not source and request.needs_size and not size:
        raise InputError("These outputs need --source, or --size WxH.")
    frame_size = next(iter(recording)).size if recording else _parse_size(size)
    tracks = read_tracks(track)
    request.check()
    if source or size:
        check_fit(tracks, frame_size, recording)
    steps = tracks.steps(blank_image(frame_size))
    if recording and request.needs_pixels:
        steps = with_frames(steps, recording)
    with progress(steps, len(set(tracks["frame"].tolist())), "Writing") as counted:
        record(counted, request, recording.fps if recording else DEFAULT_FPS, recording)
    writing.say_written(request)


def _parse_size(text: str | None) -> tuple[int, int]:
    """Zeros, if none is given."""
    if text is None:
        return 0, 0
    width, height = parse_numbers("--size", text.lower().replace("x", ","), "two numbers, as WxH", 2)
    if not all(1 <= side <= _LONGEST_SIDE and side.is_integer() for side in (width, height)):
        raise InputError(f"--size takes whole numbers of pixels, not {text!r}.")
    return int(width), int(height)
