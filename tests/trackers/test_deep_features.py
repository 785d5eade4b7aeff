"""The backbones, and what defines each tracker on their features."""

import numpy as np
import pytest
import torch
from footage import textured
from transformers import ResNetConfig, ResNetModel

import aerotrack
from aerotrack.core.boxes import Box, overlap
from aerotrack.imaging.picture import Picture
from aerotrack.networks.architectures import backbones
from aerotrack.networks.features import Backbone, UdtFeatures
from aerotrack.networks.layers import Layers
from aerotrack.networks.weights.catalogue import MOBILENET, RESNET, VGG
from aerotrack.numerics.peak import find_peak
from aerotrack.trackers.dcf.correlation_filter import TrainingSample
from aerotrack.trackers.dcf.deep.mcct import robustness
from aerotrack.trackers.siamese.tadt_channels import chosen_channels

BOX, GROUND = Box(180, 130, 40, 40), textured(400, 300)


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
    marked, backbone = blank.copy(), Backbone(usable(model.name), "cpu")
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


@pytest.mark.parametrize("name", ["deepstrcf", "eco", "ccot", "mcct", "asrcf"])
def test_the_deep_maps_alone_find_the_target(usable, name):
    tracker = aerotrack.create(usable(name))
    first = tracker.spec.first_sample(Picture(GROUND), BOX, tracker.settings)
    moved, correlation_filter = (
        first.window.sample(Picture(np.roll(GROUND, 16, axis=1)), BOX),
        tracker.spec.correlation_filter(tracker.settings, first),
    )
    moved.spectrum[:] = moved.maps[0].values[:] = 0
    offset = np.multiply(find_peak(correlation_filter.respond(moved)).offset, first.window.cell_size(BOX.size))
    assert offset == pytest.approx((16, 0), abs=4)


def test_mcct_prefers_a_steady_expert():
    history = np.tile([50.0, 50, 20, 20], (6, 7, 1))
    history[::2, 2, 0] += 15
    assert robustness(history).argmin() == 2


def test_asrcf_lowers_its_weight_where_the_filter_is_strong(usable):
    tracker = aerotrack.create(usable("asrcf"), reference_weight=0.01)
    sample = tracker.spec.first_sample(Picture(GROUND), BOX, tracker.settings)
    correlation_filter = tracker.spec.correlation_filter(tracker.settings, sample)
    before, energy, response = (
        correlation_filter.weights,
        np.square(correlation_filter._crop.taps).sum(axis=2),
        correlation_filter.respond(sample),
    )
    correlation_filter.learn(TrainingSample(sample, response, find_peak(response), BOX))
    shares = correlation_filter.weights / before
    assert shares.argmin() == energy.argmax()
    assert shares.min() < 0.8 * shares.max()


def test_tadt_chooses_the_channels_that_fire_on_the_target(rng):
    values, useful = rng.normal(size=(21, 21, 64)).astype(np.float32), rng.permutation(64)[:16]
    values[8:13, 8:13, useful] += 3
    assert set(chosen_channels(values - values.mean(axis=(0, 1)), (5, 5), 64, 0.25, for_scale=False)) == set(useful)


def test_udts_features_equal_its_layers_in_pytorch(usable, shared):
    usable("udt")
    w1, b1, w2, b2 = map(torch.from_numpy, np.load(shared / "models/udt/tensors.npz").values())
    x = torch.from_numpy(GROUND[:33, :33] - np.float32([104, 117, 123])).permute(2, 0, 1)[None]
    x = torch.conv2d(torch.conv2d(x, w1, b1, padding=1).relu(), w2, b2, padding=1)
    (found,) = UdtFeatures("cpu").extract(Picture(GROUND), (16.5, 16.5), (33, 33), (33, 33))
    np.testing.assert_allclose(
        found.values, torch.nn.functional.local_response_norm(x, 5)[0].permute(1, 2, 0), atol=1e-3
    )
