"""What the filters on a backbone's features share. PyTorch loads only when one is made."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Annotated, Any

from aerotrack.core.settings import Settings, about
from aerotrack.imaging.features.maps import Features
from aerotrack.networks.extra import BackboneName, Device, requiring_deep_extra
from aerotrack.trackers.dcf.base import DcfTracker
from aerotrack.trackers.dcf.spec import DcfSpec

BackboneMaps = Callable[[Sequence[int]], Features]
"""Gives the features that hold the backbone's maps at these strides, in pixels of its input."""


class BackboneSettings(Settings, frozen=True, kw_only=True):
    """Which network gives the features, and where it runs. Each deep tracker adds these to its filter's settings."""

    backbone: BackboneName = "timm/mobilenetv3_small_100.lamb_in1k"
    backbone_zoom: Annotated[float, about("The backbone's input over the window's resolution", 0.25, 4)] = 1.0
    device: Device = "cpu"


class DeepDcfTracker(DcfTracker):
    """A filter tracker whose `spec` needs a backbone, and so is made with the tracker, by `_make_spec`.

    Parameters
    ----------
    **settings
        By name. The subclass's `settings_class` must hold those of `BackboneSettings`.

    Raises
    ------
    AerotrackError
        If PyTorch or the backbone's weights are missing.
    """

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        with requiring_deep_extra(self.name):
            from aerotrack.networks.features import Backbone, DeepFeatures
        backbone = Backbone(self.settings.backbone, self.settings.device)

        def backbone_maps(strides: Sequence[int]) -> Features:
            return DeepFeatures(backbone, strides, self.settings.backbone_zoom)

        self.spec = self._make_spec(backbone_maps)

    @abstractmethod
    def _make_spec(self, maps_at_strides: BackboneMaps) -> DcfSpec:
        """Describe the tracker.

        Parameters
        ----------
        maps_at_strides : callable
            Takes some of the strides 4, 8 and 16, and gives `Features` with the backbone's map at each.

        Returns
        -------
        DcfSpec
            With those among its features.
        """
