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
from aerotrack.networks.extra import Device, needing_the_extra
from aerotrack.networks.weights.catalogue import IMPORTED, RT_MDNET
from aerotrack.networks.weights.store import checkpoint_folder
from aerotrack.trackers.base import Tracker
from aerotrack.trackers.target_tracker import TargetTracker

_TARGET_PIXELS, _CONTEXT, _BEST = 107, 1.2, 5
_LONG_MEMORY, _SHORT_MEMORY = 100, 20


class Draw(NamedTuple):
    """How boxes are drawn round another, and the overlaps with it that they may have."""

    gaussian: bool
    shift: float
    zoom: float
    aspect: float = 1.0
    overlaps: tuple[float, float] = (0, 1)


_CANDIDATES, _WIDER_CANDIDATES = Draw(True, 0.6, 1.05), Draw(True, 1.4, 1.05)
_POSITIVES, _NEAR = Draw(True, 0.1, 1.2, overlaps=(0.7, 1)), Draw(False, 0.3, 1.5, 1.1, (0.6, 1))
_FIRST_NEGATIVES, _NEGATIVES = Draw(False, 1, 2, 1.1, (0, 0.5)), Draw(False, 1.5, 1.2, overlaps=(0, 0.3))


class RtMdnetSettings(Settings, frozen=True, kw_only=True):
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
    def __init__(self, picture: Picture, box: Box, layers: Any, settings: RtMdnetSettings) -> None:
        from aerotrack.networks.architectures.mdnet import Mdnet

        self._settings, self._network = settings, Mdnet(layers)
        self._random, self._frame = np.random.default_rng(0), 0
        self._positives, self._negatives = deque[Any](maxlen=_LONG_MEMORY), deque[Any](maxlen=_SHORT_MEMORY)
        self.correct(picture, box)

    def correct(self, picture: Picture, box: Box) -> None:
        from aerotrack.networks.architectures.mdnet import BoxRegressor

        s, count = self._settings, self._settings.first_samples
        self._box, self._draw = box, _CANDIDATES
        near = self._drawn(_NEAR, 2 * count)
        right, wrong, beside = self._describe(
            picture, self._drawn(_POSITIVES, count), self._drawn(_FIRST_NEGATIVES, 10 * count), near
        )
        self._network.train([right], [wrong], s.first_iterations, s.learning_rate / 3)
        shifts = (np.array(box.centre) - near[:, :2] - near[:, 2:] / 2) / near[:, 2:]
        self._regressor = BoxRegressor(beside, np.hstack([shifts, np.log(box.size / near[:, 2:])]))
        self._positives.append(right[:50].clone())
        self._negatives.append(wrong[:200].clone())

    def update(self, picture: Picture) -> Result:
        if picture.is_flat(self._box):
            return Result(self._box, 0.0, State.LOST)
        s, self._frame = self._settings, self._frame + 1
        boxes = self._drawn(self._draw, s.candidates)
        (features,) = self._describe(picture, boxes)
        scores = self._network.scores(features)
        best = np.argsort(-scores)[:_BEST]
        score = float(scores[best].mean())
        self._box = reported = Box(*boxes[best].mean(axis=0).tolist()).confined(picture.size, 4)
        self._draw = _CANDIDATES if score > 0 else _WIDER_CANDIDATES
        if score > 0:
            refined = with_offsets(boxes[best], self._regressor.offsets(features[best]))
            reported = Box(
                *np.where(overlap(refined, boxes[best])[:, None] >= 0.6, refined, boxes[best]).mean(axis=0).tolist()
            )
            right, wrong = self._describe(picture, self._drawn(_POSITIVES, 50), self._drawn(_NEGATIVES, 200))
            self._positives.append(right.clone())
            self._negatives.append(wrong.clone())
        if score <= 0 or self._frame % s.interval == 0:
            memory = list(self._positives)[0 if score > 0 else -_SHORT_MEMORY :]
            self._network.train(memory, list(self._negatives), s.iterations, s.learning_rate)
        confidence = 0.5 + 0.5 * math.tanh(score)
        return Result(reported, confidence, state_for(confidence), {"score": score})

    def _drawn(self, draw: Draw, count: int) -> Floats:
        box, kept = self._box, np.zeros((0, 4))
        while len(kept) < count:
            shape = 2 * count, 4
            steps = (
                np.clip(self._random.normal(0, 0.5, shape), -1, 1)
                if draw.gaussian
                else self._random.uniform(-1, 1, shape)
            )
            sizes = box.size * draw.zoom ** steps[:, 2:3] * draw.aspect ** (steps[:, 3:] * (1, -1))
            boxes = np.hstack([box.centre + draw.shift * (box.w + box.h) / 2 * steps[:, :2] - sizes / 2, sizes])
            overlaps = overlap(boxes, box)
            kept = np.concatenate([kept, boxes[(overlaps >= draw.overlaps[0]) & (overlaps <= draw.overlaps[1])]])
        return kept[:count]

    def _describe(self, picture: Picture, *groups: Floats) -> Any:
        """One pass over the area that all the boxes cover, stretched so that the target is a square."""
        boxes, zoom = np.concatenate(groups), _TARGET_PIXELS / np.array(self._box.size)
        centres, halves = boxes[:, :2] + boxes[:, 2:] / 2, boxes[:, 2:] * _CONTEXT / 2
        low, high = (centres - halves).min(axis=0), (centres + halves).max(axis=0)
        columns, rows = np.ceil((high - low) * zoom).astype(int).tolist()
        size = columns / zoom[0], rows / zoom[1]
        image = picture.patch((low[0] + size[0] / 2, low[1] + size[1] / 2), size, (rows, columns), fill=(0, 0, 0, 0))
        corners = np.hstack([(centres - halves - low) * zoom, (centres + halves - low) * zoom])
        return self._network.describe(image, corners).split([len(group) for group in groups])


class RtMdnet(Tracker):
    name = "rt-mdnet"
    settings_class = RtMdnetSettings

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        folder = checkpoint_folder(RT_MDNET)
        with needing_the_extra(self.name):
            from aerotrack.networks.layers import Layers
        self._layers = Layers.from_file(folder / IMPORTED, self.settings.device)

    def _start(self, picture: Picture, box: Box) -> TargetTracker:
        return RtMdnetLoop(picture, box, layers=self._layers, settings=self.settings)
