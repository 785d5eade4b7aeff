"""Messages and progress. Both go to standard error, which leaves standard output to the data."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import typer
from rich.console import Console

Item = TypeVar("Item")


def say(text: str, style: str | None = None) -> None:
    Console(stderr=True).print(text, style=style, markup=False, highlight=False, emoji=False, soft_wrap=True)


@contextmanager
def progress(items: Iterable[Item], total: int | None, title: str) -> Iterator[Iterable[Item]]:
    """Yields the items, with a bar in a terminal."""
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    hidden = not console.is_terminal
    try:
        with Progress(
            *columns, console=console, transient=True, disable=hidden, redirect_stdout=sys.stdout.isatty()
        ) as bar:
            yield bar.track(items, total, description=title)
    except KeyboardInterrupt:
        say("Interrupted. What was finished is saved.")
        raise typer.Exit(130) from None
