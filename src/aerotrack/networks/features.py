"""A network's layers as the features of a correlation filter."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice

import numpy as np
import torch
from torch.nn import functional

from aerotrack.core.arrays import Floats, Image, Pair, Shape
from aerotrack.imaging.features.maps import FeatureMap, odd
from aerotrack.imaging.picture import Picture
from aerotrack.networks.architectures import backbones
from aerotrack.networks.layers import Layers, Tensor
from aerotrack.networks.weights.catalogue import MOBILENET, RESNET, UDT, VGG
from aerotrack.networks.weights.checkpoints import read_checkpoint
from aerotrack.networks.weights.store import verified_folder
from aerotrack.numerics.simd import padded

STRIDES = 4, 8, 16
_MEAN, _DEVIATION = np.array([backbones.MEAN, backbones.DEVIATION], np.float32)
_GAIN, _OFFSET = 1 / (255 * _DEVIATION), _MEAN / _DEVIATION
_UDT_MEAN = np.array([104, 117, 123], np.float32)
_layers = cache(Layers.from_file)


class Backbone:
    def __init__(self, name: str, device: str) -> None:
        model = {each.name: each for each in (VGG, RESNET, MOBILENET)}[name]
        self._layers = _layers(verified_folder(model) / model.files[0].name, device)
        self._run = {VGG: backbones.vgg16, RESNET: backbones.resnet18, MOBILENET: backbones.mobilenetv3_small}[model]
        self._pools = model == VGG

    def maps(
        self, picture: Picture, centre: Pair, region: Pair, cells: Shape, strides: Sequence[int]
    ) -> list[FeatureMap]:
        """Of a region that has this many `cells` at the largest stride."""
        spans = [side * max(strides) for side in cells]
        # A padded stride of 2 keeps the first pixel, so it is centred only if it keeps the last too.
        rows, columns = (span if self._pools else span - max(strides) + 1 for span in spans)
        patch = picture.patch(centre, (region[0] * columns / spans[1], region[1] * rows / spans[0]), (rows, columns), 2)
        levels = dict(zip(STRIDES, self.levels(patch, STRIDES.index(max(strides)) + 1), strict=False))
        return [
            FeatureMap(_channels_last(levels[s]), levels[s].shape[1], (spans[0] / s, spans[1] / s)) for s in strides
        ]

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def levels(self, patch: Image, count: int) -> list[Tensor]:
        pixels = self._layers.input(np.ascontiguousarray(patch[..., ::-1]) * _GAIN - _OFFSET)
        return list(islice(self._run(self._layers, pixels[None].permute(0, 3, 1, 2)), count))


@dataclass(frozen=True)
class DeepFeatures:
    """A backbone's maps at these strides. It sees about `zoom` times the pixels of the hand-crafted features."""

    backbone: Backbone
    strides: Sequence[int]
    zoom: float = 1.0

    def extract(self, picture: Picture, centre: Pair, region: Pair, grid: Shape) -> list[FeatureMap]:
        rows, columns = (odd(side * 4 * self.zoom / max(self.strides) + 1) for side in grid)
        return self.backbone.maps(picture, centre, region, (rows, columns), self.strides)


class UdtFeatures:
    """Two convolutions and a local normalisation, with a cell for each pixel."""

    def __init__(self, device: str) -> None:
        self._layers = Layers(read_checkpoint(verified_folder(UDT) / UDT.files[0].name), device)
        channels = torch.arange(32, device=device)
        self._neighbours = (abs(channels[:, None] - channels) <= 2) * (1e-4 / 5)

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def extract(self, picture: Picture, centre: Pair, region: Pair, grid: Shape) -> list[FeatureMap]:
        x = self._layers.input(picture.patch(centre, region, grid, 4, fill=(0, 0, 0, 0)) - _UDT_MEAN)[None].permute(
            0, 3, 1, 2
        )
        x = self._layers.conv(x, "feature.feature.0", padding=1).relu_()
        x = self._layers.conv(x, "feature.feature.2", padding=1)[0].permute(1, 2, 0)
        root = ((x * x) @ self._neighbours).add_(1).rsqrt_()
        return [FeatureMap(x.mul_(root).mul_(root.sqrt_()).contiguous().cpu().numpy(), 32, grid)]


def _channels_last(level: Tensor) -> Floats:
    spare = padded(level.shape[1]) - level.shape[1]
    values = level[0].permute(1, 2, 0)
    return (functional.pad(values, (0, spare)) if spare else values).contiguous().cpu().numpy()
