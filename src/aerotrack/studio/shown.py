"""What sessions on recordings and on live sources both tell the page."""

import base64
from collections.abc import Mapping
from typing import Any

from aerotrack.core.results import Result
from aerotrack.trackers.catalogue import GROUPS, PEERS


def tracker_choices(current: str) -> dict[str, str]:
    """Each name that the page offers, with the title of its group."""
    groups = {name: title for title, entries in GROUPS.items() for name in entries if name not in PEERS}
    return groups if current in groups else {current: "Yours"} | groups


def shown_target(target: int, result: Result) -> dict[str, Any]:
    """One box on the picture."""
    return {"id": target, "box": result.box, "confidence": result.confidence, "state": result.state}


def described(
    frame: int, time: float, targets: list[dict[str, Any]], signals: Mapping[str, float], response: bytes
) -> dict[str, Any]:
    """All that goes with a frame's picture. The signals and the response map are the selected target's."""
    return {
        "frame": frame,
        "time": time,
        "targets": targets,
        "signals": {name: None if value is None else float(value) for name, value in signals.items()},
        "response": base64.b64encode(response).decode(),
    }
