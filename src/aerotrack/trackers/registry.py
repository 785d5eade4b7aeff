"""Trackers by name. A tracker's module, and so its kernels, load only when it is asked for."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from aerotrack.core.errors import InputError
from aerotrack.core.settings import suggestion
from aerotrack.trackers.catalogue import FILTERS, PEERS, TRACKERS
from aerotrack.trackers.crashes import naming_crashes

if TYPE_CHECKING:
    from aerotrack.trackers.base import Tracker

DEFAULT = "auto"
"""Stands for the best tracker whose weights are present."""
BEST = "lightfc-lt"
"""The most accurate tracker that runs in real time."""
FALLBACK = "dartcf-lt"
"""The best tracker that needs no weights."""
LONG_TERM = "-lt"
"""After a correlation filter's name, this puts it under the long-term layer."""


def create(name: str = DEFAULT, /, **settings: Any) -> "Tracker":
    """Make a tracker for one target.

    Parameters
    ----------
    name : str, default "auto"
        One that ``aerotrack list`` shows, a correlation filter's with ``-lt`` after it, or ``module:Class`` for a
        class of your own. ``"auto"`` is the first of ``"lightfc-lt"``, ``"nanotrack-lt"`` and ``"dartcf-lt"`` whose
        weights are present.
    **settings
        By the names that ``aerotrack list NAME`` shows. A class of your own gets them as keyword arguments, with
        text converted to the types that its signature gives.

    Returns
    -------
    Tracker
        Call its `init` with the first frame, and its `update` with each later one.

    Raises
    ------
    AerotrackError
        If there is no such tracker or setting, a value is not allowed, or weights or packages are missing. If a class
        of your own raises, then or later, the message has the file and the line, and its error is the `__cause__`.

    Examples
    --------
    >>> tracker = aerotrack.create("dartcf-lt", search_budget=4)
    >>> first = tracker.init(frame, (412, 230, 48, 26))
    >>> result = tracker.update(next_frame, elapsed=1 / 30)
    """
    from aerotrack.trackers.foreign import ForeignTracker, users_subclass

    kind = tracker_class(str(name))
    if not is_native(kind):
        return ForeignTracker(name, kind, settings)
    if "self" in settings:  # Python would take it for the tracker itself.
        raise InputError("There is no setting 'self'.")
    if kind.__module__.startswith("aerotrack."):
        return kind(**settings)
    return users_subclass(name, kind, settings)


def is_native(kind: Any) -> bool:
    """Return whether what `tracker_class` gave is a subclass of `Tracker`."""
    from aerotrack.trackers.base import Tracker

    return isinstance(kind, type) and issubclass(kind, Tracker)


def tracker_class(name: str) -> Any:
    """Import the class behind a name.

    Parameters
    ----------
    name : str
        As for `create`.

    Returns
    -------
    type
        A subclass of `Tracker`, or whatever a plugin or ``module:Class`` names.

    Raises
    ------
    AerotrackError
        If there is no such tracker, or it cannot be imported.
    """
    built_in = TRACKERS | PEERS
    key = resolved(name).lower()
    filter_name = key.removesuffix(LONG_TERM)
    if key.endswith(LONG_TERM) and filter_name in FILTERS:
        from aerotrack.trackers.dcf.base import long_term_variant

        return long_term_variant(tracker_class(filter_name))
    if key in built_in:
        return resolve_name(f"aerotrack.trackers.{built_in[key].location}")

    location = name.replace(".py:", ":") if ":" in name else plugins().get(name)
    if location is None:
        hint = suggestion(name, [DEFAULT, *built_in, *plugins()])
        raise InputError(f"There is no tracker {name!r}. {hint} One of your own is named module:Class.")
    with naming_crashes(name, "to load"):
        kind = resolve_name(location)
    if not callable(kind):
        raise InputError(f"{name} is not a class. A tracker of your own is named module:Class.")
    return kind


def resolved(name: str) -> str:
    """Return the name of the tracker that ``"auto"`` stands for on this machine. Any other name stands for itself."""
    if name.lower() != DEFAULT:
        return name
    from aerotrack.networks.weights.catalogue import LIGHTFC, NANOTRACK
    from aerotrack.networks.weights.store import find

    if not find(NANOTRACK):
        return FALLBACK
    return BEST if find(LIGHTFC) else "nanotrack-lt"


def plugins() -> dict[str, str]:
    """Return the ``module:Class`` of each tracker that another installed package offers, by its name."""
    from importlib.metadata import entry_points

    return {point.name: point.value for point in entry_points(group="aerotrack.trackers")}
