"""SiamRPN (Li et al., CVPR 2018), SiamRPN++ (Li et al., CVPR 2019), and SiamBAN (Chen et al., CVPR 2020)."""

from typing import Annotated

from aerotrack.core.arrays import Floats
from aerotrack.core.boxes import Box
from aerotrack.core.errors import InputError
from aerotrack.core.settings import about, with_defaults
from aerotrack.imaging.crops import Crop, target_probabilities
from aerotrack.imaging.picture import Picture
from aerotrack.networks.extra import Device
from aerotrack.networks.loading import Siamese
from aerotrack.networks.weights import catalogue
from aerotrack.trackers.siamese.base import SiameseTracker
from aerotrack.trackers.siamese.proposals import ProposalLoop, ProposalSettings
from aerotrack.trackers.target_tracker import TargetTracker

# The crop's pixels between two cells of the network's output.
_STRIDE = 8


class RpnSettings(ProposalSettings, frozen=True, kw_only=True):
    """The settings of the region proposal networks and of SiamBAN."""

    search_pixels: Annotated[int, about("The search crop's side in the network", 191, 1023)] = 255
    device: Device = "cpu"

    def __post_init__(self) -> None:
        if self.search_pixels % _STRIDE != _STRIDE - 1:
            raise InputError(f"The setting search_pixels must be one below a multiple of 8, not {self.search_pixels}.")


class RpnLoop(ProposalLoop):
    """Correlates each crop with the kernels that the network made from the first frame's template."""

    def __init__(self, picture: Picture, box: Box, network: Siamese, settings: RpnSettings) -> None:
        super().__init__(picture, box, settings, settings.search_pixels)
        self._network = network
        self._kernels = network.embed(self._template_crop(picture, box).planes())

    def _propose(self, crop: Crop) -> tuple[Floats, Floats]:
        # DaSiamRPN's network has a third output, which its loop reads.
        class_logits, regression, *self._extra_outputs = self._network.match(crop.planes(), self._kernels)
        anchor_free = regression.shape[1] == 4  # One box for each cell, as its distances to the four sides.
        if anchor_free:
            boxes = crop.boxes_from_distances(regression[0], _STRIDE)
        else:
            boxes = crop.boxes_from_anchors(regression[0], _STRIDE)
        return boxes, target_probabilities(class_logits)


class Siamrpn(SiameseTracker):
    """Region proposals on AlexNet."""

    name = "siamrpn"
    checkpoint = catalogue.SIAMRPN
    settings_class = with_defaults(
        RpnSettings, search_pixels=287, shape_penalty=0.16, window_influence=0.4, size_rate=0.3
    )

    def _start(self, picture: Picture, box: Box) -> TargetTracker:
        return RpnLoop(picture, box, self._network, self.settings)


class SiamrpnResnet(Siamrpn):
    """SiamRPN++: region proposals on three levels of ResNet-50."""

    name = "siamrpn++"
    checkpoint = catalogue.SIAMRPN_RESNET
    settings_class = with_defaults(RpnSettings, shape_penalty=0.05, window_influence=0.42, size_rate=0.38)


class SiamrpnMobile(Siamrpn):
    """SiamRPN++ on MobileNetV2."""

    name = "siamrpn++-mobile"
    checkpoint = catalogue.SIAMRPN_MOBILE
    settings_class = with_defaults(RpnSettings, shape_penalty=0.04, window_influence=0.4, size_rate=0.5)


class Siamban(Siamrpn):
    """SiamBAN: a box for each cell, without anchors, on ResNet-50."""

    name = "siamban"
    checkpoint = catalogue.SIAMBAN
    settings_class = with_defaults(RpnSettings, shape_penalty=0.08514, window_influence=0.46325, size_rate=0.44418)
