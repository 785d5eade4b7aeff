"""DARTCF under the long-term layer."""

from functools import partial
from typing import Any

from aerotrack.boxes import Box
from aerotrack.longterm.core import Core
from aerotrack.longterm.settings import LongTermSettings
from aerotrack.parts.picture import Picture
from aerotrack.settings import extended
from aerotrack.trackers.dartcf import DartcfLearner, DartcfSettings
from aerotrack.trackers.filter_core import FilterCore
from aerotrack.trackers.long_term import LongTermTracker


class DartcfLt(LongTermTracker):
    name = "dartcf-lt"
    # The layer decides when to learn. The paper's gate can stay shut for good.
    settings_class = extended(DartcfSettings, LongTermSettings, update_gate=False, max_resolution=150)

    def _core(self, picture: Picture, box: Box) -> Core[Any]:
        return FilterCore(picture, box, self.settings, partial(DartcfLearner, self.settings))
