"""`aerotrack batch`."""

from pathlib import Path
from typing import Annotated

import typer

from aerotrack.cli.console import progress_bar, say
from aerotrack.cli.options import (
    Assignments,
    BothWays,
    Jobs,
    Overwrite,
    Scheduler,
    TrackerName,
    announced,
    parse_assignments,
)


def batch(
    manifest: Annotated[Path, typer.Argument(help="A CSV of source, x, y, w, h; also frame, id and label.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A folder for the tracks. An earlier run is resumed.")],
    tracker: TrackerName = "auto",
    assignments: Assignments = None,
    both_ways: BothWays = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """Track many videos, on all cores or on a cluster."""
    from aerotrack.pipeline.batches import Method, run_batch
    from aerotrack.pipeline.execution import executor_for

    name = announced(tracker)
    method = Method(name, parse_assignments(assignments), both_ways)
    with progress_bar("Tracking") as advance:
        outcome = run_batch(manifest, output, method, executor_for(jobs, scheduler), overwrite, advance)
    for source, cause in outcome.failures.items():
        say(f"Failed: {source}: {cause}", style="red")
    counts = f"{len(outcome.computed)} tracked, {len(outcome.reused)} reused, {len(outcome.failures)} failed"
    say(f"{name}: {counts}, in {output}")
    if outcome.failures:
        raise typer.Exit(1)
