"""A network's layers as the features of a correlation filter."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice

import numpy as np
import torch
from torch.nn import functional

from aerotrack.core.arrays import Floats, Image, Pair, Shape
from aerotrack.imaging.features.hog import CELL
from aerotrack.imaging.features.maps import FeatureMap, odd
from aerotrack.imaging.picture import Picture
from aerotrack.networks.architectures import backbones, imagenet
from aerotrack.networks.layers import Layers, Tensor, normalise_response
from aerotrack.networks.weights.catalogue import MOBILENET, RESNET, UDT, VGG
from aerotrack.networks.weights.checkpoints import read_checkpoint
from aerotrack.networks.weights.store import verified_folder
from aerotrack.numerics.simd import padded

STRIDES = 4, 8, 16
"""The side of a cell in pixels, for each level that a backbone yields."""

_ARCHITECTURES = {VGG: backbones.vgg16, RESNET: backbones.resnet18, MOBILENET: backbones.mobilenetv3_small}

# ImageNet's normalisation of 8-bit pixels, as one product and one difference.
_PIXEL_GAIN = 1 / (255 * imagenet.DEVIATION)
_PIXEL_OFFSET = imagenet.MEAN / imagenet.DEVIATION

# Where a region shrinks, each pixel is the mean of up to this many samples a side.
_BACKBONE_SMOOTHING = 2
_UDT_SMOOTHING = 4

_UDT_MEAN = np.array([104, 117, 123], np.float32)  # Blue, green and red, in grey levels.
_UDT_CHANNELS = 32
# Its local response normalisation takes the mean square of this many neighbouring channels,
_UDT_NORM_WINDOW = 5
# with this weight (α).
_UDT_NORM_WEIGHT = 1e-4

_shared_layers = cache(Layers.from_file)


class Backbone:
    """An ImageNet network, by its name on the Hugging Face hub."""

    def __init__(self, name: str, device: str) -> None:
        model = {each.name: each for each in _ARCHITECTURES}[name]
        self._layers = _shared_layers(verified_folder(model) / model.files[0].name, device)
        self._architecture = _ARCHITECTURES[model]
        self._has_padded_strides = model != VGG

    def maps(
        self, picture: Picture, centre: Pair, region: Pair, cells: Shape, strides: Sequence[int]
    ) -> list[FeatureMap]:
        """Return a map for each stride, of a region (width, height) that has this many `cells` at the largest."""
        largest_stride = max(strides)
        height = cells[0] * largest_stride
        width = cells[1] * largest_stride
        # A padded stride of 2 keeps the first pixel, so it is centred only if it keeps the last too.
        trim = largest_stride - 1 if self._has_padded_strides else 0
        rows = height - trim
        columns = width - trim
        trimmed_region = region[0] * columns / width, region[1] * rows / height
        patch = picture.patch(centre, trimmed_region, (rows, columns), _BACKBONE_SMOOTHING)

        levels = self._levels(patch, count=STRIDES.index(largest_stride) + 1)
        maps = []
        for stride in strides:
            level = levels[STRIDES.index(stride)]
            period = height / stride, width / stride
            maps.append(FeatureMap(_channels_last(level), used=level.shape[1], period=period))
        return maps

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def _levels(self, patch: Image, count: int) -> list[Tensor]:
        """The first `count` levels of a BGR patch. The layers after them are not run."""
        rgb = np.ascontiguousarray(patch[..., ::-1])
        pixels = self._layers.image(rgb * _PIXEL_GAIN - _PIXEL_OFFSET)
        return list(islice(self._architecture(self._layers, pixels), count))


@dataclass(frozen=True)
class DeepFeatures:
    """A backbone's maps at these strides. It sees about `zoom` times the pixels of the hand-crafted features."""

    backbone: Backbone
    strides: Sequence[int]
    zoom: float = 1.0

    def extract(self, picture: Picture, centre: Pair, region: Pair, grid: Shape) -> list[FeatureMap]:
        rows, columns = (odd(side * CELL * self.zoom / max(self.strides) + 1) for side in grid)
        return self.backbone.maps(picture, centre, region, (rows, columns), self.strides)


class UdtFeatures:
    """Two convolutions and a local response normalisation, with a cell for each pixel."""

    def __init__(self, device: str) -> None:
        tensors = read_checkpoint(verified_folder(UDT) / UDT.files[0].name)
        self._layers = Layers(tensors, device)
        channels = torch.arange(_UDT_CHANNELS, device=device)
        in_window = abs(channels[:, None] - channels) <= _UDT_NORM_WINDOW // 2
        self._window_weights = torch.where(in_window, _UDT_NORM_WEIGHT / _UDT_NORM_WINDOW, 0.0)

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def extract(self, picture: Picture, centre: Pair, region: Pair, grid: Shape) -> list[FeatureMap]:
        patch = picture.patch(centre, region, grid, _UDT_SMOOTHING, fill=(0, 0, 0, 0))
        x = self._layers.image(patch - _UDT_MEAN)
        x = self._layers.conv(x, "feature.feature.0", padding=1).relu_()
        x = self._layers.conv(x, "feature.feature.2", padding=1)
        x = x[0].permute(1, 2, 0)
        energy = ((x * x) @ self._window_weights).add_(1)
        values = normalise_response(x, energy).contiguous().cpu().numpy()
        return [FeatureMap(values, used=_UDT_CHANNELS, period=grid)]


def _channels_last(level: Tensor) -> Floats:
    """From (1, channels, rows, columns) to (rows, columns, channels), with zero channels up to a whole vector."""
    channels = level.shape[1]
    values = level[0].permute(1, 2, 0)
    if spare := padded(channels) - channels:
        values = functional.pad(values, (0, spare))
    return values.contiguous().cpu().numpy()
