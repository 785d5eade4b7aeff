"""`aerotrack demo`."""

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
    from itertools import count

    from aerotrack.evaluation.protocols import PROTOCOLS
    from aerotrack.io.exports.sinks import BoxList, record
    from aerotrack.io.outputs import check_outputs
    from aerotrack.io.renders.encoder import check_video_name
    from aerotrack.io.renders.overlay import Rendering
    from aerotrack.io.sources.scene import Scene
    from aerotrack.pipeline.tracking import follow
    from aerotrack.trackers.registry import create

    names = (Path(f"aerotrack-demo{f'-{n}' if n > 1 else ''}.mp4") for n in count(1))
    video = output or next(name for name in names if overwrite or not name.exists())
    check_video_name(video)
    check_outputs([video], overwrite=overwrite)
    scene, boxes = Scene(size=(960, 540), car_length=56), BoxList()
    chosen = create(announced(tracker), **parse_assignments(assignments))
    with progress(follow(scene, scene.box(0), chosen), scene.length, "Tracking") as steps:
        record(steps, [lambda: Rendering(video, scene.fps), lambda: boxes], lambda done: say(f"{chosen.name}: {done}"))
    curves = PROTOCOLS["official"].curves(boxes, [scene.box(number) for number in range(scene.length)])
    say(f"Wrote {video}")
    print(f"Success AUC {curves.auc:.3f}, precision at 20 px {curves.precision:.3f} (official protocol)")
