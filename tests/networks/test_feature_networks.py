"""The networks that give features to the filters: the backbones, and UDT's two layers."""

import numpy as np
import pytest
import torch
from footage import textured
from transformers import ResNetConfig, ResNetModel

import aerotrack
from aerotrack.core.boxes import overlap
from aerotrack.imaging.picture import Picture
from aerotrack.networks.architectures import backbones
from aerotrack.networks.features import Backbone, UdtFeatures
from aerotrack.networks.layers import Layers
from aerotrack.networks.weights.catalogue import MOBILENET, RESNET, VGG


def test_resnet_equals_the_one_in_transformers():
    twin = ResNetModel(ResNetConfig(layer_type="basic", depths=[2, 2, 2], hidden_sizes=[64, 128, 256])).eval()
    names = {
        "embedder.embedder.convolution": "conv1",
        "embedder.embedder.normalization": "bn1",
        "layers.": "",
        "shortcut.convolution": "downsample.0",
        "shortcut.normalization": "downsample.1",
    } | {f"encoder.stages.{i}": f"layer{i + 1}" for i in range(3)}
    names |= {
        f"layer.{i}.{kind}": f"{short}{i + 1}"
        for i in range(2)
        for kind, short in [("convolution", "conv"), ("normalization", "bn")]
    }
    tensors = {}
    for name, value in twin.state_dict().items():
        for theirs, ours in names.items():
            name = name.replace(theirs, ours)
        tensors[name] = value
    image = torch.randn(1, 3, 49, 65)
    with torch.no_grad():
        torch.testing.assert_close(
            list(backbones.resnet18(Layers(tensors), image))[-1], twin(image).last_hidden_state, atol=1e-3, rtol=1e-3
        )


@pytest.mark.parametrize("model", [MOBILENET, RESNET, VGG], ids=lambda model: model.name)
def test_each_backbone_is_centred_and_tracks(usable, model, images, scene):
    blank = np.full((300, 300, 3), 128, np.uint8)
    marked = blank.copy()
    backbone = Backbone(usable(model.name), "cpu")
    marked[144:156, 144:156] = 255
    levels = [backbone.maps(Picture(image), (150, 150), (144, 144), (9, 9), (4, 8, 16)) for image in (blank, marked)]
    for plain, changed in zip(*levels, strict=True):
        change = np.square(changed.values - plain.values).sum(axis=2)
        assert np.average(np.indices(change.shape), (1, 2), change) == pytest.approx(
            [(len(change) - 1) / 2] * 2, abs=0.5
        )
    tracker = aerotrack.create("eco", backbone=model.name, min_resolution=100, max_resolution=100)
    tracker.init(images[0], scene.box(0))
    assert overlap([tracker.update(image) for image in images[1:5]][-1].box, scene.box(4)) > 0.7


def test_udts_features_equal_its_layers_in_pytorch(usable, shared):
    usable("udt")
    ground = textured(400, 300)
    w1, b1, w2, b2 = map(torch.from_numpy, np.load(shared / "models/udt/tensors.npz").values())
    x = torch.from_numpy(ground[:33, :33] - np.float32([104, 117, 123])).permute(2, 0, 1)[None]
    x = torch.conv2d(torch.conv2d(x, w1, b1, padding=1).relu(), w2, b2, padding=1)
    (found,) = UdtFeatures("cpu").extract(Picture(ground), (16.5, 16.5), (33, 33), (33, 33))
    np.testing.assert_allclose(
        found.values, torch.nn.functional.local_response_norm(x, 5)[0].permute(1, 2, 0), atol=1e-3
    )
