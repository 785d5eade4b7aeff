"""RT-MDNet: shared convolutions, adaptive RoIAlign, and three dense layers that are trained while tracking."""

from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from aerotrack.core.arrays import Floats, Image, Indices
from aerotrack.networks.layers import Layers, Tensor, max_pool, normalise_response

_STRIDE = 8  # Pixels between two cells of the convolutions' map.
_RECEPTIVE_FIELD = 75  # Pixels. It is taken off a region's far corner, to find the last cell that lies within it.
_MID_GREY = np.float32(128)  # It is subtracted from each pixel.

# Local response normalisation, over a window of one channel: the weight of the square (α),
_NORM_WEIGHT = 1e-4
# and the constant beside it (k).
_NORM_CONSTANT = 2

_REGION_POINTS = 7  # RoIAlign samples this many points along each side of a region.
REGION_CELLS = 3  # Pooling leaves this many.
_TAPS_PER_POINT = 4  # Two rows by two columns.
_REGIONS_AT_ONCE = 256  # This bounds the memory that their points take.

_BATCH_POSITIVES = 32  # Samples of the target in each training batch.
_MINING_NEGATIVES = 1024  # Random samples of the background that are scored for each batch.
_BATCH_NEGATIVES = 96  # So many of them, those that score highest, join the batch.
_DROPOUT_KEPT = 0.5  # The share of hidden units that a training sample keeps.
_NEW_LAYER_RATE_GAIN = 10  # fc6 starts from random weights, and learns this many times as fast as fc4 and fc5.
_MOMENTUM = 0.9  # The share of the last step that the next one repeats.
_WEIGHT_DECAY = 5e-4  # The weight of the L2 penalty.
_LARGEST_GRADIENT_NORM = 10  # A longer gradient is scaled down to this.

_BOX_RIDGE = 1000  # The weight of the box regressor's L2 penalty.


class Dense(NamedTuple):
    """A fully connected layer."""

    weight: Tensor
    bias: Tensor


class ClassifierWeights(NamedTuple):
    """Two hidden layers, and the one that gives the logits of the background and of the target."""

    fc4: Dense
    fc5: Dense
    fc6: Dense


class _Taps(NamedTuple):
    """Along one axis, the two cells that each point is interpolated from. Both are shaped (regions, points, 2)."""

    cells: Indices
    shares: Floats


def convolve(layers: Layers, x: Tensor) -> Tensor:
    """The shared convolutions, from (1, 3, height, width) to (1, channels, rows, columns)."""
    x = layers.conv(x, "conv1.0", stride=2).relu_()
    x = max_pool(_normalised(x))
    x = layers.conv(x, "conv2.0", stride=2).relu_()
    x = _normalised(x)
    return layers.conv(x, "conv3.0", dilation=3).relu_()


def _normalised(x: Tensor) -> Tensor:
    energy = x.square().mul_(_NORM_WEIGHT).add_(_NORM_CONSTANT)
    return normalise_response(x, energy)


def classifier_weights(layers: Layers, random: torch.Generator) -> ClassifierWeights:
    """Copies of the checkpoint's fc4 and fc5, and a new, random fc6."""
    fc4 = Dense(layers["fc4.0.weight"].clone(), layers["fc4.0.bias"].clone())
    fc5 = Dense(layers["fc5.1.weight"].clone(), layers["fc5.1.bias"].clone())
    width = len(fc5.bias)
    uniform = torch.rand(2, width, generator=random) * 2 - 1
    weight = uniform / width**0.5
    fc6 = Dense(weight.to(layers.device), torch.zeros(2, device=layers.device))
    return ClassifierWeights(fc4, fc5, fc6)


def hidden(x: Tensor, weights: ClassifierWeights, random: torch.Generator | None = None) -> Tensor:
    """fc4 and fc5, with dropout if there is a generator for it."""
    for layer in (weights.fc4, weights.fc5):
        x = functional.linear(x, layer.weight, layer.bias).relu()
        if random is not None:
            kept = torch.rand(x.shape, generator=random) < _DROPOUT_KEPT
            x = x * (1 / _DROPOUT_KEPT) * kept.to(x.device)
    return x


def classify(x: Tensor, weights: ClassifierWeights, random: torch.Generator | None = None) -> Tensor:
    """From (regions, features) to (regions, 2): the logits of the background and of the target."""
    return functional.linear(hidden(x, weights, random), weights.fc6.weight, weights.fc6.bias)


def align(features: Tensor, corners: Floats) -> Tensor:
    """Adaptive RoIAlign: for each region, 3×3 maxima of 7×7 points, whose taps spread with the region's size.

    `features` is shaped (1, channels, rows, columns). `corners` has a row for each region: left, top, right and
    bottom, in cells. The result has a row for each too.
    """
    rows, columns = features.shape[2:]
    left, top, right, bottom = corners.T
    down = _taps(top, bottom, rows)
    across = _taps(left, right, columns)
    # The axes are the region, the point's row and column, and the tap's row and column.
    cells = down.cells[:, :, None, :, None] * columns + across.cells[:, None, :, None, :]
    shares = down.shares[:, :, None, :, None] * across.shares[:, None, :, None, :]
    cells = cells.reshape(-1, _TAPS_PER_POINT)
    shares = shares.reshape(-1, _TAPS_PER_POINT).astype(np.float32)

    # An embedding bag is a weighted sum of a table's rows, which is what interpolation needs.
    table = features[0].permute(1, 2, 0).flatten(0, 1)
    points = functional.embedding_bag(
        torch.from_numpy(cells).to(features.device),
        table,
        mode="sum",
        per_sample_weights=torch.from_numpy(shares).to(features.device),
    )
    grids = points.reshape(len(corners), _REGION_POINTS, _REGION_POINTS, -1).permute(0, 3, 1, 2)
    return max_pool(grids).flatten(1)


