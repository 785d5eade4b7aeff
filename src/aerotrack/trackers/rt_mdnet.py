"""RT-MDNet (Jung, Son, Baek and Han, ECCV 2018), as in the survey's Algorithm 1."""

import math
from collections import deque
from typing import Annotated, Any, NamedTuple

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.core.boxes import Box, overlap
from aerotrack.core.results import Result, State, state_for
from aerotrack.core.settings import Settings, about
from aerotrack.imaging.crops import with_offsets
from aerotrack.imaging.picture import Picture
from aerotrack.networks.extra import Device, requiring_deep_extra
from aerotrack.networks.weights.catalogue import IMPORTED_FILE, RT_MDNET
from aerotrack.networks.weights.store import checkpoint_folder
from aerotrack.trackers.base import Tracker
from aerotrack.trackers.target_tracker import TargetTracker

# The frame is stretched so that the target is a square of this many pixels, the network's input size.
_TARGET_PIXELS = 107
# Each box is described together with its surroundings, at this many times its size.
_CONTEXT = 1.2
# The target is the mean of this many of the best candidates.
_BEST_CANDIDATES = 5
# In pixels. A box that shrank further would have the frame enlarged without limit.
_SMALLEST_SIDE = 4
# A regressed box that overlaps its candidate by less than this is not believed: the regressor learnt no such step.
_REGRESSION_OVERLAP = 0.6

# Examples are kept from this many successful frames: for the periodic updates,
_LONG_MEMORY = 100
# and for the updates after a failure. Negatives are only ever kept for this long.
_SHORT_MEMORY = 20
# Each successful frame gives this many examples.
_POSITIVES_A_FRAME = 50
_NEGATIVES_A_FRAME = 200
# For each positive round a given box, there are this many negatives,
_FIRST_NEGATIVES_A_POSITIVE = 10
# and this many samples for the box regressor.
_REGRESSOR_SAMPLES_A_POSITIVE = 2
# Training on a given box is this many times slower than an update.
_FIRST_RATE_DIVISOR = 3

# The standard deviation of a Gaussian step, whose limits are ±1.
_STEP_DEVIATION = 0.5


class Sampler(NamedTuple):
    """How boxes are drawn round another. Each takes four random steps between -1 and 1."""

    gaussian: bool
    """Otherwise the steps are uniform."""
    shift: float
    """The furthest that the centre moves each way, in mean sides of the box."""
    zoom: float
    """The largest ratio by which the size changes."""
    aspect: float = 1.0
    """The largest ratio by which the width grows while the height shrinks, or the other way round."""
    least_overlap: float = 0.0
    most_overlap: float = 1.0

    def draw(self, box: Box, count: int, random: np.random.Generator) -> Floats:
        """Return `count` rows of x, y, w, h, whose overlaps with the box are within the limits."""
        kept = np.zeros((0, 4))
        while len(kept) < count:
            boxes = self._draw_any(box, 2 * count, random)
            overlaps = overlap(boxes, box)
            allowed = (overlaps >= self.least_overlap) & (overlaps <= self.most_overlap)
            kept = np.concatenate([kept, boxes[allowed]])
        return kept[:count]

    def _draw_any(self, box: Box, count: int, random: np.random.Generator) -> Floats:
        if self.gaussian:
            steps = np.clip(random.normal(0, _STEP_DEVIATION, (count, 4)), -1, 1)
        else:
            steps = random.uniform(-1, 1, (count, 4))
        reach = self.shift * (box.w + box.h) / 2
        centres = box.centre + reach * steps[:, :2]
        zooms = self.zoom ** steps[:, 2:3]
        stretches = self.aspect ** (steps[:, 3:] * (1, -1))
        sizes = box.size * zooms * stretches
        return np.hstack([centres - sizes / 2, sizes])


