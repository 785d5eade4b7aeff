"""`aerotrack list`."""

from typing import Annotated

import typer

from aerotrack.cli.console import show_table

_SETTINGS = "Setting", "Default", "Allowed", "Meaning"


def list_trackers(
    name: Annotated[str | None, typer.Argument(help="A tracker, or scan, to see its settings.")] = None,
) -> None:
    """Show the trackers, or one tracker's settings."""
    from aerotrack.core.settings import Settings, describe_settings
    from aerotrack.trackers.catalogue import GROUPS, HEADER, table
    from aerotrack.trackers.registry import DEFAULT, plugins, resolved, tracker_class

    if name is None:
        for title, entries in GROUPS.items():
            show_table(HEADER, table(entries), title)
        if offered := plugins():
            show_table(["Tracker", "Class"], offered.items(), "Plugins")
        print(
            "AUC is on 23 drone sequences, and speed on one core. Add -lt to a filter's name for the long-term layer."
        )
        print(f"The default, {DEFAULT}, is {resolved(DEFAULT)} here.")
    elif name.lower() == "scan":
        from aerotrack.mot.settings import ScanSettings

        show_table(_SETTINGS, describe_settings(ScanSettings))
    else:
        settings = getattr(tracker_class(name), "settings_class", Settings)
        show_table(_SETTINGS, describe_settings(settings))
