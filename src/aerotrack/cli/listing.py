"""`aerotrack list`."""

from typing import Annotated

import typer

from aerotrack.cli.console import show_table

_SETTINGS = "Setting", "Default", "Allowed", "Meaning"


def list_trackers(
    name: Annotated[str | None, typer.Argument(help="A tracker, or scan, to see its settings.")] = None,
) -> None:
    """Show the trackers, or one tracker's settings."""
    from aerotrack.core.settings import describe_settings
    from aerotrack.trackers.catalogue import GROUPS, HEADER, table
    from aerotrack.trackers.registry import DEFAULT, plugins, resolved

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
        _show_settings(name)


def _show_settings(name: str) -> None:
    from aerotrack.core.settings import describe_settings
    from aerotrack.trackers.registry import is_native, tracker_class
    from aerotrack.trackers.signatures import TrackerSignature

    kind = tracker_class(name)
    if is_native(kind):
        show_table(_SETTINGS, describe_settings(kind.settings_class))
    else:
        show_table(_SETTINGS[:-1], TrackerSignature(kind).described())
