"""UDT (Wang, Song, Ma, Zhou, Liu and Li, CVPR 2019): a linear filter on features that were learnt without labels."""

from typing import Any

from aerotrack.core.settings import with_defaults
from aerotrack.networks.extra import Device, requiring_deep_extra
from aerotrack.trackers.dcf.base import DcfTracker
from aerotrack.trackers.dcf.confidence import PeakWeights
from aerotrack.trackers.dcf.handcrafted.kcf import KernelFilter, KernelSettings
from aerotrack.trackers.dcf.spec import DcfSpec


class UdtSettings(KernelSettings, frozen=True, kw_only=True):
    """KCF's settings, and where the network runs."""

    device: Device = "cpu"


class Udt(DcfTracker):
    """Unsupervised deep tracking: KCF's filter with a linear kernel, on the output of two convolutions."""

    name = "udt"
    settings_class = with_defaults(
        UdtSettings,
        padding=3.0,
        min_resolution=260,
        max_resolution=260,
        label_width=0.1,
        kernel_width=0.0,
        learning_rate=0.01,
        scaling="search",
        scales=3,
        scale_step=1.0275,
        scale_penalty=0.9925,
    )

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        with requiring_deep_extra(self.name):
            from aerotrack.networks.features import UdtFeatures
        self.spec = DcfSpec(
            KernelFilter,
            confidence=PeakWeights(bias=0.26, sharpness=0.50, fall=0.99),
            features=[UdtFeatures(self.settings.device)],
            square_target=True,
        )
