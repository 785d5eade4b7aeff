"""`aerotrack demo`."""

from itertools import chain, count
from pathlib import Path
from typing import Annotated

import typer

from aerotrack.cli.console import progress, say
from aerotrack.cli.options import Assignments, Overwrite, TrackerName, announced, parse_assignments


def demo(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The video. Without it, a new aerotrack-demo.mp4.")
    ] = None,
    tracker: TrackerName = "auto",
    assignments: Assignments = None,
    overwrite: Overwrite = False,
) -> None:
    """Generate an aerial scene, track a car through it, and print the score."""
    from aerotrack.core.tracks import Tracks
    from aerotrack.evaluation.protocols import PROTOCOLS
    from aerotrack.io.exports.recording import record
    from aerotrack.io.exports.request import Request
    from aerotrack.io.sources.scene import Scene
    from aerotrack.pipeline.tracking import follow
    from aerotrack.trackers.registry import create

    video = output or _first_free_name(overwrite)
    request = Request([], render=video, overwrite=overwrite)
    request.check()
    scene = Scene(size=(960, 540), car_length=56)
    chosen = create(announced(tracker), **parse_assignments(assignments))
    tracks = Tracks()
    with progress(follow(scene, scene.box(0), chosen), scene.length, "Tracking") as steps:
        record(tracks.keeping(steps), request, scene.fps, report=lambda summary: say(f"{chosen.name}: {summary}"))
    truth = [scene.box(number) for number in range(scene.length)]
    curves = PROTOCOLS["official"].curves(tracks["box"], truth)
    say(f"Wrote {video}")
    print(f"Success AUC {curves.auc:.3f}, precision at 20 px {curves.precision:.3f} (official protocol)")


def _first_free_name(overwrite: bool) -> Path:
    names = chain(["aerotrack-demo.mp4"], (f"aerotrack-demo-{number}.mp4" for number in count(2)))
    return next(path for path in map(Path, names) if overwrite or not path.exists())
