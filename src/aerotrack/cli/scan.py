"""`aerotrack scan`."""

from pathlib import Path
from typing import Annotated

import typer

from aerotrack.cli import options, writing
from aerotrack.cli.console import progress, say
from aerotrack.io.sources.timeouts import GIVE_UP_SECONDS, TIMEOUT_SECONDS


def scan(
    source: options.SourceName,
    detector: Annotated[
        str, typer.Option(metavar="NAME", help="rlcm or motion. Without it, rlcm for grey video and motion for colour.")
    ] = "auto",
    detections: Annotated[Path | None, typer.Option(help="Your own, as MOTChallenge or VisDrone text.")] = None,
    ignore: Annotated[
        Path | None, typer.Option(metavar="MASK", help="An image, white where nothing is to be found.")
    ] = None,
    assignments: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="See `aerotrack list scan`. Repeatable.")
    ] = None,
    deblur: options.Deblur = False,
    start: options.Start = None,
    end: options.End = None,
    output: writing.Output = None,
    output_format: writing.Format = None,
    exports: writing.Exports = None,
    images: writing.Images = False,
    render: writing.Render = None,
    fov: writing.Fov = None,
    fps: writing.Fps = None,
    timeout: options.Timeout = TIMEOUT_SECONDS,
    give_up: options.GiveUp = GIVE_UP_SECONDS,
    overwrite: options.Overwrite = False,
) -> None:
    """Find and follow every small target, with no first box."""
    from aerotrack.core.settings import build_settings
    from aerotrack.io.exports.jsonl import checked_fov
    from aerotrack.io.exports.request import Request
    from aerotrack.io.exports.sinks import record
    from aerotrack.io.sources.live import LiveSource
    from aerotrack.io.sources.opening import open_source
    from aerotrack.mot.scanner import Scanner
    from aerotrack.mot.settings import ScanSettings
    from aerotrack.pipeline.scanning import scan_steps

    frames = open_source(source, fps, timeout, give_up)
    wanted = writing.parse_exports(output, output_format, exports, live=isinstance(frames, LiveSource))
    request = Request(wanted, render, images=images, fov=checked_fov(writing.parse_fov(fov)))
    request.check([*frames.files, *(path for path in (detections, ignore) if path and path.is_file())], overwrite)
    settings = options.parse_assignments(assignments)
    build_settings(ScanSettings, settings)  # Refuses a name that would be taken for one of the arguments below.
    scanner = Scanner(detector, ignore, **settings)
    steps = scan_steps(frames, scanner, detections, deblur, start, end)
    with progress(steps, None if start or end else frames.length, "Scanning") as counted:
        record(
            counted,
            request.openers(frames.fps, frames.length),
            lambda summary: say(f"{detections or scanner.detector}: {summary}"),
        )
    if request.paths:
        say(f"Wrote {', '.join(map(str, request.paths))}")
