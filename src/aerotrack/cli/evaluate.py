"""`aerotrack bench`, `score` and `report`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aerotrack.cli.console import progress_bar, say, show_table
from aerotrack.cli.options import Assignments, Jobs, Overwrite, Scheduler, announced, parse_assignments, parse_names

if TYPE_CHECKING:
    from aerotrack.evaluation.reporting.tables import Table

Protocol = Annotated[str, typer.Option(metavar="official|got10k|pysot", help="Whose scoring rules to follow.")]
Sequences = Annotated[list[str] | None, typer.Option(metavar="A,B", help="Only these sequences.")]
Annotations = Annotated[Path | None, typer.Option(help="A folder of boxes to use in place of the data set's own.")]


def bench(
    datasets: Annotated[list[Path], typer.Argument(help="Data sets as downloaded, or folders of clips.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The run's folder. An earlier run is resumed.")],
    trackers: Annotated[
        list[str] | None, typer.Option("--tracker", metavar="NAME", help="A name or module:Class. Repeatable.")
    ] = None,
    assignments: Assignments = None,
    experiment: Annotated[Path | None, typer.Option(help="A TOML file of variants and grids.")] = None,
    sequences: Sequences = None,
    annotations: Annotations = None,
    starts: Annotated[int, typer.Option(help="Start from this many jittered boxes, not the annotated one.")] = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    protocol: Protocol = "official",
) -> None:
    """Run trackers on data sets."""
    from aerotrack.core.errors import InputError
    from aerotrack.evaluation import bench as running
    from aerotrack.evaluation.experiments import Variant
    from aerotrack.evaluation.reporting.tables import overall
    from aerotrack.evaluation.scoring import checked_protocol
    from aerotrack.evaluation.stored_run import score_run

    settings = parse_assignments(assignments)
    protocol = checked_protocol(protocol)
    if settings and not trackers:
        raise InputError("--set applies to the trackers named with --tracker. An experiment holds its own settings.")
    suffix = "".join(f" {key}={value}" for key, value in settings.items())
    variants = [Variant(name + suffix, name, settings) for name in map(announced, trackers or [])]
    with progress_bar("Tracking") as advance:
        outcome = running.bench(
            *datasets,
            output=output,
            trackers=variants,
            experiment=experiment,
            sequences=parse_names(sequences),
            annotations=annotations,
            starts=starts,
            jobs=jobs,
            scheduler=scheduler,
            progress=advance,
        )
    for failure in dict.fromkeys(outcome.failures):
        say(f"Failed: {failure}", style="red")
    for standings in score_run(output, protocol, []):
        if standings.scores:
            _show(overall(standings.scores))
        for cause in standings.unscored:
            say(cause)
    say(f"{outcome.computed} results computed, {outcome.reused} reused, {len(outcome.failures)} failed, in {output}")
    if outcome.failures:
        raise typer.Exit(1)


def score(
    dataset: Annotated[Path, typer.Argument(help="A data set as downloaded. Its images are not needed.")],
    results: Annotated[list[Path], typer.Argument(help="Folders of text or MATLAB results, or a run of bench.")],
    protocol: Protocol = "official",
    sequences: Sequences = None,
    annotations: Annotations = None,
    by_attribute: Annotated[bool, typer.Option("--by-attribute", help="Also show each attribute.")] = False,
    by_sequence: Annotated[bool, typer.Option("--by-sequence", help="Also show each sequence.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print every measure as JSON.")] = False,
) -> None:
    """Score results against a data set's ground truth."""
    from aerotrack.evaluation import scoring

    scores = scoring.score(
        dataset, *results, protocol=protocol, sequences=parse_names(sequences), annotations=annotations
    )
    if as_json:
        best = scoring.leader(scores)
        print(json.dumps([each.as_dict(None if each is best else best) for each in scores], indent=2))
        return
    from aerotrack.evaluation.reporting import tables

    _show(tables.overall(scores), *tables.long_term(scores))
    if by_attribute:
        _show(*tables.by_attribute(scores))
    if by_sequence:
        _show(*tables.by_sequence(scores))


def report(
    run: Annotated[Path, typer.Argument(help="A folder that bench wrote.")],
    more: Annotated[list[Path] | None, typer.Argument(hidden=True)] = None,
    others: Annotated[
        list[Path] | None,
        typer.Option("--with", metavar="RESULTS...", help="Results folders to show beside the run's."),
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A folder. Without it, RUN/report.")] = None,
    protocol: Protocol = "official",
    overwrite: Overwrite = False,
) -> None:
    """Write an HTML report of a run, with its figures and tables."""
    from aerotrack.evaluation.reporting import report as reporting

    # An option takes one value, so in `--with A B` the parser passes B as an argument.
    folders = [*(others or []), *(more or [])]
    say(f"Wrote {reporting.report(run, folders, output=output, protocol=protocol, overwrite=overwrite)}")


def _show(*tables: "Table") -> None:
    for table in tables:
        show_table(table.header, table.rows, table.title)
