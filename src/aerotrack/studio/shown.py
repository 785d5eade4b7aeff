"""What sessions on recordings and on live sources both tell the page."""

import base64
from collections.abc import Mapping
from typing import Any

from aerotrack.core.results import Result


def shown_target(target: int, result: Result) -> dict[str, Any]:
    """One box on the picture."""
    return {"id": target, "box": result.box, "confidence": result.confidence, "state": result.state}


def described(
    frame: int,
    time: float,
    targets: list[dict[str, Any]],
    signals: Mapping[str, float],
    response: bytes,
    status: str | None,
) -> dict[str, Any]:
    """All that goes with a frame's picture. The last three are the selected target's. `status` is why it has no box."""
    return {
        "frame": frame,
        "time": time,
        "targets": targets,
        "signals": {name: None if value is None else float(value) for name, value in signals.items()},
        "response": base64.b64encode(response).decode(),
        "status": status,
    }
