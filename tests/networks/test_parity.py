"""The networks against their authors' code, on the fixtures' synthetic weights, through import and export."""

import json
import zlib

import numpy as np
import pytest
import torch

import aerotrack
from aerotrack.networks.architectures import mdnet
from aerotrack.networks.layers import Layers
from aerotrack.networks.loading import OnnxSiamese, load_siamese
from aerotrack.networks.weights import catalogue, converting
from testbed.parity import FIXTURES, uniform, weights


def made_input(name, shape, offset, scale, crc32):
    values = uniform(f"input.{name}", shape)
    if len(shape) == 4:
        values *= uniform(f"blocks.{name}", (1, 3, 9, 9)).repeat(32, 2).repeat(32, 3)[..., : shape[2], : shape[3]]
    values = ((np.floor(256 * values) + offset) * scale).astype(np.float32)
    assert zlib.crc32(values.tobytes()) == crc32
    return values


@pytest.fixture
def imported(shared, tmp_path, own_models):
    """Imports a fixture's weights as a user would. Returns their folder, the inputs and the expected outputs."""

    def prepare(fixture, checkpoint, wrap):
        folder = shared / "models/parity" / fixture
        layout = json.loads((folder / "layout.json").read_text())
        tensors = weights(layout)
        torch.save(wrap(tensors), tmp_path / "model.pth")
        stored = converting.import_checkpoint(checkpoint, tmp_path / "model.pth")
        (tmp_path / "model.pth").unlink()
        layers = Layers.from_file(stored / catalogue.IMPORTED_FILE, "cpu")
        assert [key for key in tensors if key not in layers and "num_batches" not in key] == []
        inputs = {name: made_input(name, **entry) for name, entry in layout["fixture"]["inputs"].items()}
        return layers, inputs, [np.load(folder / "expected.npz")[name] for name in layout["outputs"]]

    return prepare


def assert_agree(found, expected):
    for mine, theirs in zip(found, expected, strict=False):
        assert mine.shape == theirs.shape
        assert abs(mine - theirs).max() <= 1e-4 * abs(theirs).max()


@pytest.mark.parametrize("fixture", FIXTURES)
def test_a_siamese_network_matches_in_pytorch_and_as_onnx(imported, fixture, images, scene):
    checkpoint = FIXTURES[fixture]
    _, inputs, expected = imported(
        fixture, checkpoint, lambda x: {"state_dict": {f"module.{k}": v for k, v in x.items()}}
    )
    network = load_siamese(checkpoint, "cpu")
    converting.export(checkpoint)
    exported = load_siamese(checkpoint, "cpu")
    assert isinstance(exported, OnnxSiamese)
    assert not isinstance(network, OnnxSiamese)
    kernels = [each.embed(inputs["template"]) for each in (network, exported)]
    for each, own in zip((network, exported), kernels, strict=True):
        assert_agree(each.match(inputs["search"], own), expected)
    smaller = np.ascontiguousarray(inputs["search"][..., :-64, :-64])
    assert_agree(exported.match(smaller, kernels[1]), network.match(smaller, kernels[0]))
    tracker = aerotrack.create(checkpoint.used_by[0])
    tracker.init(images[0], scene.box(0))
    assert np.isfinite(tracker.update(images[1]).box).all()


def test_rt_mdnet_matches(imported):
    layers, inputs, expected = imported("rt_mdnet", catalogue.RT_MDNET, lambda tensors: {"shared_layers": tensors})
    image, regions = (torch.from_numpy(inputs[name]) for name in ("image", "roi_features"))
    found = mdnet.convolve(layers, image), mdnet.hidden(regions, mdnet.classifier_weights(layers, torch.Generator()))
    assert_agree([each.numpy() for each in found], expected)


@pytest.mark.parametrize("corners", [(1.3, 2.1, 7.2, 8.9), (0.5, 1.0, 13.0, 5.5), (-2.0, 9.0, 6.0, 17.5)])
def test_adaptive_roi_align(rng, corners):
    features = rng.normal(size=(1, 2, 16, 18)).astype(np.float32)

    def shares(first, last, side):
        rows, spacing = np.zeros((7, side + 9)), (last - first + 1) / 7
        for row, point in zip(rows, first + spacing * np.arange(7), strict=True):
            gap, before = max(round(spacing), 1), min(int(np.floor(point)), side - 2)
            if 0 <= point < side:
                row[before], row[before + gap] = 1 - (point - before) / gap, (point - before) / gap
        return rows[:, :side]

    points = shares(*corners[1::2], 16) @ features[0] @ shares(*corners[::2], 18).T
    expected = [points[c, y : y + 3, x : x + 3].max() for c in range(2) for y in (0, 2, 4) for x in (0, 2, 4)]
    np.testing.assert_allclose(mdnet.align(torch.from_numpy(features), np.array([corners]))[0], expected, atol=1e-5)
