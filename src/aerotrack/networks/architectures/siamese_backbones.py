"""The backbones of the Siamese trackers, all at stride 8."""

from collections.abc import Sequence

from aerotrack.networks.layers import NORM_EPSILON, Layers, Tensor, max_pool

# In place of a dilation: the convolution has a stride of 2, and no padding.
_STRIDED = 0

# A row for each stage. It gives the dilation of each block's 3×3 convolution.
_RESNET_DILATIONS = (
    (1, 1, 1),
    (_STRIDED, 1, 1, 1),
    (1, 2, 2, 2, 2, 2),
    (2, 4, 4),
)
_MOBILENET_DILATIONS = (
    (1,),
    (_STRIDED, 1),
    (_STRIDED, 1, 1),
    (1, 2, 2, 2),
    (2, 2, 2),
    (2, 4, 4),
    (4,),
)

# Where AlexNet's convolutions are, in a checkpoint that keeps all its layers in one list.
_ALEXNET_INDICES = 0, 4, 8, 11, 14


def alexnet(layers: Layers, x: Tensor, names: Sequence[tuple[str, str]], epsilon: float = NORM_EPSILON) -> Tensor:
    """After the fifth convolution. `names` has each convolution's name and that of its normalisation."""
    first, second, third, fourth, fifth = names
    x = layers.conv(x, *first, epsilon, stride=2)
    x = max_pool(x).relu_()
    x = layers.conv(x, *second, epsilon)
    x = max_pool(x).relu_()
    x = layers.conv(x, *third, epsilon).relu_()
    x = layers.conv(x, *fourth, epsilon).relu_()
    return layers.conv(x, *fifth, epsilon)


def sequential_names(prefix: str) -> list[tuple[str, str]]:
    """The names for `alexnet`, where its layers are one list under this prefix."""
    return [(f"{prefix}.{index}", f"{prefix}.{index + 1}") for index in _ALEXNET_INDICES]


def resnet50(layers: Layers, x: Tensor) -> list[Tensor]:
    """After stages 2, 3 and 4."""
    x = layers.conv(x, "backbone.conv1", "backbone.bn1", stride=2).relu_()
    x = max_pool(x, padding=1)
    by_stage = {}
    for stage, dilations in enumerate(_RESNET_DILATIONS, start=1):
        for block, dilation in enumerate(dilations):
            name = f"backbone.layer{stage}.{block}"
            inner = layers.conv(x, f"{name}.conv1", f"{name}.bn1").relu_()
            inner = layers.conv(inner, f"{name}.conv2", f"{name}.bn2", **_geometry(dilation)).relu_()
            if block == 0:
                # The shortcut's convolution is 1×1 in the first stage, and 3×3 in the others.
                geometry = _geometry(dilation) if stage > 1 else {}
                x = layers.conv(x, f"{name}.downsample.0", f"{name}.downsample.1", **geometry)
            inner = layers.conv(inner, f"{name}.conv3", f"{name}.bn3")
            x = inner.add_(x).relu_()
        by_stage[stage] = x
    return [by_stage[2], by_stage[3], by_stage[4]]


def mobilenetv2(layers: Layers, x: Tensor) -> list[Tensor]:
    """After stages 3, 5 and 7."""
    x = _relu6(layers.conv(x, "backbone.layer0.0", "backbone.layer0.1", stride=2))
    by_stage = {}
    for stage, dilations in enumerate(_MOBILENET_DILATIONS, start=1):
        for block, dilation in enumerate(dilations):
            name = f"backbone.layer{stage}.{block}.conv"
            inner = _relu6(layers.conv(x, f"{name}.0", f"{name}.1"))
            inner = _relu6(layers.conv(inner, f"{name}.3", f"{name}.4", **_geometry(dilation)))
            inner = layers.conv(inner, f"{name}.6", f"{name}.7")
            # A stage's first block changes the shape, so it has no shortcut.
            x = inner if block == 0 else inner + x
        by_stage[stage] = x
    return [by_stage[3], by_stage[5], by_stage[7]]


def _relu6(x: Tensor) -> Tensor:
    return x.clamp_(0, 6)


def _geometry(dilation: int) -> dict[str, int]:
    """The arguments of `Layers.conv` for an entry of the tables above."""
    if dilation == _STRIDED:
        return {"stride": 2}
    return {"padding": dilation, "dilation": dilation}
