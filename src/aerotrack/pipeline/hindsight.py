"""`--hindsight`: track, track back the other way, and revise each target's track by both runs."""

from collections.abc import Callable, Iterable

import numpy as np

from aerotrack.core.errors import AerotrackError
from aerotrack.core.frames import Frame
from aerotrack.core.results import STATES, State
from aerotrack.core.similarity import Similarity
from aerotrack.core.steps import Step, Target
from aerotrack.core.tracks import Tracks
from aerotrack.imaging.camera import CameraMotion, camera_motion_from
from aerotrack.imaging.picture import Picture
from aerotrack.mot.base import MultiTracker
from aerotrack.mot.marked import NewTracker
from aerotrack.mot.retraced import RetracedTargets
from aerotrack.pipeline.loop import run
from aerotrack.pipeline.plans import Plan
from aerotrack.pipeline.spans import frames_between
from aerotrack.trackers.base import Tracker
from aerotrack.trackers.hindsight.tables import RevisedTable, call_lost, replace_results, revise_table

# A third pass begins this long before the target was last sure, to learn its speed and its looks.
_RUN_UP_SECONDS = 1.0


class _FirstPass:
    """A `MultiTracker` that also gathers what the later passes need, so that no pixels have to be kept."""

    def __init__(self, tracker: MultiTracker, new_tracker: NewTracker) -> None:
        self._tracker = tracker
        self._new_tracker = new_tracker
        self.spare_trackers: dict[int, Tracker] = {}
        """By id. Each has seen its target's first box, and nothing else."""
        self._camera: CameraMotion | None = None
        self.poses: dict[int, Similarity] = {}
        """The camera's, by the frame's number. The trackers share that work."""
        self._pose = Similarity()

    def update(self, frame: Frame, picture: Picture) -> list[Target]:
        if self._camera is None:
            self._camera = camera_motion_from(picture)
        else:
            self._pose = self._camera.measure(picture).after(self._pose)
        self.poses[frame.number] = self._pose
        targets = self._tracker.update(frame, picture)
        for target in targets:
            if target.id not in self.spare_trackers:
                self.spare_trackers[target.id] = self._new_tracker()
                self.spare_trackers[target.id].init(picture, target.result.box)
        return targets


class Hindsight:
    """Runs the passes over one direction of a plan. `on_frame` is called for every frame of each."""

    def __init__(self, planned: Plan, new_tracker: NewTracker, on_frame: Callable[[], None]) -> None:
        self._planned = planned
        self._new_tracker = new_tracker
        self._on_frame = on_frame
        self._marks = {(mark.frame, mark.id) for mark in planned.marks}
        self.fault: AerotrackError | None = None
        """What ended the first pass early. The frames before it are still revised."""

    def tracks(self, frames: Iterable[Frame], tracker: MultiTracker) -> Tracks:
        """Return the revised results of this tracker on these frames, which may come forwards or backwards."""
        first_pass = _FirstPass(tracker, self._new_tracker)
        first = Tracks()
        try:
            self._collect(run(frames, first_pass), first)
        except AerotrackError as error:
            self.fault = error
        if not len(first):
            return first
        begin, end = first["frame"][[0, -1]].tolist()
        second = self._retraced(first_pass, first, end, begin, avoid=Tracks())
        revised = revise_table(first, second, self._marks, first_pass.poses)
        if not revised.first_on_impostor.any():
            return revised.tracks
        self._search_again(first_pass, first, revised)
        call_lost(second, revised.second_on_impostor)
        return revise_table(first, second, self._marks, first_pass.poses).tracks

    def _search_again(self, first_pass: _FirstPass, first: Tracks, revised: RevisedTable) -> None:
        """Mend the first run, which never looked for its target while it held a look-alike."""
        wrong = revised.first_on_impostor
        seconds = abs(first["time"] - first["time"][0])
        sure = (revised.tracks["state"] == STATES.index(State.TRACKING)) & (seconds < seconds[wrong][0])
        last_sure = min(seconds[sure & (first["id"] == key)].max(initial=0) for key in np.unique(first["id"][wrong]))
        covered = (seconds >= last_sure - _RUN_UP_SECONDS) & (seconds <= seconds[wrong][-1])
        guide = revised.tracks.select(covered)
        begin, end = guide["frame"][[0, -1]].tolist()
        third = self._retraced(first_pass, guide, begin, end, avoid=first.select(wrong))
        replace_results(first, wrong, third.select(wrong[covered]))

    def _collect(self, steps: Iterable[Step], tracks: Tracks) -> None:
        for step in steps:
            tracks.add(step)
            self._on_frame()

    def _retraced(self, first_pass: _FirstPass, guide: Tracks, begin: int, end: int, avoid: Tracks) -> Tracks:
        """Track again, from one frame to another. The rows come back in the guide's order."""
        planned = self._planned
        tracker = RetracedTargets(
            first_pass.spare_trackers, guide.by_frame(), self._marks, planned.independent, avoid.by_frame()
        )
        tracks = Tracks()
        self._collect(run(frames_between(planned.recording, begin, end, planned.deblur), tracker), tracks)
        return tracks.select(tracks.order()[np.argsort(guide.order())])
