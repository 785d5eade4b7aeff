"""What sessions on recordings and on live sources both tell the page."""

import base64
from collections.abc import Mapping
from typing import Any

from aerotrack.core.results import Result
from aerotrack.trackers.catalogue import GROUPS, PEERS


def tracker_choices(current: str) -> dict[str, str]:
    """Each name's group."""
    groups = {name: title for title, entries in GROUPS.items() for name in entries if name not in PEERS}
    return groups if current in groups else {current: "Yours"} | groups


def shown_target(target: int, result: Result) -> dict[str, Any]:
    return {"id": target, "box": result.box, "confidence": result.confidence, "state": result.state}


def described(
    frame: int, time: float, targets: list[dict[str, Any]], signals: Mapping[str, float], response: bytes
) -> dict[str, Any]:
    """The signals and the response map are the selected target's."""
    plain = {name: value if value is None else float(value) for name, value in signals.items()}
    return {
        "frame": frame,
        "time": time,
        "targets": targets,
        "signals": plain,
        "response": base64.b64encode(response).decode(),
    }