_CANDIDATES = Sampler(gaussian=True, shift=0.6, zoom=1.05)
_CANDIDATES_AFTER_FAILURE = Sampler(gaussian=True, shift=1.4, zoom=1.05)
_POSITIVES = Sampler(gaussian=True, shift=0.1, zoom=1.2, least_overlap=0.7)
_FIRST_NEGATIVES = Sampler(gaussian=False, shift=1, zoom=2, aspect=1.1, most_overlap=0.5)
_NEGATIVES = Sampler(gaussian=False, shift=1.5, zoom=1.2, most_overlap=0.3)
_REGRESSOR_SAMPLES = Sampler(gaussian=False, shift=0.3, zoom=1.5, aspect=1.1, least_overlap=_REGRESSION_OVERLAP)


class RtMdnetSettings(Settings, frozen=True, kw_only=True):
    """How many boxes are tried, and how much the classifier is trained."""

    candidates: Annotated[int, about("Boxes scored in each frame", 5, 4096)] = 256
    first_samples: Annotated[int, about("Positives in the first frame; negatives are ten times as many", 50, 1000)] = (
        500
    )
    first_iterations: Annotated[int, about("Training steps in the first frame", 1, 1000)] = 50
    iterations: Annotated[int, about("Training steps in an update", 1, 1000)] = 15
    interval: Annotated[int, about("Frames between long-term updates", 1, 1000)] = 10
    learning_rate: Annotated[float, about("In updates; a third of it in the first frame", 0, 1)] = 3e-4
    device: Device = "cpu"


