"""Keeps two things from a target tracker: boxes too small or thin to model, and frames that repeat the last."""

from collections.abc import Callable
from dataclasses import replace

from aerotrack.core.arrays import Pair
from aerotrack.core.boxes import Box
from aerotrack.core.results import Result, State
from aerotrack.imaging.picture import Picture
from aerotrack.trackers.target_tracker import TargetTracker

# A box is widened until each side has this many pixels,
_SMALLEST_SIDE = 6.0
# and its longer side is at most this many times its shorter.
_LONGEST_ASPECT = 8
# However small the given box, the reported sides keep this share of the followed ones, and so an area.
_LEAST_SHARE = 1e-6
# The tracker is told of at most this much time in repeated frames, so that it predicts no great leap after a freeze.
_MOST_SKIPPED_SECONDS = 0.5


class Guarded:
    """A small or thin target is followed together with its surroundings. A repeated frame keeps its result."""

    _last: Result
    _last_glimpse: bytes
    """A sample of the pixels round the last result's box."""
    _skipped_seconds: float
    """Of repeated frames, since the tracker last saw one."""
    _side_shares: Pair
    """The target's width and height, over those of the box that is followed."""

    def __init__(self, picture: Picture, box: Box, start: Callable[[Picture, Box], TargetTracker]) -> None:
        followed = self._take_given_box(picture, box)
        self._inner = start(picture, followed)

    def correct(self, picture: Picture, box: Box) -> None:
        followed = self._take_given_box(picture, box)
        self._inner.correct(picture, followed)

    def update(self, picture: Picture) -> Result:
        if self._repeats_last_frame(picture):
            self._skipped_seconds = min(self._skipped_seconds + picture.elapsed, _MOST_SKIPPED_SECONDS)
            return self._last
        result = self._inner.update(picture.after_gap(self._skipped_seconds))
        if self._side_shares != (1, 1):
            result = replace(result, box=self._narrowed(result.box))
        self._remember(picture, result)
        return result

    def _repeats_last_frame(self, picture: Picture) -> bool:
        """Whether nothing has changed round the target. A lost target could be anywhere, so then every frame is new."""
        if self._last.state == State.LOST:
            return False
        return picture.glimpse(self._last.box).tobytes() == self._last_glimpse

    def _take_given_box(self, picture: Picture, box: Box) -> Box:
        """Make a given box the last result, and return the perhaps wider one that the tracker is to follow."""
        least_side = max(_SMALLEST_SIDE, max(box.size) / _LONGEST_ASPECT)
        followed = Box.around(box.centre, (max(box.w, least_side), max(box.h, least_side)))
        self._side_shares = (max(box.w / followed.w, _LEAST_SHARE), max(box.h / followed.h, _LEAST_SHARE))
        self._remember(picture, Result(box, 1.0, State.TRACKING))
        return followed

    def _narrowed(self, followed: Box) -> Box:
        """Return the target's own box, within the wider one that is followed."""
        width_share, height_share = self._side_shares
        return Box.around(followed.centre, (followed.w * width_share, followed.h * height_share))

    def _remember(self, picture: Picture, result: Result) -> None:
        self._last = result
        self._last_glimpse = picture.glimpse(result.box).tobytes()
        self._skipped_seconds = 0.0
