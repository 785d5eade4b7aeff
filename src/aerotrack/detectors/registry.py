"""Detectors by name. A detector's module, and so its kernels, load only when it is asked for."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from aerotrack.core.errors import InputError

if TYPE_CHECKING:
    from aerotrack.core.arrays import Flags
    from aerotrack.detectors.base import Detector
    from aerotrack.detectors.settings import DetectorSettings

AUTO = "auto"
DETECTORS = {
    AUTO: "auto:AutoDetector",
    "rlcm": "contrast:ContrastDetector",
    "motion": "motion:MotionDetector",
}
"""Each one's class, as `module:Class` in this package."""


def checked_detector(name: str) -> str:
    """The name in lower case, if it is a detector's."""
    from aerotrack.core.settings import suggestion

    plain = str(name).strip().lower()
    if plain not in DETECTORS:
        raise InputError(f"There is no detector {name!r}. {suggestion(plain, list(DETECTORS))}")
    return plain


def detector_class(name: str) -> "Callable[[DetectorSettings, Flags], Detector]":
    """Load it, and compile its kernels if need be."""
    return resolve_name(f"aerotrack.detectors.{DETECTORS[name]}")
