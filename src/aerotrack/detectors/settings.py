"""The settings of the detectors. `scan` takes these and the tracker's together."""

from typing import Annotated, Literal

from aerotrack.core.errors import InputError
from aerotrack.core.settings import Settings, about


class DetectorSettings(Settings, frozen=True, kw_only=True):
    """Every detector is given all of them, and reads those that it needs."""

    strong: Annotated[float, about("A detection with this score may start a track", -1e6, 1e6)] = 0.5
    weak: Annotated[float, about("One with this score may continue a track", -1e6, 1e6)] = 0.25
    polarity: Annotated[Literal["bright", "dark", "both"], about("The targets that rlcm looks for")] = "both"
    background_seconds: Annotated[float, about("How long motion's background remembers", 0.05, 600)] = 1.5

    def __post_init__(self) -> None:
        if self.weak > self.strong:
            raise InputError("The setting weak must not exceed strong.")
