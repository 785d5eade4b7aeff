"""SiamFC (Bertinetto et al., ECCV Workshops 2016), and SCSAtt (Rahman, Fiaz and Jung, IEEE Access 2020)."""

from aerotrack.core.arrays import Floats, Pair
from aerotrack.core.boxes import Box
from aerotrack.core.settings import with_defaults
from aerotrack.imaging.crops import Crop
from aerotrack.imaging.picture import Picture
from aerotrack.networks.loading import Siamese
from aerotrack.networks.weights import catalogue
from aerotrack.trackers.siamese.base import SiameseTracker
from aerotrack.trackers.siamese.responses import ResponseLoop, ResponseSettings
from aerotrack.trackers.target_tracker import TargetTracker

# The crop's pixels between two cells of the response.
_STRIDE = 8
# The search crop's side is this many pixels more than the template's, which gives the paper's 17 × 17 response.
_SEARCH_MARGIN = 128


class SiamfcLoop(ResponseLoop):
    """Cross-correlates the features of a crop at each scale with those of the first frame's template."""

    def __init__(
        self, picture: Picture, box: Box, network: Siamese, settings: ResponseSettings, template_pixels: int
    ) -> None:
        self._network = network
        self._template_pixels = template_pixels
        self._fill = picture.mean_colour()
        template = Crop.around(picture, box, template_pixels, self._fill, context=template_pixels)
        self._kernels = network.embed(template.planes(rgb=True))
        super().__init__(picture, box, settings)

    def _respond(self, picture: Picture, zooms: list[float]) -> tuple[list[Floats], Pair]:
        side = self._template_pixels + _SEARCH_MARGIN
        crops = [
            Crop.around(picture, self._box, side, self._fill, context=self._template_pixels / zoom) for zoom in zooms
        ]
        cell_size = tuple(crops[0].step * _STRIDE)
        return [self._match(crop) for crop in crops], cell_size

    def _match(self, crop: Crop) -> Floats:
        outputs = self._network.match(crop.planes(rgb=True), self._kernels)
        return outputs[0][0, 0]  # Of the one image in the batch, and its one channel.


class Siamfc(SiameseTracker):
    """The fully convolutional Siamese network, on AlexNet."""

    name = "siamfc"
    checkpoint = catalogue.SIAMFC
    settings_class = with_defaults(ResponseSettings)

    def _start(self, picture: Picture, box: Box) -> TargetTracker:
        return SiamfcLoop(picture, box, self._network, self.settings, self.checkpoint.template_pixels)


class Scsatt(Siamfc):
    """SiamFC with channel and spatial attention on the template."""

    name = "scsatt"
    checkpoint = catalogue.SCSATT
    settings_class = with_defaults(ResponseSettings, window_influence=0.27)
