"""The commands, and how errors reach the user."""

import io
import logging
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

import aerotrack
from aerotrack.cli import batch, demo, evaluate, export, listing, mavlink, models, scan, studio, track
from aerotrack.cli.console import say
from aerotrack.core.errors import AerotrackError
from aerotrack.core.interrupts import stop_on_signals

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(track.track)
app.command()(studio.studio)
app.command()(scan.scan)
app.command()(export.export)
app.command()(batch.batch)
app.command()(mavlink.mavlink)
app.command()(demo.demo)
app.command("list")(listing.list_trackers)
app.add_typer(models.app, name="models")
app.command()(evaluate.bench)
app.command()(evaluate.score)
app.command()(evaluate.report)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"aerotrack {aerotrack.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Follow a target through drone video, in real time, on a CPU."""


def main() -> None:
    """Run the command. Every expected error ends as one message, with status 1."""
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")  # Patches are too small to share out.
    logging.basicConfig(format="%(message)s")
    logging.getLogger("aerotrack").setLevel(logging.INFO)
    logging.raiseExceptions = False  # The terminal may be gone.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # As files are written.
    stop_on_signals()
    sys.path.append(str(Path.cwd()))  # For module:Class. Last, so that nothing there shadows a library.
    try:
        app(prog_name="aerotrack")
    except (AerotrackError, OSError) as error:
        say(f"Error: {error}", style="red")
        sys.exit(1)
    except MemoryError:
        say("Error: the memory ran out. Try fewer targets or jobs, or smaller frames.", style="red")
        sys.exit(1)
