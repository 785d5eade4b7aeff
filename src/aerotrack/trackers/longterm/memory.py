"""All that the long-term layer knows about one target and its surroundings."""

from dataclasses import dataclass, field

from aerotrack.core.similarity import Similarity
from aerotrack.trackers.longterm.identity import Identity
from aerotrack.trackers.longterm.lookalikes.background_check import BackgroundCheck
from aerotrack.trackers.longterm.lookalikes.distractors import Distractors
from aerotrack.trackers.longterm.lookalikes.twins import Twins
from aerotrack.trackers.longterm.motion import TargetMotion
from aerotrack.trackers.longterm.search import Search
from aerotrack.trackers.longterm.status import TrackStatus


@dataclass
class Memory:
    """The loop writes to it, and each frame's `Finder` goes by it."""

    identity: Identity
    search: Search
    distractors: Distractors
    motion: TargetMotion
    status: TrackStatus
    background_check: BackgroundCheck
    twins: Twins = field(default_factory=Twins)

    def predict(self, camera: Similarity, seconds: float) -> None:
        """Move all that has a place on to the next frame."""
        for part in (self.motion, self.distractors, self.twins, self.background_check, self.search):
            part.predict(camera, seconds)