class RtMdnetLoop:
    """Classifies random boxes round the last one, and keeps training the classifier on what it finds.

    Features are PyTorch tensors, with a row for each box. A positive score means the target.
    """

    def __init__(self, picture: Picture, box: Box, layers: Any, settings: RtMdnetSettings) -> None:
        from aerotrack.networks.architectures.mdnet import Mdnet

        self._settings = settings
        self._network = Mdnet(layers)
        self._random = np.random.default_rng(0)
        self._frame = 0
        self._positives: deque[Any] = deque(maxlen=_LONG_MEMORY)
        self._negatives: deque[Any] = deque(maxlen=_SHORT_MEMORY)
        self.correct(picture, box)

    def correct(self, picture: Picture, box: Box) -> None:
        """Train the classifier on this box as on the first frame's, and fit a new box regressor."""
        from aerotrack.networks.architectures.mdnet import BoxRegressor

        self._box = box
        self._candidate_sampler = _CANDIDATES
        count = self._settings.first_samples
        near_boxes = self._draw(_REGRESSOR_SAMPLES, _REGRESSOR_SAMPLES_A_POSITIVE * count)
        positive_boxes = self._draw(_POSITIVES, count)
        negative_boxes = self._draw(_FIRST_NEGATIVES, _FIRST_NEGATIVES_A_POSITIVE * count)
        positives, negatives, near_features = self._describe(picture, positive_boxes, negative_boxes, near_boxes)

        rate = self._settings.learning_rate / _FIRST_RATE_DIVISOR
        self._network.train([positives], [negatives], self._settings.first_iterations, rate)
        self._regressor = BoxRegressor(near_features, _offsets_to(box, near_boxes))
        self._remember(positives[:_POSITIVES_A_FRAME], negatives[:_NEGATIVES_A_FRAME])

    def update(self, picture: Picture) -> Result:
        if picture.is_flat(self._box):
            return Result(self._box, 0.0, State.LOST)
        self._frame += 1
        boxes = self._draw(self._candidate_sampler, self._settings.candidates)
        (features,) = self._describe(picture, boxes)
        scores = self._network.scores(features)
        best = np.argsort(-scores)[:_BEST_CANDIDATES]
        score = float(scores[best].mean())
        self._box = _mean_box(boxes[best]).confined(picture.size, _SMALLEST_SIDE)

        if score > 0:
            reported = self._regressed(boxes[best], features[best])
            self._candidate_sampler = _CANDIDATES
            self._collect_examples(picture)
            if self._frame % self._settings.interval == 0:
                self._train(_LONG_MEMORY)
        else:
            reported = self._box
            self._candidate_sampler = _CANDIDATES_AFTER_FAILURE
            self._train(_SHORT_MEMORY)
        confidence = 0.5 + 0.5 * math.tanh(score)
        return Result(reported, confidence, state_for(confidence), {"score": score})

    def _regressed(self, boxes: Floats, features: Any) -> Box:
        """Return the mean of the boxes, after the regressor has moved each towards the target."""
        moved = with_offsets(boxes, self._regressor.offsets(features))
        believed = overlap(moved, boxes) >= _REGRESSION_OVERLAP
        return _mean_box(np.where(believed[:, None], moved, boxes))

    def _collect_examples(self, picture: Picture) -> None:
        positive_boxes = self._draw(_POSITIVES, _POSITIVES_A_FRAME)
        negative_boxes = self._draw(_NEGATIVES, _NEGATIVES_A_FRAME)
        positives, negatives = self._describe(picture, positive_boxes, negative_boxes)
        self._remember(positives, negatives)

    def _remember(self, positives: Any, negatives: Any) -> None:
        # A slice would keep the whole of its tensor alive.
        self._positives.append(positives.clone())
        self._negatives.append(negatives.clone())

    def _train(self, frames: int) -> None:
        """Train on the positives of this many of the latest successful frames, and on all the negatives."""
        positives = list(self._positives)[-frames:]
        self._network.train(positives, list(self._negatives), self._settings.iterations, self._settings.learning_rate)

    def _draw(self, sampler: Sampler, count: int) -> Floats:
        return sampler.draw(self._box, count, self._random)

    def _describe(self, picture: Picture, *groups: Floats) -> Any:
        """Return the features of each group of boxes, from one pass over the area that they all cover."""
        boxes = np.concatenate(groups)
        centres = boxes[:, :2] + boxes[:, 2:] / 2
        half_sizes = boxes[:, 2:] * _CONTEXT / 2
        near_corners = centres - half_sizes
        far_corners = centres + half_sizes
        origin = near_corners.min(axis=0)
        extent = far_corners.max(axis=0) - origin

        zoom = _TARGET_PIXELS / np.array(self._box.size)
        columns, rows = np.ceil(extent * zoom).astype(int).tolist()
        width = columns / zoom[0]
        height = rows / zoom[1]
        centre = (origin[0] + width / 2, origin[1] + height / 2)
        image = picture.patch(centre, (width, height), (rows, columns), fill=(0, 0, 0, 0))

        corners_in_image = np.hstack([(near_corners - origin) * zoom, (far_corners - origin) * zoom])
        features = self._network.describe(image, corners_in_image)
        return features.split([len(group) for group in groups])


def _offsets_to(target: Box, boxes: Floats) -> Floats:
    """Return the offsets with which `with_offsets` would put each box on the target."""
    sizes = boxes[:, 2:]
    shifts = (np.array(target.centre) - boxes[:, :2] - sizes / 2) / sizes
    return np.hstack([shifts, np.log(target.size / sizes)])


def _mean_box(boxes: Floats) -> Box:
    return Box(*boxes.mean(axis=0).tolist())


class RtMdnet(Tracker):
    """The real-time multi-domain network. It trains while it tracks, so it always needs PyTorch."""

    name = "rt-mdnet"
    settings_class = RtMdnetSettings

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        folder = checkpoint_folder(RT_MDNET)
        with requiring_deep_extra(self.name):
            from aerotrack.networks.layers import Layers
        self._layers = Layers.from_file(folder / IMPORTED_FILE, self.settings.device)

    def _start(self, picture: Picture, box: Box) -> TargetTracker:
        return RtMdnetLoop(picture, box, layers=self._layers, settings=self.settings)
