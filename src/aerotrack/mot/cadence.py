"""Telling a frame that the user's detector skipped from one in which it found nothing."""

from collections import deque

# The detector's interval is the shortest of this many latest gaps between frames with detections.
_GAPS = 8
# No detector is taken to rest for longer than this.
_LONGEST_REST_SECONDS = 1.1


class Cadence:
    """People run a slow detector on every third frame, or five times a second, and give nothing in between."""

    def __init__(self) -> None:
        self._gaps: deque[int] = deque(maxlen=_GAPS)
        self._frames_since = 0
        self._seconds_since = 0.0
        self._has_begun = False

    def detector_ran(self, found_any: bool, seconds: float) -> bool:
        """Call it for every frame. Until an interval has shown itself, an empty frame is taken to be skipped."""
        self._frames_since += 1
        self._seconds_since += seconds
        rested_too_long = self._seconds_since > _LONGEST_REST_SECONDS
        if found_any:
            if self._has_begun and not rested_too_long:
                self._gaps.append(self._frames_since)
            self._has_begun = True
            self._frames_since = 0
            self._seconds_since = 0.0
            return True
        if not self._gaps:
            return rested_too_long
        return self._frames_since % min(self._gaps) == 0
