"""Trackers by name. A tracker's module, and so its kernels, load only when it is asked for."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from aerotrack.core.errors import InputError
from aerotrack.core.settings import suggestion
from aerotrack.trackers.catalogue import FILTERS, PEERS, TRACKERS

if TYPE_CHECKING:
    from aerotrack.trackers.base import Tracker

DEFAULT, FALLBACK = "auto", "dartcf-lt"
LONG_TERM = "-lt"


def plugins() -> dict[str, str]:
    """The `module:Class` of each tracker that another installed package offers."""
    from importlib.metadata import entry_points

    return {point.name: point.value for point in entry_points(group="aerotrack.trackers")}


def resolved(name: str) -> str:
    """`auto` stands for the best tracker whose weights are present. Other names stand for themselves."""
    if name.lower() != DEFAULT:
        return name
    from aerotrack.networks.weights.catalogue import NANOTRACK
    from aerotrack.networks.weights.store import find

    return "nanotrack-lt" if find(NANOTRACK) else FALLBACK


def tracker_class(name: str) -> Any:
    """The class behind a built-in name, a plugin's name or `module:Class`."""
    built_in = TRACKERS | PEERS
    known = resolved(name).lower()
    if known.endswith(LONG_TERM) and (short := known.removesuffix(LONG_TERM)) in FILTERS:
        from aerotrack.trackers.dcf.base import under_the_layer

        return under_the_layer(tracker_class(short))
    if entry := built_in.get(known):
        return resolve_name(f"aerotrack.trackers.{entry.location}")
    location = name.replace(".py:", ":") if ":" in name else plugins().get(name)
    if location is None:
        hint = suggestion(name, [DEFAULT, *built_in, *plugins()])
        raise InputError(f"There is no tracker {name!r}. {hint} One of your own is named module:Class.")
    try:
        return resolve_name(location)
    except (ImportError, AttributeError, ValueError, SyntaxError) as error:
        raise InputError(f"Cannot load the tracker {name}: {error}.") from error


def create(name: str = DEFAULT, /, **settings: Any) -> "Tracker":
    """A new tracker. `aerotrack list` shows the names, and `aerotrack list NAME` the settings."""
    from aerotrack.trackers.base import Tracker
    from aerotrack.trackers.foreign import ForeignTracker

    kind = tracker_class(str(name))
    if isinstance(kind, type) and issubclass(kind, Tracker):
        return kind(**settings)
    return ForeignTracker(name, kind, settings)
