"""C-COT (Danelljan, Robinson, Khan and Felsberg, ECCV 2016), and ECO with deep features, which makes it cheap."""

from functools import partial

from aerotrack.core.settings import extended, with_defaults
from aerotrack.imaging.features.maps import HandCrafted, Normalised, Pixels
from aerotrack.numerics.solvers.continuous import Conditioning
from aerotrack.trackers.dcf.deep.base import BackboneSettings, DeepDcfTracker, Levels
from aerotrack.trackers.dcf.handcrafted.eco import EcoFilter, EcoSettings
from aerotrack.trackers.dcf.spec import DcfSpec

_DEEP = extended(EcoSettings, BackboneSettings, min_resolution=200, label_width=1 / 12, warm_up=1)


class Ccot(DeepDcfTracker):
    name = "ccot"
    settings_class = with_defaults(
        _DEEP,
        learning_rate=0.0075,
        samples=50,
        padding=4.5,
        backbone_zoom=1.5,
        merging=False,
        interval=1,
        first_iterations=100,
        forgetting=10.0,
    )

    def _design(self, levels: Levels) -> DcfSpec:
        correlation_filter = partial(EcoFilter, dimensions=(), conditioning=Conditioning(0.5, 0.01, 0))
        return DcfSpec(correlation_filter, (0.70, 0.50, 1.37), [Normalised(Pixels()), Normalised(levels((4, 8, 16)))])


class Eco(DeepDcfTracker):
    name = "eco"
    settings_class = with_defaults(
        _DEEP, padding=4.5, max_resolution=250, samples=50, forgetting=75.0, projection_ridge=5e-8
    )

    def _design(self, levels: Levels) -> DcfSpec:
        correlation_filter = partial(EcoFilter, dimensions=(10, 16, 64), conditioning=Conditioning(0.3, 0.015, 35))
        gradients = HandCrafted(names=False, grey=False, smoothing=2)
        return DcfSpec(correlation_filter, (-0.56, 0.50, 0.46), [Normalised(gradients), Normalised(levels((4, 16)))])
