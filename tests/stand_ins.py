"""In place of the checkpoints that the tests lack: networks that say, in each family's convention, what a plain
detector sees, and a narrow RT-MDNet with random weights."""

import threading

import cv2
import numpy as np

from aerotrack.imaging.crops import Crop
from aerotrack.networks import loading

ANCHORS = np.array([(104, 32), (88, 40), (64, 64), (40, 80), (32, 96)])
cropped = threading.local()


class StandIn:
    """`detect(search, template)` gives objects as (x, y, w, h, score), with x and y from the crop's centre."""

    def __init__(self, checkpoint, detect):
        self._checkpoint, self._detect, self.sides = checkpoint, detect, []

    def embed(self, template):
        return [template] * 3

    def match(self, search, kernels):
        self.sides.append(search.shape[-1])
        search, *templates = (np.ascontiguousarray(each[0].transpose(1, 2, 0)) for each in (search, *kernels))
        objects, channels = self._detect(search, templates[0]), self._checkpoint.channels
        cells = (len(search) - len(templates[0])) // 8 + 1
        grid = (np.arange(cells) - cells // 2) * 8
        if channels == 1:
            bumps = [s * np.exp(-((grid[:, None] - y) ** 2 + (grid - x) ** 2) / 200) for x, y, _, _, s in objects]
            return [np.float32(sum(bumps, np.zeros((cells, cells))))[None, None]]
        classes, reranked, boxes = np.zeros((3, 4, channels // 2, cells, cells), np.float32)
        classes[1] = reranked[1] = -9
        for x, y, w, h, score in objects:
            row, column = abs(grid - y).argmin(), abs(grid - x).argmin()
            anchor = abs(np.log(ANCHORS[:, 0] / ANCHORS[:, 1] * h / w)).argmin() if channels == 10 else 0
            (wide, high), dx, dy, at = ANCHORS[anchor], x - grid[column], y - grid[row], (anchor, row, column)
            classes[1, *at] = np.log(score / (1 - score))
            reranked[1, *at] = (
                np.mean(cv2.getRectSubPix(search, (9, 9), _place(search, x, y)) * templates[2][63, 63]) / 1e4
            )
            offsets = dx / wide, dy / high, np.log(w / wide), np.log(h / high)
            boxes[:, *at] = offsets if channels == 10 else (w / 2 - dx, h / 2 - dy, w / 2 + dx, h / 2 + dy)
        return [each.reshape(1, -1, cells, cells) for each in (classes[:2], boxes, reranked[:2])]


def _place(image, x, y):
    return float(x + (len(image) - 1) / 2), float(y + (len(image) - 1) / 2)


def by_likeness(search, template):
    """The best match of the template's middle, at the size that it was looked for."""
    w, h = cropped.size
    middle = cv2.getRectSubPix(
        template, (max(min(round(w), 120), 8), max(min(round(h), 120), 8)), _place(template, 0, 0)
    )
    scores = cv2.matchTemplate(*(image.mean(axis=2) for image in (search, middle)), cv2.TM_CCOEFF_NORMED)
    _, score, _, (left, top) = cv2.minMaxLoc(scores)
    x, y = left - (scores.shape[1] - 1) / 2, top - (len(scores) - 1) / 2
    return [(x, y, w, h, 0.96 + 0.03 * score if score > 0.4 else 0.1)]


def replace_siamese_networks(monkeypatch, detect=by_likeness):
    around = Crop.around

    def noting_the_size(picture, box, *arguments, **options):
        crop = around(picture, box, *arguments, **options)
        cropped.size = box.size / crop.step
        return crop

    monkeypatch.setattr(Crop, "around", noting_the_size)
    monkeypatch.setattr(loading, "load_siamese", lambda checkpoint, _: StandIn(checkpoint, detect))


def narrow_mdnet():
    import torch

    random = torch.Generator().manual_seed(0)
    shapes = {
        "conv1.0": (8, 3, 7, 7),
        "conv2.0": (16, 8, 5, 5),
        "conv3.0": (32, 16, 3, 3),
        "fc4.0": (64, 288),
        "fc5.1": (64, 64),
    }
    tensors = {f"{name}.bias": torch.zeros(shape[0]) for name, shape in shapes.items()}
    for name, shape in shapes.items():
        gain = 0.2 if name == "conv1.0" else 1.4
        tensors[f"{name}.weight"] = torch.randn(shape, generator=random) * gain / np.prod(shape[1:]) ** 0.5
    return tensors


def narrow_siamfc():
    import torch

    tensors = {}
    for index, side in enumerate((11, 5, 3, 3, 3), start=1):
        tensors[f"backbone.conv{index}.0.weight"] = torch.rand(4, 3 if index == 1 else 4, side, side) / 50
        tensors |= {
            f"backbone.conv{index}.1.{x}": torch.ones(4) for x in ("weight", "bias", "running_mean", "running_var")
        }
    return tensors
