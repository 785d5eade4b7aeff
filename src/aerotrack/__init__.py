"""Follow a target through drone video, in real time, on a CPU.

`create` makes a `Tracker` that takes one frame at a time, and `track` runs one over a whole source. `Scanner` and
`scan` do the same for every small target, with no first box. `batch` tracks many videos. `bench`, `score` and `report`
compare trackers. Every fault in an input raises `AerotrackError`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from aerotrack.core.boxes import Box as Box
    from aerotrack.core.errors import AerotrackError as AerotrackError
    from aerotrack.core.marks import Mark as Mark
    from aerotrack.core.results import Result as Result
    from aerotrack.core.results import State as State
    from aerotrack.core.steps import Step as Step
    from aerotrack.evaluation.bench import bench as bench
    from aerotrack.evaluation.reporting.report import report as report
    from aerotrack.evaluation.scoring import score as score
    from aerotrack.mot.scanner import Scanner as Scanner
    from aerotrack.pipeline.batches import batch as batch
    from aerotrack.pipeline.scanning import scan as scan
    from aerotrack.pipeline.tracking import track as track
    from aerotrack.trackers.base import Tracker as Tracker
    from aerotrack.trackers.registry import create as create

# Each name is imported on first use, so that `import aerotrack` loads neither Numba nor OpenCV.
_HOMES = {
    "AerotrackError": "core.errors",
    "Box": "core.boxes",
    "Mark": "core.marks",
    "Step": "core.steps",
    "batch": "pipeline.batches",
    "Result": "core.results",
    "State": "core.results",
    "Tracker": "trackers.base",
    "bench": "evaluation.bench",
    "report": "evaluation.reporting.report",
    "score": "evaluation.scoring",
    "create": "trackers.registry",
    "track": "pipeline.tracking",
    "scan": "pipeline.scanning",
    "Scanner": "mot.scanner",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("aerotrack")
    if name not in _HOMES:
        raise AttributeError(f"module 'aerotrack' has no attribute {name!r}")
    return getattr(import_module(f"aerotrack.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
