"""SAM 2.1 tiny (Ravi et al., 2024) under the long-term layer. PyTorch loads only when one is made."""

from typing import Annotated, Any

from aerotrack.core.boxes import Box
from aerotrack.core.errors import InputError
from aerotrack.core.settings import about
from aerotrack.imaging.picture import Picture
from aerotrack.networks.extra import requiring_deep_extra
from aerotrack.networks.weights.catalogue import SAM2
from aerotrack.networks.weights.store import verified_folder
from aerotrack.trackers.longterm.base import LongTermTracker
from aerotrack.trackers.longterm.local_tracker import LocalTracker
from aerotrack.trackers.longterm.settings import LongTermSettings

# In pixels: the stride of the encoder's last stage, which must divide the crop.
_ENCODER_STRIDE = 32


class Sam2Settings(LongTermSettings, frozen=True, kw_only=True):
    """The layer's settings, and the crop's."""

    resolution: Annotated[int, about("The crop's side in the network, a multiple of 32", 96, 1024)] = 224
    padding: Annotated[float, about("The crop's side over the root of the target's area", 2, 10)] = 5.0

    def __post_init__(self) -> None:
        if self.resolution % _ENCODER_STRIDE != 0:
            raise InputError(f"The setting resolution must be a multiple of 32, not {self.resolution}.")


class Sam2(LongTermTracker):
    """The slowest of the long-term trackers, and the one that gives masks."""

    name = "sam2"
    settings_class = Sam2Settings

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        folder = verified_folder(SAM2)
        with requiring_deep_extra(self.name):
            from aerotrack.networks.architectures.sam2 import load_network
        self._network = load_network(folder, self.settings.resolution)

    def _local_tracker(self, picture: Picture, box: Box) -> LocalTracker[Any]:
        from aerotrack.trackers.sam2.local_tracker import Sam2LocalTracker

        return Sam2LocalTracker(picture, box, self._network, self.settings.padding)
