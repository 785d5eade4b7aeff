"""A filter tracker is a design and its settings. Each also runs under the long-term layer."""

from functools import cache
from typing import Any, ClassVar

from aerotrack.core.boxes import Box
from aerotrack.core.settings import extended
from aerotrack.imaging.picture import Picture
from aerotrack.trackers.base import Tracker
from aerotrack.trackers.dcf.loop import DcfLoop
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.target_tracker import TargetTracker

# The layer predicts the place itself, and always follows the scale and the aspect with filters.
_REPLACED = "scaling", "scale_penalty", "momentum", "between_cells"
_LAYER_SCALING = {"scales": 33, "scale_step": 1.03, "scale_rate": 0.025, "scale_width": 0.5}


class DcfTracker(Tracker):
    spec: DcfSpec
    layer_defaults: ClassVar[dict[str, Any]] = {}
    """Settings that differ under the long-term layer."""

    def _start(self, picture: Picture, box: Box) -> TargetTracker:
        return DcfLoop(picture, box, settings=self.settings, spec=self.spec)


@cache
def under_the_layer(kind: type[DcfTracker]) -> type[Tracker]:
    from aerotrack.trackers.dcf.long_term import DcfLocalTracker
    from aerotrack.trackers.longterm.base import LongTermTracker
    from aerotrack.trackers.longterm.settings import LongTermSettings

    class LongTermFilter(LongTermTracker, kind):  # type: ignore[valid-type,misc]
        name = f"{kind.name}-lt"
        settings_class = extended(kind.settings_class, LongTermSettings, **_LAYER_SCALING | kind.layer_defaults)
        settings_class.unused = _REPLACED

        def _local_tracker(self, picture: Picture, box: Box) -> DcfLocalTracker:
            return DcfLocalTracker(picture, box, self.settings, self.spec)

    return LongTermFilter
