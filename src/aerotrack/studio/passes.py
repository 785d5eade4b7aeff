"""One tracker on its way from one box."""

from dataclasses import replace
from numbers import Real

from aerotrack.core.boxes import Box
from aerotrack.core.errors import AerotrackError
from aerotrack.core.frames import Frame
from aerotrack.core.results import Result
from aerotrack.imaging.picture import Picture
from aerotrack.studio.faults import reported
from aerotrack.studio.pictures import packed_map
from aerotrack.studio.project import Project
from aerotrack.trackers.base import Tracker
from aerotrack.trackers.registry import create


class Pass:
    """It starts on the first frame that it is shown, and can be taken up again after a pause."""

    def __init__(self, project: Project, target: int, box: Box) -> None:
        self._project = project
        self._target = target
        self._box = box
        self._tracker: Tracker | None = None
        self._last_time = 0.0
        self.frames_done = 0

    def update(self, frame: Frame) -> tuple[Result, bytes]:
        """Return the result and its response map. However the tracker fails, that is an `AerotrackError`."""
        try:
            found = _explained(self._tracked(frame))
        except Exception as error:
            raise AerotrackError(f"Target {self._target} failed: {reported(error)}") from error
        self._last_time = frame.time
        self.frames_done += 1
        return found

    def _tracked(self, frame: Frame) -> Result:
        """It keeps its own time, since its last frame need not be the one that the loop saw last."""
        if self._tracker:
            return self._tracker.update(Picture(frame.image, abs(frame.time - self._last_time) or None, frame.pose))
        self._tracker = create(self._project.tracker, **self._project.settings)
        self._tracker.explaining = True
        return self._tracker.init(Picture(frame.image, pose=frame.pose), self._box)


def _explained(result: Result) -> tuple[Result, bytes]:
    """The result with all its signals, and its response map as the page gets it. Neither holds the tracker's memory."""
    signals = dict(result.diagnostics)
    packed = b""
    if result.insight:
        response, inner_signals = result.insight()
        signals = {**inner_signals, **signals}
        packed = packed_map(response)
    numbers = {name: value for name, value in signals.items() if isinstance(value, Real)}
    return replace(result, diagnostics=numbers, insight=None), packed
