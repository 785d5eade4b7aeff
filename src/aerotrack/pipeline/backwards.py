"""Each target's results before its first mark: found backwards, and handed out forwards."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice, takewhile

import numpy as np

from aerotrack.core.frames import Frame, blank_image
from aerotrack.core.steps import Step
from aerotrack.core.threads import ahead
from aerotrack.core.tracks import Tracks
from aerotrack.io.sources.source import Recording
from aerotrack.mot.marked import MarkedTargets, NewTracker
from aerotrack.pipeline.hindsight import Hindsight
from aerotrack.pipeline.loop import run
from aerotrack.pipeline.plans import Plan
from aerotrack.pipeline.spans import prepared


def track_backwards(planned: Plan, new_tracker: NewTracker, hindsight: Hindsight | None) -> Tracks:
    """From each target's first mark down to the plan's start. The mark's own frame is left to the forward run."""
    firsts = {mark.id: mark for mark in reversed(planned.marks)}
    latest_first = sorted(firsts.values(), key=lambda mark: -mark.frame)
    frames = ahead(
        prepared(planned.recording.backwards(int(planned.start.value), latest_first[0].frame), planned.deblur)
    )
    tracker = MarkedTargets(new_tracker, latest_first, planned.independent, backwards=True)
    if hindsight:
        tracks = hindsight.tracks(frames, tracker)
    else:
        tracks = Tracks()
        for step in run(frames, tracker):
            tracks.add(step)
    marked_frames = [firsts[key].frame for key in tracks["id"].tolist()]
    return tracks.select(tracks["frame"] < marked_frames)


def with_earlier(steps: Iterable[Step], earlier: Tracks) -> Iterator[Step]:
    """Add to each step the targets that were found in its frame on the way back."""
    kept = earlier.steps(blank_image((0, 0)))
    waiting = next(kept, None)
    for step in steps:
        while waiting and waiting.frame < step.frame:
            waiting = next(kept, None)
        if waiting and waiting.frame == step.frame:
            step = replace(step, targets=sorted(step.targets + waiting.targets, key=lambda target: target.id))
        yield step


def frames_before(stop: int, planned: Plan, source: Recording, images: bool) -> Iterable[Frame]:
    """From the plan's start up to `stop`. Without `images` they are blank, and only one is decoded, for its size."""
    start = int(planned.start.value)
    if start >= stop:
        return []
    frames: Iterable[Frame]
    if images:
        frames = ahead(prepared(source.forwards(start), planned.deblur))
    else:
        blank = np.zeros_like(next(source.forwards(start)).image)
        frames = (Frame(number, time, blank) for number, time in islice(enumerate(source.times()), start, None))
    end = planned.end
    return takewhile(lambda frame: frame.number < stop and not (end and end.is_before(frame)), frames)
