"""`aerotrack track`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from aerotrack.cli.console import progress, say
from aerotrack.cli.options import Assignments, Overwrite, TrackerName, announced, parse_assignments, parse_box


def track(
    source: Annotated[str, typer.Argument(help="A video, or a folder of frames.")],
    box: Annotated[str, typer.Option(metavar="X,Y,W,H", help="The target in the first frame, in pixels from 0.")],
    tracker: TrackerName = "auto",
    assignments: Assignments = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="The CSV. Without it, standard output.")] = None,
    render: Annotated[Path | None, typer.Option(help="An H.264 video with the track drawn in.")] = None,
    diagnostics: Annotated[Path | None, typer.Option(help="A plot of the tracker's inner signals.")] = None,
    label: Annotated[str, typer.Option(help="The target's name, for the CSV and the video.")] = "",
    fps: Annotated[float | None, typer.Option(help="The rate of a folder of frames; 30 if not given.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Follow one target through a video."""
    from aerotrack.media.encoder import check_video_name
    from aerotrack.media.opening import open_source
    from aerotrack.outputs import check_outputs
    from aerotrack.trackers.registry import create
    from aerotrack.tracking.diagnostics import DiagnosticsPlot, check_plot_name
    from aerotrack.tracking.recording import Sink, record
    from aerotrack.tracking.render import Rendering
    from aerotrack.tracking.run import follow
    from aerotrack.tracking.table import TrackTable

    first_box, frames = parse_box(box), open_source(source, fps)
    outputs = [path for path in (output, render, diagnostics) if path]
    check_outputs(outputs, frames.files, overwrite)
    sinks: list[Callable[[], Sink]] = [lambda: TrackTable(output, label)]
    if render:
        check_video_name(render)
        sinks.append(lambda: Rendering(render, frames.fps, label))
    if diagnostics:
        check_plot_name(diagnostics)
        sinks.append(lambda: DiagnosticsPlot(diagnostics))
    chosen = create(announced(tracker), **parse_assignments(assignments))
    with progress(follow(frames, first_box, chosen), frames.length, "Tracking") as steps:
        summary = record(steps, sinks)
    say(f"{chosen.name}: {summary}")
    if outputs:
        say(f"Wrote {', '.join(map(str, outputs))}")
