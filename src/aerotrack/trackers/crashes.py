"""A crash in a user's own tracker, as one message with the file and the line."""

import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from aerotrack.core.errors import AerotrackError, described

_PACKAGE_FOLDERS = {"site-packages", "dist-packages"}


class TrackerCrash(AerotrackError, RuntimeError):
    """Its `__cause__` is what the tracker raised. The VOT toolkit reports a RuntimeError, but hangs on most others."""


@contextmanager
def naming_crashes(tracker: str, doing: str) -> Iterator[None]:
    """Run a user's code. `doing` follows the word "failed" in the message."""
    try:
        yield
    except (Exception, SystemExit) as error:
        place = _place_of(error)
        is_our_refusal = isinstance(error, AerotrackError) and not place
        if is_our_refusal:
            raise
        where = f" at {place}" if place else ""
        raise TrackerCrash(f"{tracker} failed {doing}{where}: {described(error).rstrip()}") from error


def _place_of(error: BaseException) -> str | None:
    """The last line of the user's that ran, and not that of a library which it called."""
    if isinstance(error, SyntaxError) and error.filename and Path(error.filename).is_file():
        return f"{error.filename}, line {error.lineno}"
    place = None
    own_package = None
    for frame, line in traceback.walk_tb(error.__traceback__):
        file = Path(frame.f_code.co_filename)
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if package == "aerotrack" or not file.is_file() or _is_pythons(file):
            continue
        own_package = own_package or package  # A plugin is installed, as libraries are, but it is entered first.
        if package == own_package or not _is_installed(file):
            place = f"{file}, line {line}"
    return place


def _is_installed(file: Path) -> bool:
    return not _PACKAGE_FOLDERS.isdisjoint(file.parts)


def _is_pythons(file: Path) -> bool:
    return file.is_relative_to(sysconfig.get_path("stdlib")) and not _is_installed(file)
