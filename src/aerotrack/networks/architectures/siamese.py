"""Siamese networks with their authors' layouts. `embed` turns a template into kernels, and `match` applies them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import torch
from torch.nn import functional

from aerotrack.core.arrays import Floats
from aerotrack.networks.architectures.siamese_backbones import alexnet, chained, mobilenetv2, resnet50
from aerotrack.networks.layers import Layers, Tensor

_FC_EPSILON, _FC_GAIN = 1e-6, 1e-3
_BRANCHES = "cls", "loc"


class Architecture(Protocol):
    def embed(self, layers: Layers, template: Tensor) -> list[Tensor]: ...

    def match(self, layers: Layers, search: Tensor, kernels: Sequence[Tensor]) -> list[Tensor]: ...


class FullyConvolutional:
    """SiamFC: one response map."""

    names = (*((f"backbone.conv{i}.0", f"backbone.conv{i}.1") for i in range(1, 5)), ("backbone.conv5.0", ""))

    def embed(self, layers: Layers, template: Tensor) -> list[Tensor]:
        return [alexnet(layers, template, self.names, _FC_EPSILON)]

    def match(self, layers: Layers, search: Tensor, kernels: Sequence[Tensor]) -> list[Tensor]:
        return [functional.conv2d(alexnet(layers, search, self.names, _FC_EPSILON), kernels[0]) * _FC_GAIN]


class Attentive(FullyConvolutional):
    """SCSAtt: the template passes through channel attention, then spatial attention."""

    names = tuple((f"feature{i}.0", f"feature{i}.1") for i in range(1, 6))

    def embed(self, layers: Layers, template: Tensor) -> list[Tensor]:
        (plain,) = super().embed(layers, template)
        summaries = torch.cat([plain.mean((2, 3), keepdim=True), plain.amax((2, 3), keepdim=True)])
        by_channel = plain * layers.conv(layers.conv(summaries, "ca_fc1").relu(), "ca_fc2").sum(0, True).sigmoid()
        maps = torch.cat([by_channel.mean(1, keepdim=True), by_channel.amax(1, keepdim=True)], 1)
        return [plain + by_channel * layers.conv(maps, "conv_after_concat", padding=1).sigmoid()]


class UpChannel:
    """DaSiamRPN: class logits and offsets. A third kernel, at first like the class kernel, is for re-ranking."""

    def embed(self, layers: Layers, template: Tensor) -> list[Tensor]:
        x = alexnet(layers, template, chained("featureExtract"))
        classes, offsets = (layers.conv(x, name).reshape(-1, x.shape[1], 4, 4) for name in ("conv_cls1", "conv_r1"))
        return [classes, offsets, classes.clone()]

    def match(self, layers: Layers, search: Tensor, kernels: Sequence[Tensor]) -> list[Tensor]:
        x = alexnet(layers, search, chained("featureExtract"))
        classes, reranked = functional.conv2d(layers.conv(x, "conv_cls2"), torch.cat([kernels[0], kernels[2]])).chunk(
            2, 1
        )
        return [
            classes,
            layers.conv(functional.conv2d(layers.conv(x, "conv_r2"), kernels[1]), "regress_adjust"),
            reranked,
        ]


@dataclass(frozen=True)
class Depthwise:
    """SiamRPN, SiamRPN++ and SiamBAN: class logits and boxes, from a head for each of the backbone's levels."""

    backbone: Callable[[Layers, Tensor], list[Tensor]]
    heads: Sequence[str]
    mixer: str = ""
    """Where the levels' weights are. Without them, the levels are averaged."""
    distances: bool = False

    def embed(self, layers: Layers, template: Tensor) -> list[Tensor]:
        levels = [x[..., 4:11, 4:11] if len(self.heads) > 1 else x for x in self._levels(layers, template)]
        pairs = [
            (x, f"{head}.{branch}.conv_kernel")
            for branch in _BRANCHES
            for x, head in zip(levels, self.heads, strict=True)
        ]
        return [_block(layers, x, name).transpose(0, 1) for x, name in pairs]

    def match(self, layers: Layers, search: Tensor, kernels: Sequence[Tensor]) -> list[Tensor]:
        levels, remaining, outputs = self._levels(layers, search), iter(kernels), []
        for branch in _BRANCHES:
            maps = torch.stack(
                [_head(layers, x, f"{h}.{branch}", next(remaining)) for x, h in zip(levels, self.heads, strict=True)],
                -1,
            )
            if self.distances and branch == "loc":
                maps = (maps * layers[f"{self.mixer}.loc_scale"]).exp()
            outputs.append(
                (maps * layers[f"{self.mixer}.{branch}_weight"].softmax(0)).sum(-1) if self.mixer else maps.mean(-1)
            )
        return outputs

    def _levels(self, layers: Layers, x: Tensor) -> list[Tensor]:
        levels = self.backbone(layers, x)
        necks = [f"neck.downsample{level}.downsample" for level in (2, 3, 4)]
        return (
            levels
            if len(levels) == 1
            else [layers.conv(x, f"{n}.0", f"{n}.1") for x, n in zip(levels, necks, strict=True)]
        )


def _block(layers: Layers, x: Tensor, name: str) -> Tensor:
    return layers.conv(x, f"{name}.0", f"{name}.1").relu_()


def _head(layers: Layers, x: Tensor, name: str, kernel: Tensor) -> Tensor:
    products = functional.conv2d(_block(layers, x, f"{name}.conv_search"), kernel, groups=kernel.shape[0])
    return layers.conv(_block(layers, products, f"{name}.head"), f"{name}.head.3")


_RPN_HEADS = [f"rpn_head.rpn{level}" for level in (2, 3, 4)]
ARCHITECTURES: dict[str, Architecture] = {
    "siamfc": FullyConvolutional(),
    "scsatt": Attentive(),
    "dasiamrpn-big": UpChannel(),
    "dasiamrpn-otb": UpChannel(),
    "siamrpn-alexnet": Depthwise(lambda layers, x: [alexnet(layers, x, chained("backbone.features"))], ["rpn_head"]),
    "siamrpn++-resnet50": Depthwise(resnet50, _RPN_HEADS, "rpn_head"),
    "siamrpn++-mobilenetv2": Depthwise(mobilenetv2, _RPN_HEADS),
    "siamban-resnet50": Depthwise(resnet50, [f"head.box{level}" for level in (2, 3, 4)], "head", distances=True),
}


class TorchSiamese:
    def __init__(self, name: str, layers: Layers) -> None:
        self._architecture, self._layers = ARCHITECTURES[name], layers

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def embed(self, template: Floats) -> list[Floats]:
        return _arrays(self._architecture.embed(self._layers, self._layers.input(template)))

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def match(self, search: Floats, kernels: Sequence[Floats]) -> list[Floats]:
        pixels, *tensors = map(self._layers.input, (search, *kernels))
        return _arrays(
            self._architecture.match(self._layers, pixels.contiguous(memory_format=torch.channels_last), tensors)
        )


def _arrays(tensors: list[Tensor]) -> list[Floats]:
    return [tensor.contiguous().cpu().numpy() for tensor in tensors]
