"""`aerotrack list`."""

from typing import Annotated

import typer


def list_trackers(
    name: Annotated[str | None, typer.Argument(help="A tracker, to see its settings.")] = None,
) -> None:
    """Show the trackers, or one tracker's settings."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    from aerotrack.trackers.registry import PEERS, TRACKERS, plugins, tracker_class
    from aerotrack.trackers.settings import Settings, describe_settings

    if name is None:
        table = Table(Column("Tracker", no_wrap=True), "What it is", "Needs", box=box.SIMPLE_HEAD)
        for known, entry in (TRACKERS | PEERS).items():
            table.add_row(known, entry.summary, entry.needs)
        for known, location in plugins().items():
            table.add_row(known, f"Plugin {location}")
    else:
        table = Table(Column("Setting", no_wrap=True), "Default", "Allowed", "Meaning", box=box.SIMPLE_HEAD)
        for row in describe_settings(getattr(tracker_class(name), "settings_class", Settings)):
            table.add_row(*map(str, row))
    Console().print(table)
