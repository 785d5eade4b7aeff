"""Objects that look just like the target, but were seen beside it. Appearance cannot rule them out, so place does.

Points are complex numbers, x + iy, in pixels. A span is about twice the target's size.
"""

import numpy as np

from aerotrack.core.arrays import Flags, Floats
from aerotrack.core.boxes import Box, overlap
from aerotrack.core.similarity import Similarity
from aerotrack.numerics.motion_model import MotionModel, centres

# A candidate with a lower identity is not taken for a twin.
_LEAST_IDENTITY = 0.35
# Nor is one with less nearness to the twin's predicted place.
_LEAST_NEARNESS = 0.3
# Boxes that overlap a twin's by more than this are on it too.
_SAME_OVERLAP = 0.1

# A twin gets a view of its own when it has been unseen for this long,
_OVERDUE_SECONDS = 0.2
# and is forgotten after this long.
_LIFE_SECONDS = 2.0
# Only the newest this many are followed.
_MOST_TWINS = 8


class Twins:
    """Follows the target's twins while it is missing."""

    def __init__(self) -> None:
        self._tracks: list[MotionModel] = []

    def adopt(self, box: Box, twin: MotionModel, target: MotionModel) -> bool:
        """Follow what is in this box as a twin that was seen earlier, unless the target is nearer. Say if it was."""
        point = complex(*box.centre)
        if abs(point - target.position) < abs(point - twin.position):
            return False
        track = MotionModel(point, box.size, velocity=(point - twin.position) / twin.unseen, sightings=1)
        self._tracks = [*self._tracks, track][-_MOST_TWINS:]
        return True

    def predict(self, camera: Similarity, seconds: float) -> None:
        """Move each on to the next frame."""
        for track in self._tracks:
            track.predict(camera, seconds)
        self._tracks = [track for track in self._tracks if track.unseen < _LIFE_SECONDS]

    def recognise(self, boxes: Floats, identities: Floats, span: float) -> Flags:
        """Say which candidates show a twin, and move the twins to them. One twin accounts for only one object."""
        on_a_twin = np.zeros(len(boxes), np.bool_)
        for track in self._tracks:
            nearness = track.nearness(centres(boxes), span) * (identities > _LEAST_IDENTITY)
            if nearness.max() > _LEAST_NEARNESS:
                box = Box(*boxes[nearness.argmax()].tolist())
                on_a_twin |= overlap(boxes, box) > _SAME_OVERLAP
                if track.unseen:
                    track.update(Box.around(box.centre, track.size))
        return on_a_twin

    def most_overdue(self) -> Box | None:
        """Return where to look for the one that has been unseen the longest, if that is long enough."""
        overdue = [track for track in self._tracks if track.unseen > _OVERDUE_SECONDS]
        return max(overdue, key=lambda track: track.unseen).box if overdue else None
