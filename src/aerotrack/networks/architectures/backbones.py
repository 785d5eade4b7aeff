"""ImageNet backbones with timm's names, as far as their layers at strides 4, 8 and 16."""

from collections.abc import Iterator

from torch.nn import functional

from aerotrack.networks.layers import Layers, Tensor, pool

MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def vgg16(layers: Layers, x: Tensor) -> Iterator[Tensor]:
    """After pool2, conv4_3 and conv5_3."""
    for index in (0, 2, 5, 7, 10, 12, 14, 17, 19, 21, 24, 26, 28):
        x = layers.conv(x, f"features.{index}", padding=1).relu_()
        if index in (21, 28):
            yield x
        if index in (2, 7, 14, 21):
            x = functional.max_pool2d(x, 2)
        if index == 7:
            yield x


def resnet18(layers: Layers, x: Tensor) -> Iterator[Tensor]:
    """After the stem, layer2 and layer3."""
    x = pool(layers.conv(x, "conv1", "bn1", stride=2, padding=3).relu_(), padding=1)
    yield x
    for stage in (1, 2, 3):
        for block in (0, 1):
            name, stride = f"layer{stage}.{block}", 2 if stage > 1 and block == 0 else 1
            inner = layers.conv(x, f"{name}.conv1", f"{name}.bn1", stride=stride, padding=1).relu_()
            if stride == 2:
                x = layers.conv(x, f"{name}.downsample.0", f"{name}.downsample.1", stride=2)
            x = layers.conv(inner, f"{name}.conv2", f"{name}.bn2", padding=1).add_(x).relu_()
        if stage > 1:
            yield x


def mobilenetv3_small(layers: Layers, x: Tensor) -> Iterator[Tensor]:
    """The last expansion at each stride."""
    x = functional.hardswish(layers.conv(x, "conv_stem", "bn1", stride=2, padding=1))
    x = layers.conv(x, "blocks.0.0.conv_dw", "blocks.0.0.bn1", stride=2, padding=1).relu_()
    x = layers.conv(_excited(layers, x, "blocks.0.0.se"), "blocks.0.0.conv_pw", "blocks.0.0.bn2")
    for block in ("1.0", "1.1", "2.0", "2.1", "2.2", "3.0", "3.1", "4.0"):
        name, late, stride = f"blocks.{block}", block >= "2", 2 if block in ("1.0", "2.0", "4.0") else 1
        activation = functional.hardswish if late else functional.relu
        inner = activation(layers.conv(x, f"{name}.conv_pw", f"{name}.bn1"), inplace=True)
        if stride == 2:
            yield inner
        if block == "4.0":
            return
        inner = activation(layers.conv(inner, f"{name}.conv_dw", f"{name}.bn2", stride=stride, padding=1 + late))
        inner = layers.conv(_excited(layers, inner, f"{name}.se") if late else inner, f"{name}.conv_pwl", f"{name}.bn3")
        x = inner + x if inner.shape == x.shape else inner


def _excited(layers: Layers, x: Tensor, name: str) -> Tensor:
    squeezed = layers.conv(x.mean((2, 3), keepdim=True), f"{name}.conv_reduce").relu_()
    return x * functional.hardsigmoid(layers.conv(squeezed, f"{name}.conv_expand"))
