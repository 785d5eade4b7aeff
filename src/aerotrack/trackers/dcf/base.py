"""A filter tracker is a `DcfSpec` and its settings. Each also runs under the long-term layer."""

from functools import cache
from typing import Any, ClassVar

from aerotrack.core.boxes import Box
from aerotrack.core.settings import extended
from aerotrack.imaging.picture import Picture
from aerotrack.trackers.base import Tracker
from aerotrack.trackers.dcf.loop import DcfLoop
from aerotrack.trackers.dcf.settings import SCALE_FILTER_VALUES
from aerotrack.trackers.dcf.spec import DcfSpec
from aerotrack.trackers.target_tracker import TargetTracker

# The long-term layer predicts the place itself, and always follows the scale and the aspect with filters.
# So these settings would do nothing there,
_UNUSED_IN_LONG_TERM = ("scaling", "scale_penalty", "momentum", "between_cells")
# and these need values that suit a scale filter, even where the paper searches over a few scales.
_LONG_TERM_SCALING = {"scaling": "fine", **SCALE_FILTER_VALUES}


class DcfTracker(Tracker):
    """The base of every correlation-filter tracker. A subclass gives its `name`, `settings_class` and `spec`.

    Attributes
    ----------
    spec : DcfSpec
        Its filter, features and window.
    long_term_defaults : dict
        The defaults that differ under the long-term layer, by the setting's name.
    """

    spec: DcfSpec
    long_term_defaults: ClassVar[dict[str, Any]] = {}

    def _start(self, picture: Picture, box: Box) -> TargetTracker:
        return DcfLoop(picture, box, self.settings, self.spec)


@cache
def long_term_variant(kind: type[DcfTracker]) -> type[Tracker]:
    """Make the long-term variant of a filter tracker.

    Parameters
    ----------
    kind : type
        A subclass of `DcfTracker`.

    Returns
    -------
    type
        A tracker whose name ends in ``-lt``. It has the filter's settings and the long-term layer's.
    """
    from aerotrack.trackers.dcf.long_term import DcfLocalTracker
    from aerotrack.trackers.longterm.base import LongTermTracker
    from aerotrack.trackers.longterm.settings import LongTermSettings

    defaults = _LONG_TERM_SCALING | kind.long_term_defaults

    class LongTermFilter(LongTermTracker, kind):  # type: ignore[valid-type,misc]
        """The filter proposes boxes, and the long-term layer chooses among them."""

        name = f"{kind.name}-lt"
        settings_class = extended(kind.settings_class, LongTermSettings, **defaults)
        settings_class.unused = (*kind.settings_class.unused, *_UNUSED_IN_LONG_TERM)

        def _local_tracker(self, picture: Picture, box: Box) -> DcfLocalTracker:
            return DcfLocalTracker(picture, box, self.settings, self.spec)

    return LongTermFilter
