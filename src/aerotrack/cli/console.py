"""Tables on standard output; messages and progress on standard error."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from typing import TextIO, TypeVar

import typer
from rich.console import Console

Item = TypeVar("Item")

# The exit status after Ctrl-C, as shells give it.
INTERRUPTED = 130
_UNFOLDED_WIDTH = 1000


def is_terminal(stream: TextIO | None) -> bool:
    """A standard stream is None when it was closed before the command began."""
    return stream is not None and stream.isatty()


def say(text: str, style: str | None = None) -> None:
    """Tell the user something. If the terminal is gone, the work of closing the outputs goes on."""
    with suppress(OSError):
        Console(stderr=True).print(text, style=style, markup=False, highlight=False, emoji=False, soft_wrap=True)


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    """In a pipe, no cell is folded."""
    from rich import box
    from rich.table import Column, Table

    columns = (Column(name, overflow="fold") for name in header)
    table = Table(
        *columns, title=title, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False, padding=(0, 1, 0, 0)
    )
    for row in rows:
        table.add_row(*map(str, row))
    Console(markup=False, emoji=False, width=None if is_terminal(sys.stdout) else _UNFOLDED_WIDTH).print(table)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int | None], None]]:
    """Yields a function that takes the amounts done and in all. The bar shows only in a terminal."""
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    hidden = not console.is_terminal
    shared_screen = is_terminal(sys.stdout)
    try:
        with Progress(*columns, console=console, transient=True, disable=hidden, redirect_stdout=shared_screen) as bar:
            task = bar.add_task(title, total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)
    except KeyboardInterrupt:
        say("Interrupted. What was finished is saved.")
        raise typer.Exit(INTERRUPTED) from None


@contextmanager
def progress_counter(title: str, total: int | None) -> Iterator[Callable[[], None]]:
    """Yields a function that counts one more on a bar."""
    done = count(1)
    with progress_bar(title) as advance:
        yield lambda: advance(next(done), total)


def counted(items: Iterable[Item], count_one: Callable[[], None]) -> Iterator[Item]:
    """Pass the items on, and count each."""
    for item in items:
        count_one()
        yield item


@contextmanager
def progress(items: Iterable[Item], total: int | None, title: str) -> Iterator[Iterable[Item]]:
    """Yields the items, counting them on a bar."""
    with progress_counter(title, total) as count_one:
        yield counted(items, count_one)