def _taps(first: Floats, last: Floats, side: int) -> _Taps:
    """For regions that reach from the cell `first` to the cell `last`, on a map that is `side` cells long."""
    lengths = np.maximum(last - first + 1, 0)
    spacing = (lengths / _REGION_POINTS)[:, None]
    points = first[:, None] + spacing * np.arange(_REGION_POINTS)

    gap = np.maximum(np.round(spacing), 1)
    before = np.minimum(np.floor(points), side - 2)
    cells = np.stack([before, before + gap], -1)
    later_share = (points - before) / gap
    shares = np.stack([1 - later_share, later_share], -1)

    point_on_map = (points >= 0) & (points < side)
    valid = point_on_map[..., None] & (cells < side)
    return _Taps(np.clip(cells, 0, side - 1).astype(np.int64), np.where(valid, shares, 0))


class Mdnet:
    """One target's copy of the network."""

    def __init__(self, layers: Layers) -> None:
        self._layers = layers
        self._random = torch.Generator().manual_seed(0)
        self._weights = classifier_weights(layers, self._random)
        self._parameters = [tensor.requires_grad_() for layer in self._weights for tensor in layer]

    @torch.no_grad()  # type: ignore[untyped-decorator]
    def describe(self, image: Image, corners: Floats) -> Tensor:
        """A row of features for each region of a BGR image. `corners` holds left, top, right and bottom, in pixels."""
        pixels = self._layers.image(image[..., ::-1] - _MID_GREY)
        features = convolve(self._layers, pixels)
        cells = (corners - (0, 0, _RECEPTIVE_FIELD, _RECEPTIVE_FIELD)) / _STRIDE
        batches = [cells[start : start + _REGIONS_AT_ONCE] for start in range(0, len(cells), _REGIONS_AT_ONCE)]
        return torch.cat([align(features, batch) for batch in batches])

    @torch.no_grad()  # type: ignore[untyped-decorator]
    def scores(self, features: Tensor) -> Floats:
        """The target's logit, for each row of features."""
        return classify(features, self._weights)[:, 1].cpu().numpy()

    def train(self, positives: list[Tensor], negatives: list[Tensor], iterations: int, rate: float) -> None:
        """Take this many steps of gradient descent on the dense layers, with features from `describe`."""
        groups = [
            {"params": [*self._weights.fc4, *self._weights.fc5]},
            {"params": [*self._weights.fc6], "lr": _NEW_LAYER_RATE_GAIN * rate},
        ]
        optimiser = torch.optim.SGD(groups, rate, momentum=_MOMENTUM, weight_decay=_WEIGHT_DECAY)
        all_positives = torch.cat(positives)
        all_negatives = torch.cat(negatives)
        for _ in range(iterations):
            batch, labels = self._batch(all_positives, all_negatives)
            optimiser.zero_grad()
            logits = classify(batch, self._weights, self._random)
            loss = functional.cross_entropy(logits, labels, reduction="sum")
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self._parameters, _LARGEST_GRADIENT_NORM)
            optimiser.step()

    def _batch(self, positives: Tensor, negatives: Tensor) -> tuple[Tensor, Tensor]:
        """Random positives and the hardest of many random negatives, with their labels: 1 for a positive."""
        positives = self._random_rows(positives, _BATCH_POSITIVES)
        negatives = self._random_rows(negatives, _MINING_NEGATIVES)
        hardest = np.argsort(-self.scores(negatives))[:_BATCH_NEGATIVES]
        batch = torch.cat([positives, negatives[hardest]])
        is_positive = torch.arange(len(batch), device=batch.device) < len(positives)
        return batch, is_positive.long()

    def _random_rows(self, rows: Tensor, count: int) -> Tensor:
        order = torch.randperm(len(rows), generator=self._random)
        return rows[order[:count]]


class BoxRegressor:
    """Ridge regression from a region's features to the offsets that would put it on the target."""

    def __init__(self, features: Tensor, offsets: Floats) -> None:
        samples = features.cpu().double()
        self._mean_features = samples.mean(0)
        self._mean_offset = offsets.mean(axis=0)
        samples -= self._mean_features
        # The dual form, whose system has a row for each sample instead of one for each feature.
        gram = samples @ samples.T + _BOX_RIDGE * torch.eye(len(samples))
        dual_weights = torch.linalg.solve(gram, torch.from_numpy(offsets - self._mean_offset))
        self._weights = samples.T @ dual_weights

    def offsets(self, features: Tensor) -> Floats:
        """From (regions, features) to (regions, 4)."""
        centred = features.cpu() - self._mean_features
        return (centred @ self._weights).numpy() + self._mean_offset
