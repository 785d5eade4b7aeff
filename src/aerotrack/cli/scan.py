"""`aerotrack scan`."""

from pathlib import Path
from typing import Annotated

import typer

from aerotrack.cli import options, writing
from aerotrack.cli.console import progress
from aerotrack.detectors.registry import DETECTORS
from aerotrack.io.sources.timeouts import GIVE_UP_SECONDS, TIMEOUT_SECONDS


def scan(
    source: options.SourceName,
    detector: Annotated[
        str, typer.Option(metavar="NAME", help=f"{', '.join(DETECTORS)}. auto is rlcm for thermal video, else motion.")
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
    from aerotrack.io.exports.request import Request
    from aerotrack.io.sources.live import LiveSource
    from aerotrack.io.sources.opening import open_source
    from aerotrack.mot.scanner import Scanner
    from aerotrack.mot.settings import ScanSettings
    from aerotrack.pipeline.scanning import scan_steps

    frames = open_source(source, fps, timeout, give_up)
    request = Request(
        writing.parse_exports(output, output_format, exports, live=isinstance(frames, LiveSource)),
        render,
        images=images,
        fov=writing.parse_fov(fov),
        overwrite=overwrite,
        inputs=writing.inputs(frames, detections, ignore),
    )
    request.check()
    settings = options.parse_assignments(assignments)
    build_settings(ScanSettings, settings)  # Refuses a name that would be taken for one of the arguments below.
    scanner = Scanner(detector, ignore, **settings)
    steps = scan_steps(frames, scanner, detections, deblur, start, end)
    with progress(steps, None if start or end else frames.expected_length, "Scanning") as counted:
        writing.write(counted, request, frames, name=lambda: str(detections or scanner.detector))
