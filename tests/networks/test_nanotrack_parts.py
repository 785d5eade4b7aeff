import numpy as np
import onnx
import pytest

from aerotrack.core.boxes import Box, overlap
from aerotrack.imaging.camera import GridFlow
from aerotrack.imaging.crops import Crop, merged_boxes
from aerotrack.imaging.features.descriptors import pooled, unit_rows
from aerotrack.imaging.picture import Picture
from aerotrack.networks.architectures.nanotrack import NanotrackNetwork
from aerotrack.networks.runtime import session
from aerotrack.numerics.solvers import kernel_ridge


def test_the_rewritten_head_equals_the_published_one(shared, images):
    folder = shared / "models/nanotrack-v3"
    network = NanotrackNetwork(folder)
    crops = (Crop.around(Picture(images[n]), Box(340, 190, 40, 20), side, (0,) * 4) for n, side in ((0, 127), (5, 255)))
    template, search = (network.embed(crop.planes()) for crop in crops)
    published = session(onnx.load(folder / "nanotrack_head.onnx"))
    classes, distances = published.run(None, {"input1": template, "input2": search})
    scores, found = network.head(template, 255).match(search)
    np.testing.assert_allclose(scores, np.exp(classes[0, 1]) / np.exp(classes[0]).sum(axis=0), atol=1e-4)
    np.testing.assert_allclose(found, distances[0], rtol=1e-3)


@pytest.mark.parametrize("best", [0.1, 0.3, 1])
def test_merged_boxes_are_weighted_means_round_the_best_that_are_left(rng, best):
    boxes, scores = rng.normal((0, 0, 30, 20), 3, (169, 4)), best * rng.random(169) ** 3
    order = np.argsort(-scores)[: np.clip((scores > 0.2).sum(), 1, 40)]
    left, expected = list(order), []
    while left and len(expected) < 5:
        group = order[overlap(boxes[order], boxes[left[0]]) > 0.7]
        expected.append([*np.average(boxes[group], 0, scores[group]), scores[left[0]]])
        left = [row for row in left if row not in group]
    np.testing.assert_allclose(np.column_stack(merged_boxes(boxes, scores)), expected, atol=1e-6)


def test_kernel_ridge_equals_a_dense_solve_after_slots_are_replaced(rng):
    labels, examples, probes = rng.random(30), *(unit_rows(rng.random((n, 50), np.float32)) for n in (20, 5))
    ridge = kernel_ridge.KernelRidge(labels, 50)
    ridge.fit(dict(enumerate(probes)))
    ridge.fit(dict(enumerate(examples[:12])))
    ridge.fit(dict(enumerate(examples[12:], 12)))

    def similarity(a, b):
        return np.exp(kernel_ridge.SHARPNESS * (a.astype(float) @ b.T - 1))

    weights = np.linalg.solve(similarity(examples, examples) + kernel_ridge.RIDGE * np.eye(20), labels[:20])
    np.testing.assert_allclose(ridge.predict(probes), similarity(probes, examples) @ weights, atol=1e-4)


def test_pooling_equals_bilinear_sampling(rng):
    from scipy.ndimage import map_coordinates

    features, boxes = rng.random((9, 11, 1), np.float32), rng.uniform((-3, -3, 1, 1), (10, 10, 6, 6), (20, 4))
    steps = (np.arange(3) + 0.5) / 3
    for (x, y, w, h), row in zip(boxes, pooled(features, boxes, 3, 3), strict=True):
        grid = np.meshgrid(y + h * steps, x + w * steps, indexing="ij")
        np.testing.assert_allclose(row, map_coordinates(features[..., 0], grid, order=1, mode="nearest").ravel(), 1e-4)


@pytest.mark.parametrize("depth", [np.uint8, np.uint16])
def test_camera_motion_is_recovered(images, depth):
    import cv2

    matrix = cv2.getRotationMatrix2D((320, 180), 1.5, 1.02) + np.array([[0, 0, 14], [0, 0, -9]])
    frames = [images[0], cv2.warpAffine(images[0], matrix, (640, 360), borderMode=cv2.BORDER_REFLECT)]
    before, after = (Picture(frame.astype(depth) + (7000 if depth == np.uint16 else 0)) for frame in frames)
    moved = GridFlow(before).measure(after).move(200 + 250j)
    assert abs(moved - complex(*matrix @ [200, 250, 1])) < 1.5
