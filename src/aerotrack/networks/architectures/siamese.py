"""Siamese networks with their authors' layouts. `embed` turns a template into kernels, and `match` applies them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import torch
from torch.nn import functional

from aerotrack.core.arrays import Floats
from aerotrack.networks.architectures.siamese_backbones import alexnet, mobilenetv2, resnet50, sequential_names
from aerotrack.networks.layers import Layers, Tensor

_SIAMFC_EPSILON = 1e-6  # What its batch normalisation adds to the variance.
_SIAMFC_GAIN = 1e-3  # It scales the correlation, a sum of thousands of products, to a logit.

_UP_CHANNEL_KERNEL_SIDE = 4  # In cells.

# The checkpoints' names for the two branches of a head.
_CLASS_BRANCH = "cls"
_BOX_BRANCH = "loc"
_BRANCHES = _CLASS_BRANCH, _BOX_BRANCH
# The numbers by which they name the neck and the head of each level, where there are several.
_LEVEL_NUMBERS = 2, 3, 4
# A padded backbone gives 15 cells a side for a template. These are the middle 7.
_TEMPLATE_MIDDLE = slice(4, 11)


class Architecture(Protocol):
    """How a Siamese network's layers are wired. It holds no weights: each call is given them."""

    def embed(self, layers: Layers, template: Tensor) -> list[Tensor]:
        """Turn a crop of the target into kernels.

        Parameters
        ----------
        layers : Layers
            The checkpoint's tensors, under its authors' names.
        template : (1, 3, side, side) Tensor of float32
            Values from 0 to 255, on the layers' device.

        Returns
        -------
        list of Tensor
            Whatever `match` needs of the template.

        Raises
        ------
        KeyError
            If the checkpoint lacks a tensor.
        """

    def match(self, layers: Layers, search: Tensor, kernels: Sequence[Tensor]) -> list[Tensor]:
        """Correlate a search image's features with the kernels.

        Parameters
        ----------
        layers : Layers
            As for `embed`.
        search : (1, 3, side, side) Tensor of float32
            As the template, but of any larger side.
        kernels : sequence of Tensor
            From `embed`.

        Returns
        -------
        list of (1, channels, rows, columns) Tensor
            The response or the class logits, and then the boxes if the network has them.

        Raises
        ------
        KeyError
            If the checkpoint lacks a tensor.
        """


class FullyConvolutional:
    """SiamFC: one response map."""

    names: Sequence[tuple[str, str]] = (
        ("backbone.conv1.0", "backbone.conv1.1"),
        ("backbone.conv2.0", "backbone.conv2.1"),
        ("backbone.conv3.0", "backbone.conv3.1"),
        ("backbone.conv4.0", "backbone.conv4.1"),
        ("backbone.conv5.0", ""),
    )

    def embed(self, layers: Layers, template: Tensor) -> list[Tensor]:
        """Return the template's features, which are the only kernel."""
        return [alexnet(layers, template, self.names, _SIAMFC_EPSILON)]

    def match(self, layers: Layers, search: Tensor, kernels: Sequence[Tensor]) -> list[Tensor]:
        """Return the response map."""
        features = alexnet(layers, search, self.names, _SIAMFC_EPSILON)
        return [functional.conv2d(features, kernels[0]) * _SIAMFC_GAIN]


class Attentive(FullyConvolutional):
    """SCSAtt: SiamFC with attention on the template."""

    names = tuple((f"feature{number}.0", f"feature{number}.1") for number in range(1, 6))

    def embed(self, layers: Layers, template: Tensor) -> list[Tensor]:
        """Return the template's features, plus what passes channel attention and then spatial attention."""
        (features,) = super().embed(layers, template)
        attended = features * _channel_attention(layers, features)
        attended = attended * _spatial_attention(layers, attended)
        return [features + attended]


