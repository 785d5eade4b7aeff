"""`aerotrack list`."""

from typing import Annotated

import typer

from aerotrack.cli.console import show_table


def list_trackers(name: Annotated[str | None, typer.Argument(help="A tracker, to see its settings.")] = None) -> None:
    """Show the trackers, or one tracker's settings."""
    from aerotrack.settings import Settings, describe_settings
    from aerotrack.trackers.registry import DEFAULT, PEERS, TRACKERS, plugins, resolved, tracker_class

    if name is None:
        rows = [(DEFAULT, f"The default: here, {resolved(DEFAULT)}", "nothing")]
        rows += [(known, entry.summary, entry.needs) for known, entry in (TRACKERS | PEERS).items()]
        rows += [(known, f"Plugin {location}", "") for known, location in plugins().items()]
        show_table(["Tracker", "What it is", "Needs"], rows)
    else:
        settings = getattr(tracker_class(name), "settings_class", Settings)
        show_table(["Setting", "Default", "Allowed", "Meaning"], describe_settings(settings))
