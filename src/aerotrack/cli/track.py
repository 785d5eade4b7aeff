"""`aerotrack track`."""

import shlex
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from aerotrack.cli import writing
from aerotrack.cli.console import counted, is_terminal, progress_counter, say
from aerotrack.cli.models import offer_recommended_weights
from aerotrack.cli.options import (
    Assignments,
    BothWays,
    Deblur,
    End,
    GiveUp,
    Overwrite,
    SourceName,
    Start,
    Timeout,
    TrackerName,
    announced,
    parse_assignments,
    parse_numbers,
)
from aerotrack.io.sources.timeouts import GIVE_UP_SECONDS, TIMEOUT_SECONDS


def track(
    source: SourceName,
    box: Annotated[
        list[str] | None, typer.Option(metavar="X,Y,W,H", help="A target, in pixels from 0. Repeatable.")
    ] = None,
    point: Annotated[list[str] | None, typer.Option(metavar="X,Y", help="A point on a target. Repeatable.")] = None,
    label: Annotated[list[str] | None, typer.Option(help="One name for all targets, or one for each.")] = None,
    targets: Annotated[Path | None, typer.Option(help="Boxes and corrections, as CSV or CVAT's XML.")] = None,
    tracker: TrackerName = "auto",
    assignments: Assignments = None,
    start: Start = None,
    end: End = None,
    at: Annotated[str | None, typer.Option(metavar="FRAME|TIME", help="Where the box is, if not at --start.")] = None,
    both_ways: BothWays = False,
    hindsight: Annotated[
        bool, typer.Option("--hindsight", help="For a file: revise the track by later frames. Takes twice as long.")
    ] = False,
    independent: Annotated[
        bool, typer.Option("--independent", help="Start afresh at every box, and let targets overlap.")
    ] = False,
    deblur: Deblur = False,
    output: writing.Output = None,
    output_format: writing.Format = None,
    exports: writing.Exports = None,
    images: writing.Images = False,
    render: writing.Render = None,
    close_up: writing.CloseUp = None,
    diagnostics: Annotated[Path | None, typer.Option(help="A plot of the first target's inner signals.")] = None,
    fov: writing.Fov = None,
    fps: writing.Fps = None,
    timeout: Timeout = TIMEOUT_SECONDS,
    give_up: GiveUp = GIVE_UP_SECONDS,
    overwrite: Overwrite = False,
) -> None:
    """Follow targets through a video or a live stream."""
    from aerotrack.io.exports.request import Request
    from aerotrack.io.sources.live import LiveSource
    from aerotrack.io.sources.opening import open_source
    from aerotrack.pipeline.plans import plan
    from aerotrack.trackers.registry import DEFAULT, create

    boxes = [parse_numbers("--box", text, "four numbers, as X,Y,W,H", 4) for text in box or []]
    points = [parse_numbers("--point", text, "two numbers, as X,Y", 2) for text in point or []]
    frames = open_source(source, fps, timeout, give_up)
    if not (boxes or points or targets) and is_terminal(sys.stderr):
        shown = "SOURCE" if "://" in source else shlex.quote(source)  # An address may hold a password.
        say(f"To draw the box on a page, run: aerotrack studio {shown}")
    request = Request(
        writing.parse_exports(output, output_format, exports, live=isinstance(frames, LiveSource)),
        render,
        close_up,
        diagnostics,
        images,
        writing.parse_fov(fov),
        overwrite,
        writing.inputs(frames, targets),
    )
    request.check()
    planned = plan(
        frames,
        boxes or None,
        points or None,
        label or "",
        targets,
        start,
        end,
        at,
        both_ways,
        deblur,
        independent,
        hindsight,
    )

    if tracker.lower() == DEFAULT and not isinstance(frames, LiveSource):
        offer_recommended_weights()

    # Kernels load from here on, so any slip above was refused quickly. They are ready before the first frame is read.
    from aerotrack.pipeline.tracking import carry_out

    new_tracker = partial(create, announced(tracker), **parse_assignments(assignments))
    name = new_tracker().name
    with progress_counter("Tracking", planned.work) as count:
        steps = counted(carry_out(planned, new_tracker, request.needs_pixels, on_frame=count), count)
        writing.write(steps, request, frames, name=lambda: name)