def _channel_attention(layers: Layers, x: Tensor) -> Tensor:
    """Return a weight for each channel, from the channels' means and maxima."""
    summaries = torch.cat([x.mean((2, 3), keepdim=True), x.amax((2, 3), keepdim=True)])
    hidden = layers.conv(summaries, "ca_fc1").relu()
    return layers.conv(hidden, "ca_fc2").sum(0, keepdim=True).sigmoid()


def _spatial_attention(layers: Layers, x: Tensor) -> Tensor:
    """Return a weight for each cell, from the cells' means and maxima."""
    summaries = torch.cat([x.mean(1, keepdim=True), x.amax(1, keepdim=True)], dim=1)
    return layers.conv(summaries, "conv_after_concat", padding=1).sigmoid()


class UpChannel:
    """DaSiamRPN: a convolution widens the template's features into a whole kernel for each output channel."""

    names = sequential_names("featureExtract")

    def embed(self, layers: Layers, template: Tensor) -> list[Tensor]:
        """Return the kernels for classes, for offsets, and for re-ranking. The last starts as a copy of the first."""
        features = alexnet(layers, template, self.names)
        shape = -1, features.shape[1], _UP_CHANNEL_KERNEL_SIDE, _UP_CHANNEL_KERNEL_SIDE
        class_kernel = layers.conv(features, "conv_cls1").reshape(shape)
        offset_kernel = layers.conv(features, "conv_r1").reshape(shape)
        return [class_kernel, offset_kernel, class_kernel.clone()]

    def match(self, layers: Layers, search: Tensor, kernels: Sequence[Tensor]) -> list[Tensor]:
        """Return the class logits, the offsets from the anchors, and the class logits by the re-ranking kernel."""
        class_kernel, offset_kernel, reranking_kernel = kernels
        features = alexnet(layers, search, self.names)

        class_features = layers.conv(features, "conv_cls2")
        both_logits = functional.conv2d(class_features, torch.cat([class_kernel, reranking_kernel]))
        classes, reranked = both_logits.chunk(2, dim=1)

        offsets = functional.conv2d(layers.conv(features, "conv_r2"), offset_kernel)
        offsets = layers.conv(offsets, "regress_adjust")
        return [classes, offsets, reranked]


@dataclass(frozen=True)
class Depthwise:
    """SiamRPN, SiamRPN++ and SiamBAN: class logits and boxes, from a head for each of the backbone's levels."""

    backbone: Callable[[Layers, Tensor], list[Tensor]]
    heads: Sequence[str]
    """The name of each level's head in the checkpoint."""
    mixer: str = ""
    """The name under which the levels' weights are. Without them, the levels are averaged."""
    distances: bool = False
    """Whether a box is the distances to its four sides, instead of offsets from an anchor."""

    def embed(self, layers: Layers, template: Tensor) -> list[Tensor]:
        """Return each level's kernel for the class branch, and then each level's for the box branch."""
        levels = self._levels(layers, template)
        if len(levels) > 1:
            levels = [level[..., _TEMPLATE_MIDDLE, _TEMPLATE_MIDDLE] for level in levels]
        kernels = []
        for branch in _BRANCHES:
            for level, head in zip(levels, self.heads, strict=True):
                kernel = _conv_norm_relu(layers, level, f"{head}.{branch}.conv_kernel")
                kernels.append(kernel.transpose(0, 1))
        return kernels

    def match(self, layers: Layers, search: Tensor, kernels: Sequence[Tensor]) -> list[Tensor]:
        """Return the class logits and the boxes, each mixed over the levels."""
        levels = self._levels(layers, search)
        class_kernels = kernels[: len(levels)]
        box_kernels = kernels[len(levels) :]
        return [
            self._branch(layers, _CLASS_BRANCH, levels, class_kernels),
            self._branch(layers, _BOX_BRANCH, levels, box_kernels),
        ]

    def _levels(self, layers: Layers, x: Tensor) -> list[Tensor]:
        """Run the backbone. Where it has several levels, a neck brings each to the width of the heads."""
        levels = self.backbone(layers, x)
        if len(levels) == 1:
            return levels
        necks = [f"neck.downsample{number}.downsample" for number in _LEVEL_NUMBERS]
        return [layers.conv(level, f"{neck}.0", f"{neck}.1") for level, neck in zip(levels, necks, strict=True)]

    def _branch(self, layers: Layers, branch: str, levels: list[Tensor], kernels: Sequence[Tensor]) -> Tensor:
        """Run one branch of every level's head, and mix their maps."""
        by_level = [
            _depthwise_head(layers, level, f"{head}.{branch}", kernel)
            for level, head, kernel in zip(levels, self.heads, kernels, strict=True)
        ]
        maps = torch.stack(by_level, dim=-1)
        if self.distances and branch == _BOX_BRANCH:
            maps = (maps * layers[f"{self.mixer}.loc_scale"]).exp()
        if not self.mixer:
            return maps.mean(-1)
        level_weights = layers[f"{self.mixer}.{branch}_weight"].softmax(0)
        return (maps * level_weights).sum(-1)


