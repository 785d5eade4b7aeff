"""The ways in which a filter follows its target's size."""

from collections.abc import Callable

from aerotrack.core.boxes import Box
from aerotrack.imaging.picture import Picture
from aerotrack.trackers.dcf.correlation_filter import TrainingSample
from aerotrack.trackers.dcf.scale import ScaleCorrelator, ScaleFilter, Sizer
from aerotrack.trackers.dcf.settings import FilterSettings


class ZoomSearch:
    """Tries the window at several sizes. Climbing finds the same one when the peaks rise to a single top."""

    def __init__(self, settings: FilterSettings, needed: bool) -> None:
        self._reach = settings.scales // 2 if needed and settings.scaling in ("search", "climb") else 0
        self._step, self._climbing, self._way = settings.scale_step, settings.scaling == "climb", 1
        self._penalty = settings.scale_penalty

    def best(self, look: Callable[[float], TrainingSample]) -> TrainingSample:
        best = unchanged = look(1.0)
        for way in (self._way, -self._way):
            for level in range(1, self._reach + 1):
                other = look(self._step ** (way * level))
                if other.peak.height * (self._penalty if best is unchanged else 1) > best.peak.height:
                    best, self._way = other, way
                elif self._climbing:
                    break
            if self._climbing and best is not unchanged:
                break
        return best


def sizer_for(picture: Picture, box: Box, s: FilterSettings) -> Sizer | None:
    if s.scaling == "kernel":
        return ScaleCorrelator(picture, box.centre, box.size, s.scales, s.scale_step, s.scale_rate)
    if s.scaling in ("filter", "fine"):
        step = s.scale_step, s.scale_step
        return ScaleFilter(
            picture, box.centre, box.size, s.scales, step, s.scale_rate, s.scale_width, s.scaling == "fine"
        )
    return None
