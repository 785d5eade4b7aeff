"""ImageNet backbones with timm's names, as far as their layers at strides 4, 8 and 16.

Each takes normalised RGB, shaped (1, 3, rows, columns). It yields its levels one by one, so a caller that stops early
does not pay for the rest.
"""

from collections.abc import Iterator
from typing import NamedTuple

from torch.nn import functional

from aerotrack.networks.layers import Layers, Tensor, max_pool


class _MobileBlock(NamedTuple):
    """One inverted residual block of MobileNetV3."""

    name: str
    stride: int
    late: bool
    """Late blocks have hard swish for ReLU, a 5×5 kernel for a 3×3 one, and squeeze-and-excitation."""


_MOBILE_BLOCKS = (
    _MobileBlock("blocks.1.0", stride=2, late=False),
    _MobileBlock("blocks.1.1", stride=1, late=False),
    _MobileBlock("blocks.2.0", stride=2, late=True),
    _MobileBlock("blocks.2.1", stride=1, late=True),
    _MobileBlock("blocks.2.2", stride=1, late=True),
    _MobileBlock("blocks.3.0", stride=1, late=True),
    _MobileBlock("blocks.3.1", stride=1, late=True),
)


def vgg16(layers: Layers, x: Tensor) -> Iterator[Tensor]:
    """After pool2, conv4_3 and conv5_3."""
    x = _vgg_stage(layers, x, indices=(0, 2))
    x = functional.max_pool2d(x, 2)
    x = _vgg_stage(layers, x, indices=(5, 7))
    x = functional.max_pool2d(x, 2)
    yield x
    x = _vgg_stage(layers, x, indices=(10, 12, 14))
    x = functional.max_pool2d(x, 2)
    x = _vgg_stage(layers, x, indices=(17, 19, 21))
    yield x
    x = functional.max_pool2d(x, 2)
    yield _vgg_stage(layers, x, indices=(24, 26, 28))


def _vgg_stage(layers: Layers, x: Tensor, indices: tuple[int, ...]) -> Tensor:
    """The convolutions at these places in the checkpoint's list of layers."""
    for index in indices:
        x = layers.conv(x, f"features.{index}", padding=1).relu_()
    return x


def resnet18(layers: Layers, x: Tensor) -> Iterator[Tensor]:
    """After the stem, layer2 and layer3."""
    x = layers.conv(x, "conv1", "bn1", stride=2, padding=3).relu_()
    x = max_pool(x, padding=1)
    yield x
    x = _basic_block(layers, x, "layer1.0")
    x = _basic_block(layers, x, "layer1.1")
    x = _basic_block(layers, x, "layer2.0", stride=2)
    x = _basic_block(layers, x, "layer2.1")
    yield x
    x = _basic_block(layers, x, "layer3.0", stride=2)
    yield _basic_block(layers, x, "layer3.1")


def _basic_block(layers: Layers, x: Tensor, name: str, stride: int = 1) -> Tensor:
    inner = layers.conv(x, f"{name}.conv1", f"{name}.bn1", stride=stride, padding=1).relu_()
    shortcut = x
    if stride > 1:
        shortcut = layers.conv(x, f"{name}.downsample.0", f"{name}.downsample.1", stride=stride)
    inner = layers.conv(inner, f"{name}.conv2", f"{name}.bn2", padding=1)
    return inner.add_(shortcut).relu_()


def mobilenetv3_small(layers: Layers, x: Tensor) -> Iterator[Tensor]:
    """The last expansion at each stride, which is that of the block that then halves the map."""
    x = functional.hardswish(layers.conv(x, "conv_stem", "bn1", stride=2, padding=1))
    x = layers.conv(x, "blocks.0.0.conv_dw", "blocks.0.0.bn1", stride=2, padding=1).relu_()
    x = _squeeze_and_excite(layers, x, "blocks.0.0.se")
    x = layers.conv(x, "blocks.0.0.conv_pw", "blocks.0.0.bn2")
    for block in _MOBILE_BLOCKS:
        inner = _expand(layers, x, block.name, late=block.late)
        if block.stride > 1:
            yield inner
        inner = _filter_and_project(layers, inner, block)
        x = inner + x if inner.shape == x.shape else inner
    yield _expand(layers, x, "blocks.4.0", late=True)


def _expand(layers: Layers, x: Tensor, name: str, late: bool) -> Tensor:
    """The first part of an inverted residual block: a 1×1 convolution to more channels."""
    activation = functional.hardswish if late else functional.relu
    return activation(layers.conv(x, f"{name}.conv_pw", f"{name}.bn1"), inplace=True)


def _filter_and_project(layers: Layers, x: Tensor, block: _MobileBlock) -> Tensor:
    """The rest of the block: a depthwise convolution, and a 1×1 convolution back to few channels."""
    name = block.name
    padding = 2 if block.late else 1
    x = layers.conv(x, f"{name}.conv_dw", f"{name}.bn2", stride=block.stride, padding=padding)
    if block.late:
        x = functional.hardswish(x)
        x = _squeeze_and_excite(layers, x, f"{name}.se")
    else:
        x = functional.relu(x)
    return layers.conv(x, f"{name}.conv_pwl", f"{name}.bn3")


def _squeeze_and_excite(layers: Layers, x: Tensor, name: str) -> Tensor:
    """Scale each channel by a gate that sees the means of all channels."""
    means = x.mean((2, 3), keepdim=True)
    squeezed = layers.conv(means, f"{name}.conv_reduce").relu_()
    gates = functional.hardsigmoid(layers.conv(squeezed, f"{name}.conv_expand"))
    return x * gates
