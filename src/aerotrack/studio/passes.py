"""One tracker on its way from one box."""

from dataclasses import replace

from aerotrack.core.boxes import Box
from aerotrack.core.frames import Frame
from aerotrack.core.results import Result
from aerotrack.core.steps import Target
from aerotrack.imaging.picture import Picture
from aerotrack.studio.pictures import packed_map
from aerotrack.studio.project import Project
from aerotrack.trackers.registry import create


class Pass:
    """It starts on the first frame that it is shown, and can be taken up again after a pause."""

    def __init__(self, project: Project, target: int, box: Box) -> None:
        self._tracker = create(project.tracker, **project.settings)
        self._tracker.explaining = True
        self._target = target
        self._box = box
        self._last_time = 0.0
        self.frames_done = 0

    def update(self, frame: Frame) -> Target:
        """It keeps its own time, since its last frame need not be the one that the loop saw last."""
        if self.frames_done:
            result = self._tracker.update(Picture(frame.image, abs(frame.time - self._last_time) or None, frame.pose))
        else:
            result = self._tracker.init(Picture(frame.image, pose=frame.pose), self._box)
        self._last_time = frame.time
        self.frames_done += 1
        return Target(self._target, "", result)


def explained(result: Result) -> tuple[Result, bytes]:
    """The result with all its signals, and its response map as the page gets it. Neither holds the tracker's memory."""
    if result.insight is None:
        return result, b""
    response, signals = result.insight()
    return replace(result, diagnostics={**signals, **result.diagnostics}, insight=None), packed_map(response)
