"""C-COT (Danelljan, Robinson, Khan and Felsberg, ECCV 2016), and ECO with deep features, which makes it cheap."""

from functools import partial

from aerotrack.core.settings import extended, with_defaults
from aerotrack.imaging.features.maps import HandCrafted, Normalised, Pixels
from aerotrack.numerics.solvers.continuous import Conditioning
from aerotrack.trackers.dcf.confidence import PeakWeights
from aerotrack.trackers.dcf.deep.base import BackboneMaps, BackboneSettings, DeepDcfTracker
from aerotrack.trackers.dcf.handcrafted.eco import EcoFilter, EcoSettings
from aerotrack.trackers.dcf.spec import DcfSpec

# What both trackers change from ECO on hand-crafted features.
_DEEP_SETTINGS = extended(EcoSettings, BackboneSettings, min_resolution=200, label_width=1 / 12, warm_up=1)


class Ccot(DeepDcfTracker):
    """The continuous convolution operator tracker. It keeps every channel, merges no samples, and always trains."""

    name = "ccot"
    settings_class = with_defaults(
        _DEEP_SETTINGS,
        learning_rate=0.0075,
        samples=50,
        padding=4.5,
        backbone_zoom=1.5,
        merging=False,
        interval=1,
        first_iterations=100,
        forgetting=10.0,
    )

    def _make_spec(self, maps_at_strides: BackboneMaps) -> DcfSpec:
        return DcfSpec(
            partial(
                EcoFilter,
                dimensions=(),
                conditioning=Conditioning(own_channel=0.5, penalty=0.01, projection=0),
            ),
            confidence=PeakWeights(bias=0.70, sharpness=0.50, fall=1.37),
            features=[Normalised(Pixels()), Normalised(maps_at_strides((4, 8, 16)))],
        )


class Eco(DeepDcfTracker):
    """Efficient convolution operators, on FHOG and two of a backbone's maps."""

    name = "eco"
    settings_class = with_defaults(
        _DEEP_SETTINGS,
        padding=4.5,
        max_resolution=250,
        samples=50,
        forgetting=75.0,
        projection_ridge=5e-8,
    )

    def _make_spec(self, maps_at_strides: BackboneMaps) -> DcfSpec:
        return DcfSpec(
            partial(
                EcoFilter,
                dimensions=(10, 16, 64),  # Of FHOG, and of the maps at strides 4 and 16.
                conditioning=Conditioning(own_channel=0.3, penalty=0.015, projection=35),
            ),
            confidence=PeakWeights(bias=-0.56, sharpness=0.50, fall=0.46),
            features=[
                Normalised(HandCrafted(names=False, grey=False, smoothing=2)),
                Normalised(maps_at_strides((4, 16))),
            ],
        )
