"""Failures as the page and the terminal get them."""

import logging
import traceback
from functools import lru_cache

from aerotrack.core.errors import AerotrackError, described
from aerotrack.trackers.crashes import TrackerCrash

_log = logging.getLogger("aerotrack")


def reported(error: BaseException) -> str:
    """Return a sentence for the page. An error that was not raised on purpose has its traceback printed too."""
    is_expected = isinstance(error, AerotrackError) and not isinstance(error, TrackerCrash)
    if is_expected:
        return str(error)
    _print_once("".join(traceback.format_exception(error)).rstrip())
    return f"{described(error).rstrip('.')}. The terminal has the traceback."


@lru_cache
def _print_once(text: str) -> None:
    """The page asks again and again, and may meet the same error each time."""
    _log.error("%s", text)
