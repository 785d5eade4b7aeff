"""The backbones of the Siamese trackers, all at stride 8."""

from collections.abc import Sequence

from aerotrack.networks.layers import Layers, Tensor, pool

# For each of a stage's blocks, its 3×3 convolution's dilation. A 0 means a stride of 2 without padding.
_RESNET = (1, 1, 1), (0, 1, 1, 1), (1, 2, 2, 2, 2, 2), (2, 4, 4)
_MOBILENET = (1,), (0, 1), (0, 1, 1), (1, 2, 2, 2), (2, 2, 2), (2, 4, 4), (4,)


def alexnet(layers: Layers, x: Tensor, names: Sequence[tuple[str, str]], epsilon: float = 1e-5) -> Tensor:
    """`names` has each convolution and its normalisation."""
    for index, (name, norm) in enumerate(names):
        x = layers.conv(x, name, norm, epsilon, stride=1 if index else 2)
        x = pool(x) if index < 2 else x
        x = x.relu_() if index < 4 else x
    return x


def chained(prefix: str) -> list[tuple[str, str]]:
    return [(f"{prefix}.{index}", f"{prefix}.{index + 1}") for index in (0, 4, 8, 11, 14)]


def resnet50(layers: Layers, x: Tensor) -> list[Tensor]:
    x, levels = pool(layers.conv(x, "backbone.conv1", "backbone.bn1", stride=2).relu_(), padding=1), []
    for stage, dilations in enumerate(_RESNET, start=1):
        for block, dilation in enumerate(dilations):
            name = f"backbone.layer{stage}.{block}"
            inner = layers.conv(x, f"{name}.conv1", f"{name}.bn1").relu_()
            inner = layers.conv(inner, f"{name}.conv2", f"{name}.bn2", **_geometry(dilation)).relu_()
            if block == 0:
                geometry = _geometry(dilation) if stage > 1 else {}
                x = layers.conv(x, f"{name}.downsample.0", f"{name}.downsample.1", **geometry)
            x = layers.conv(inner, f"{name}.conv3", f"{name}.bn3").add_(x).relu_()
        levels.append(x)
    return levels[1:]


def mobilenetv2(layers: Layers, x: Tensor) -> list[Tensor]:
    x, levels = layers.conv(x, "backbone.layer0.0", "backbone.layer0.1", stride=2).clamp_(0, 6), []
    for stage, dilations in enumerate(_MOBILENET, start=1):
        for block, dilation in enumerate(dilations):
            name = f"backbone.layer{stage}.{block}.conv"
            inner = layers.conv(x, f"{name}.0", f"{name}.1").clamp_(0, 6)
            inner = layers.conv(inner, f"{name}.3", f"{name}.4", **_geometry(dilation)).clamp_(0, 6)
            inner = layers.conv(inner, f"{name}.6", f"{name}.7")
            x = inner + x if block else inner
        levels.append(x)
    return levels[2::2]


def _geometry(dilation: int) -> dict[str, int]:
    return {"padding": dilation, "dilation": dilation} if dilation else {"stride": 2}
