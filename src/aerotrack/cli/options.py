"""Options that commands share, and the parsing of their text."""

import re
from typing import Annotated

import typer

from aerotrack.cli.console import say
from aerotrack.errors import InputError

TrackerName = Annotated[str, typer.Option("--tracker", metavar="NAME", help="See `aerotrack list`.")]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="A tracker setting; see `aerotrack list NAME`. Repeatable."),
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace outputs that exist.")]


def announced(name: str) -> str:
    """The tracker that a name stands for. Where that is a choice, the user is told."""
    from aerotrack.trackers.registry import FALLBACK, resolved

    chosen = resolved(name)
    if chosen != name:
        better = " For the more accurate nanotrack-lt, run: aerotrack models pull nanotrack-v3"
        say(f"auto chose {chosen}.{better if chosen == FALLBACK else ''}")
    return chosen


def parse_box(text: str) -> list[float]:
    try:
        x, y, w, h = (float(part) for part in re.split(r"\s*[,;]\s*|\s+", text.strip("()[] \t\r\n")))
    except ValueError:
        raise InputError(f"--box takes four numbers, as X,Y,W,H, not {text!r}.") from None
    return [x, y, w, h]


def parse_assignments(assignments: list[str] | None) -> dict[str, str]:
    settings = {}
    for assignment in assignments or []:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, not {assignment!r}.")
        settings[key.strip().lower().replace("-", "_")] = value
    return settings


def parse_names(lists: list[str] | None) -> list[str] | None:
    return [name.strip() for text in lists for name in re.split("[,;]", text) if name.strip()] if lists else None
