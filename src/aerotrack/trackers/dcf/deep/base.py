"""What the filters on a backbone's features share. PyTorch loads only when one is made."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Annotated, Any

from aerotrack.core.settings import Settings, about
from aerotrack.imaging.features.maps import Features
from aerotrack.networks.extra import BackboneName, Device, needing_the_extra
from aerotrack.trackers.dcf.base import DcfTracker
from aerotrack.trackers.dcf.spec import DcfSpec

Levels = Callable[[Sequence[int]], Features]
"""Gives the backbone's maps at these strides."""


class BackboneSettings(Settings, frozen=True, kw_only=True):
    backbone: BackboneName = "timm/mobilenetv3_small_100.lamb_in1k"
    backbone_zoom: Annotated[float, about("The backbone's input over the window's resolution", 0.25, 4)] = 1.0
    device: Device = "cpu"


class DeepDcfTracker(DcfTracker):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        with needing_the_extra(self.name):
            from aerotrack.networks.features import Backbone, DeepFeatures
        backbone = Backbone(self.settings.backbone, self.settings.device)
        self.spec = self._design(lambda strides: DeepFeatures(backbone, strides, self.settings.backbone_zoom))

    @abstractmethod
    def _design(self, levels: Levels) -> DcfSpec: ...