def _conv_norm_relu(layers: Layers, x: Tensor, name: str) -> Tensor:
    return layers.conv(x, f"{name}.0", f"{name}.1").relu_()


def _depthwise_head(layers: Layers, x: Tensor, name: str, kernel: Tensor) -> Tensor:
    """Correlate each channel with its own kernel, and turn the results into the branch's outputs."""
    x = _conv_norm_relu(layers, x, f"{name}.conv_search")
    x = functional.conv2d(x, kernel, groups=kernel.shape[0])
    x = _conv_norm_relu(layers, x, f"{name}.head")
    return layers.conv(x, f"{name}.head.3")


def _siamrpn_alexnet(layers: Layers, x: Tensor) -> list[Tensor]:
    return [alexnet(layers, x, sequential_names("backbone.features"))]


_RPN_HEADS = [f"rpn_head.rpn{number}" for number in _LEVEL_NUMBERS]
_BAN_HEADS = [f"head.box{number}" for number in _LEVEL_NUMBERS]

ARCHITECTURES: dict[str, Architecture] = {
    "siamfc": FullyConvolutional(),
    "scsatt": Attentive(),
    "dasiamrpn-big": UpChannel(),
    "dasiamrpn-otb": UpChannel(),
    "siamrpn-alexnet": Depthwise(_siamrpn_alexnet, heads=["rpn_head"]),
    "siamrpn++-resnet50": Depthwise(resnet50, heads=_RPN_HEADS, mixer="rpn_head"),
    "siamrpn++-mobilenetv2": Depthwise(mobilenetv2, heads=_RPN_HEADS),
    "siamban-resnet50": Depthwise(resnet50, heads=_BAN_HEADS, mixer="head", distances=True),
}
"""By the name of their checkpoint."""


class TorchSiamese:
    """The architecture of this name with its weights, as a `loading.Siamese` network that PyTorch runs."""

    def __init__(self, name: str, layers: Layers) -> None:
        self._architecture = ARCHITECTURES[name]
        self._layers = layers

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def embed(self, template: Floats) -> list[Floats]:
        """See `Siamese.embed`."""
        pixels = self._layers.input(template)
        return _arrays(self._architecture.embed(self._layers, pixels))

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def match(self, search: Floats, kernels: Sequence[Floats]) -> list[Floats]:
        """See `Siamese.match`."""
        pixels = self._layers.input(search).contiguous(memory_format=torch.channels_last)
        kernel_tensors = [self._layers.input(kernel) for kernel in kernels]
        return _arrays(self._architecture.match(self._layers, pixels, kernel_tensors))


def _arrays(tensors: list[Tensor]) -> list[Floats]:
    return [tensor.contiguous().cpu().numpy() for tensor in tensors]
