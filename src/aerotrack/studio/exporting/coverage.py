"""How much of the work an export can hold, and the words for what it lacks."""

import numpy as np

from aerotrack.studio.timeline import ABSENT, DOUBTFUL, PENDING, Timeline

# A sentence names at most this many targets, so that it stays short.
_NAMED_TARGETS = 5


class Coverage:
    """Of a timeline as it is now."""

    def __init__(self, timeline: Timeline) -> None:
        tracked = np.zeros(timeline.length, np.bool_)
        absent = np.zeros_like(tracked)
        waiting = np.zeros_like(tracked)
        doubtful = np.zeros_like(tracked)
        self._pending: dict[int, int] = {}
        for target in timeline.project.labels:
            codes = timeline.codes(target)
            tracked |= codes < ABSENT
            absent |= codes == ABSENT
            waiting |= codes == PENDING
            doubtful |= np.isin(codes, DOUBTFUL)
            if count := np.count_nonzero(codes == PENDING):
                self._pending[target] = int(count)

        known = np.flatnonzero(tracked | absent)
        self.span = range(known[0], known[-1] + 1) if tracked.any() else range(0)
        """From the first frame of which anything is known to the last."""
        self.complete = known[~waiting[known]]
        """The frames in which no target is still to be tracked."""
        self._incomplete = int(waiting.sum())
        self._doubtful = int(doubtful[self.complete].sum())
        self.usable = len(self.complete) - self._doubtful
        """How many frames a training set gets. `record` leaves out the doubtful ones."""

    def unfinished(self) -> str:
        """Which targets have frames left to track. Empty if none has."""
        parts = [f"target {target} has {_frames(count)} to track" for target, count in self._pending.items()]
        if len(parts) > _NAMED_TARGETS:
            parts[_NAMED_TARGETS:] = [f"and {len(parts) - _NAMED_TARGETS} more"]
        return f"Not finished: {', '.join(parts)}." if parts else ""

    def left_out(self) -> str:
        """What a training set lacks. Empty if it lacks nothing."""
        parts = []
        if self._incomplete:
            parts.append(f"{_frames(self._incomplete)} in which a target is not tracked yet")
        if self._doubtful:
            parts.append(f"{_frames(self._doubtful)} in which a target is uncertain or lost")
        return f"It leaves out {', and '.join(parts)}." if parts else ""

    def summary(self, for_training: bool) -> str:
        """What an export holds and what it lacks, to follow its name."""
        if for_training:
            return f"holds {_frames(self.usable)}. {self.left_out()}".strip()
        return f"holds every tracked frame. {self.unfinished()}".strip()


def _frames(count: int) -> str:
    return "1 frame" if count == 1 else f"{count} frames"
