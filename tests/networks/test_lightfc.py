"""LightFC's rewritten graph, against the published file as it is."""

import numpy as np
import pytest

from aerotrack.core.boxes import Box, overlap
from aerotrack.imaging.picture import Picture
from aerotrack.io.sources.opening import open_source
from aerotrack.networks.architectures import lightfc
from aerotrack.networks.runtime import session
from aerotrack.trackers.siamese.lightfc_lt import BoxDrawer


@pytest.fixture(scope="module")
def clip(shared):
    """The network, and a real clip's first and twentieth pictures and boxes."""
    folder = shared / "clips/aerial/car16_2"
    source = open_source(folder / "video.mp4")
    truth = np.loadtxt(folder / "groundtruth.txt", delimiter=",")
    views = [(Picture(next(source.forwards(number)).image), Box(*truth[number])) for number in (0, 20)]
    return lightfc.LightfcNetwork(shared / "models/lightfc"), *views


def crop(picture, box, pixels):
    side = np.sqrt(box.w * box.h) * pixels / lightfc.TARGET_PIXELS
    return picture.patch(box.centre, (side, side), (pixels, pixels))


def test_the_rewritten_network_answers_as_the_published_files_do(shared, clip):
    network, first, later = clip
    template, search = crop(*first, 128), crop(*later, 256)
    folder = shared / "models/lightfc"
    backbone, tracking = (session(folder / f"lightfc_w8a8_{part}_opset12.onnx") for part in ("backbone", "tracking"))
    (features,) = backbone.run(None, {"template": lightfc._planes(template)})
    scores, sizes, _ = tracking.run(None, {"template_features": features, "search": lightfc._planes(search)})

    ours = network.match(network.embed(template), search)
    best = scores.argmax()
    assert ours.scores == pytest.approx(scores.ravel(), abs=0.15)
    assert ours.sizes[best] == pytest.approx(256 * sizes.reshape(2, -1)[:, best], rel=0.06)


@pytest.mark.parametrize("error", [(0.15, -0.1, 1, 1), (0, 0, 0.8, 1.25), (-0.1, 0.1, 1.2, 0.9)])
def test_a_rough_box_is_drawn_better(clip, error):
    network, first, (picture, box) = clip
    rough = Box.around(np.add(box.centre, np.multiply(error[:2], box.size)), np.multiply(box.size, error[2:]))
    drawer = BoxDrawer(*first, network)
    drawn, score = drawer.draw(picture, rough)
    _, score_of_the_road = drawer.draw(picture, box._replace(x=box.x + 3 * box.w))
    assert overlap(drawn, box) > max(0.8, overlap(rough, box))
    assert score > 2 * score_of_the_road
