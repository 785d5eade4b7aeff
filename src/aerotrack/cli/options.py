"""Options that commands share, and the parsing of their text."""

import re
from typing import Annotated

import typer

from aerotrack.cli.console import say
from aerotrack.core.errors import InputError

TrackerName = Annotated[str, typer.Option("--tracker", metavar="NAME", help="See `aerotrack list`.")]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="A tracker setting; see `aerotrack list NAME`. Repeatable."),
]
SourceName = Annotated[
    str, typer.Argument(help="A video, a folder of frames, a stream's address or a camera's number.")
]
BothWays = Annotated[bool, typer.Option("--both-ways", help="Also track backwards from each first box.")]
Start = Annotated[str | None, typer.Option(metavar="FRAME|TIME", help="Where to begin: 250, 12.5s or 1:02.5.")]
End = Annotated[str | None, typer.Option(metavar="FRAME|TIME", help="The last frame to track.")]
Deblur = Annotated[bool, typer.Option("--deblur", help="Undo the blur of the camera's own motion first.")]
Timeout = Annotated[float, typer.Option(metavar="SECONDS", help="Reconnect to a stream that is quiet for this long.")]
GiveUp = Annotated[float, typer.Option(metavar="SECONDS", help="Stop after this long without a live frame, or inf.")]
Jobs = Annotated[int | None, typer.Option(help="Processes to use. Without it, one for each core.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace outputs that exist.")]


def announced(name: str) -> str:
    """The tracker that a name stands for. Where that is a choice, the user is told."""
    from aerotrack.trackers.registry import BEST, resolved

    chosen = resolved(name)
    if chosen != name:
        message = f"auto chose {chosen}."
        if chosen != BEST:
            message += f" For the more accurate {BEST}, run: aerotrack models pull"
        say(message)
    return chosen


def parse_numbers(option: str, text: str, form: str, *counts: int) -> tuple[float, ...]:
    """So many numbers as one of the `counts`, in any brackets. `form` says in words what is wanted."""
    try:
        numbers = tuple(float(part) for part in re.split(r"\s*[,;]\s*|\s+", text.strip("()[] \t\r\n")))
    except ValueError:
        numbers = ()
    if len(numbers) not in counts:
        raise InputError(f"{option} takes {form}, not {text!r}.")
    return numbers


def parse_assignments(assignments: list[str] | None) -> dict[str, str]:
    """The values of --set, by name. They stay as typed until the tracker says what names and types it wants."""
    settings = {}
    for assignment in assignments or []:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, not {assignment!r}.")
        settings[key.strip().replace("-", "_")] = value
    return settings


def parse_names(lists: list[str] | None) -> list[str] | None:
    """The names in an option that may be repeated, and may list several each time."""
    if not lists:
        return None
    names = (name.strip() for text in lists for name in re.split("[,;]", text))
    return [name for name in names if name]
