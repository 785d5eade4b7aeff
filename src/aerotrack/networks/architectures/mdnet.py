"""RT-MDNet: shared convolutions, adaptive RoIAlign, and three dense layers that are trained while tracking."""

import numpy as np
import torch
from torch.nn import functional

from aerotrack.core.arrays import Floats, Image
from aerotrack.networks.layers import Layers, Tensor, pool

STRIDE, RECEPTIVE_FIELD = 8, 75
_POINTS = 7
_POSITIVES, _NEGATIVES, _MINED_FROM = 32, 96, 1024


def convolve(layers: Layers, x: Tensor) -> Tensor:
    x = pool(_normalised(layers.conv(x, "conv1.0", stride=2).relu_()))
    return layers.conv(_normalised(layers.conv(x, "conv2.0", stride=2).relu_()), "conv3.0", dilation=3).relu_()


def _normalised(x: Tensor) -> Tensor:
    root = x.square().mul_(1e-4).add_(2).rsqrt_()
    return x.mul_(root).mul_(root.sqrt_())


def classifier_weights(layers: Layers, random: Tensor) -> list[Tensor]:
    """Copies of fc4 and fc5, and a new fc6: each a weight and then a bias."""
    shared = [layers[f"{name}.{part}"].clone() for name in ("fc4.0", "fc5.1") for part in ("weight", "bias")]
    width = len(shared[-1])
    last = (torch.rand(2, width, generator=random) * 2 - 1) / width**0.5
    return [*shared, last.to(layers.device), torch.zeros(2, device=layers.device)]


def hidden(x: Tensor, weights: list[Tensor], random: Tensor = None) -> Tensor:
    """fc4 and fc5, with dropout if there is a generator for it."""
    for weight, bias in (weights[:2], weights[2:4]):
        x = functional.linear(x, weight, bias).relu()
        if random is not None:
            x = x * 2 * (torch.rand(x.shape, generator=random) < 0.5).to(x.device)
    return x


def classify(x: Tensor, weights: list[Tensor], random: Tensor = None) -> Tensor:
    return functional.linear(hidden(x, weights, random), *weights[4:])


def align(features: Tensor, corners: Floats) -> Tensor:
    """For each region (its corners, in cells): 3×3 maxima of 7×7 points, whose taps spread with its size."""
    table, (rows, columns) = features[0].permute(1, 2, 0).flatten(0, 1), features.shape[2:]
    (ys, down), (xs, across) = (_taps(corners[:, a], corners[:, a + 2], side) for a, side in ((1, rows), (0, columns)))
    cells = (ys[:, :, None, :, None] * columns + xs[:, None, :, None, :]).reshape(-1, 4)
    shares = (down[:, :, None, :, None] * across[:, None, :, None, :]).reshape(-1, 4).astype(np.float32)
    cells, shares = (torch.from_numpy(each).to(features.device) for each in (cells, shares))
    points = functional.embedding_bag(cells, table, mode="sum", per_sample_weights=shares)
    return pool(points.reshape(len(corners), _POINTS, _POINTS, -1).permute(0, 3, 1, 2)).flatten(1)


def _taps(first: Floats, last: Floats, side: int) -> tuple[Image, Floats]:
    spacing = (np.maximum(last - first + 1, 0) / _POINTS)[:, None]
    points, gap = first[:, None] + spacing * np.arange(_POINTS), np.maximum(np.round(spacing), 1)
    before = np.minimum(np.floor(points), side - 2)
    taps, later = np.stack([before, before + gap], -1), (points - before) / gap
    valid = ((points >= 0) & (points < side))[..., None] & (taps < side)
    return np.clip(taps, 0, side - 1).astype(np.int64), np.stack([1 - later, later], -1) * valid


class Mdnet:
    """One target's copy of the network."""

    def __init__(self, layers: Layers) -> None:
        self._layers, self._random = layers, torch.Generator().manual_seed(0)
        self._weights = [weight.requires_grad_() for weight in classifier_weights(layers, self._random)]

    @torch.no_grad()  # type: ignore[untyped-decorator]
    def describe(self, image: Image, corners: Floats) -> Tensor:
        """The features of regions of a BGR image, given by their corners in its pixels."""
        pixels = self._layers.input(image[..., ::-1] - np.float32(128))[None].permute(0, 3, 1, 2)
        cells = (corners - (0, 0, RECEPTIVE_FIELD, RECEPTIVE_FIELD)) / STRIDE
        features = convolve(self._layers, pixels)
        return torch.cat([align(features, cells[start : start + 256]) for start in range(0, len(cells), 256)])

    @torch.no_grad()  # type: ignore[untyped-decorator]
    def scores(self, features: Tensor) -> Floats:
        return classify(features, self._weights)[:, 1].cpu().numpy()

    def train(self, positives: list[Tensor], negatives: list[Tensor], iterations: int, rate: float) -> None:
        """Each batch has random positives, and the hardest of many random negatives."""
        groups = [{"params": self._weights[:4]}, {"params": self._weights[4:], "lr": 10 * rate}]
        optimiser = torch.optim.SGD(groups, rate, momentum=0.9, weight_decay=5e-4)
        right, wrong = torch.cat(positives), torch.cat(negatives)
        for _ in range(iterations):
            easy, many = self._drawn(right, _POSITIVES), self._drawn(wrong, _MINED_FROM)
            batch = torch.cat([easy, many[np.argsort(-self.scores(many))[:_NEGATIVES]]])
            labels = (torch.arange(len(batch), device=batch.device) < len(easy)).long()
            optimiser.zero_grad()
            functional.cross_entropy(classify(batch, self._weights, self._random), labels, reduction="sum").backward()
            torch.nn.utils.clip_grad_norm_(self._weights, 10)
            optimiser.step()

    def _drawn(self, rows: Tensor, count: int) -> Tensor:
        return rows[torch.randperm(len(rows), generator=self._random)[:count]]


class BoxRegressor:
    """Ridge regression from a region's features to the offsets that would put it on the target."""

    def __init__(self, features: Tensor, offsets: Floats, ridge: float = 1000) -> None:
        x, self._mean_offset = features.cpu().double(), offsets.mean(axis=0)
        self._mean = x.mean(0)
        x -= self._mean
        self._weights = x.T @ torch.linalg.solve(
            x @ x.T + ridge * torch.eye(len(x)), torch.from_numpy(offsets - self._mean_offset)
        )

    def offsets(self, features: Tensor) -> Floats:
        return ((features.cpu() - self._mean) @ self._weights).numpy() + self._mean_offset
