"""Following a target's size by running its filter at several scales, as SAMF, SRDCF and BACF do."""

from collections.abc import Callable

from aerotrack.trackers.dcf.correlation_filter import TrainingSample
from aerotrack.trackers.dcf.settings import SEARCHES, FilterSettings


class ScaleSearch:
    """Finds the scale with the highest peak. Unless it is `needed` and the settings ask for it, it tries only one.

    A full search tries every level. Climbing stops where the peak no longer rises, and finds the same level when the
    peaks rise to a single top.
    """

    def __init__(self, settings: FilterSettings, needed: bool) -> None:
        searching = needed and settings.scaling in SEARCHES
        self._levels_each_way = settings.scales // 2 if searching else 0
        self._climbing = settings.scaling == "climb"
        self._step = settings.scale_step
        self._penalty = settings.scale_penalty
        self._last_direction = 1  # 1 for larger, and -1 for smaller. It is tried first, as a zoom tends to go on.

    def best(self, detect_at: Callable[[float], TrainingSample]) -> TrainingSample:
        """Return the best detection. `detect_at` runs the filter on a window that is larger by the given factor."""
        unscaled = detect_at(1.0)
        best = unscaled
        for direction in (self._last_direction, -self._last_direction):
            for level in range(1, self._levels_each_way + 1):
                candidate = detect_at(self._step ** (direction * level))
                height = candidate.peak.height
                if best is unscaled:
                    height *= self._penalty
                if height > best.peak.height:
                    best = candidate
                    self._last_direction = direction
                elif self._climbing:
                    break
            if self._climbing and best is not unscaled:
                break
        return best
