"""Film strips of the worst failures."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from aerotrack.core.arrays import Floats, Image
from aerotrack.core.boxes import overlap
from aerotrack.core.errors import InputError
from aerotrack.evaluation.footage import open_footage
from aerotrack.evaluation.reporting.figures import Plot, line_style
from aerotrack.evaluation.reporting.tables import ranked
from aerotrack.evaluation.scoring import Score
from aerotrack.evaluation.stored_run import Standings
from aerotrack.io.renders.overlay import viewable

_STRIPS, _TRACKERS = 4, 4


def strips(standings: Standings) -> Iterator[Plot]:
    """The worst sequence of each leading tracker, then the next worst, round the moment that it fails."""
    scores, shown = ranked(standings.scores)[:_TRACKERS], set[int]()
    worst_first = [np.argsort([curves.auc for curves in score.by_sequence.values()]) for score in scores]
    for indices in zip(*worst_first, strict=True):
        for score, index in zip(scores, indices, strict=True):
            if index not in shown and len(shown) < _STRIPS:
                shown.add(index)
                try:
                    yield _strip(scores, score, index)
                except InputError:  # Scoring needs no images, so they may be gone.
                    continue


def _strip(scores: list[Score], failing: Score, index: int) -> Plot:
    sequence, origin = failing.dataset.sequences[index], failing.dataset.origin
    numbers = _telling_frames(overlap(failing.starts[0][index].boxes, sequence.truth))
    figure = Figure(figsize=(12, 3.1), layout="constrained")
    auc = failing.by_sequence[sequence.name].auc
    figure.suptitle(f"{failing.tracker} on {sequence.name}: AUC {auc:.3f} ({failing.protocol})")
    styles = [{"color": "white", "linestyle": ":"}, *map(line_style, range(len(scores)))]
    tracks = [sequence.truth, *(score.starts[0][index].boxes for score in scores)]
    footage = open_footage(sequence)
    frames = (frame for number in numbers for frame in islice(footage.forwards(number), 1))
    for place, (number, _, image, *_) in enumerate(frames, start=1):
        axes = figure.add_subplot(1, len(numbers), place, title=f"frame {number}")
        boxes = np.array([track[number] for track in tracks]) - [origin, origin, 0, 0]
        _show(axes, image, boxes[[0, 1 + scores.index(failing)]])
        for (x, y, w, h), look in reversed(list(zip(boxes, styles, strict=True))):
            axes.add_artist(Rectangle((x, y), w, h, fill=False, linewidth=1.5, **look))
    names = ["Ground truth", *(score.tracker for score in scores)]
    lines = [Line2D([], [], **look) for look in styles]
    figure.legend(lines, [f" {name}" for name in names], loc="outside lower center", ncols=len(names), facecolor="0.7")
    return Plot(f"failure {sequence.name}", figure)


def _telling_frames(overlaps: Floats) -> list[int]:
    """The first frame, three round the point that best divides good tracking from bad, and the last."""
    filled = np.where(np.isnan(overlaps), np.nanmean(overlaps), overlaps)
    turn, last = int(np.cumsum(filled - filled.mean()).argmax()), len(overlaps) - 1
    gap = max(last // 25, 1)
    return sorted(set(np.clip([0, turn - gap, turn + 1, turn + 2 * gap, last], 0, last).tolist()))


def _show(axes: Axes, image: Image, boxes: Floats) -> None:
    """A square that holds the boxes and some room."""
    height, width = image.shape[:2]
    known = boxes[np.isfinite(boxes).all(axis=1)]
    known = known if len(known) else np.array([[0, 0, width, height]])
    low, high = known[:, :2].min(axis=0), (known[:, :2] + known[:, 2:]).max(axis=0)
    side = int(min(max(max(high - low) + 2 * known[:, 2:].max(), 96), width, height))
    centre = (low + high) / 2 if max(high - low) < side else known[0, :2] + known[0, 2:] / 2
    left, top = np.clip(centre - side / 2, 0, [width - side, height - side]).astype(int)
    crop = viewable(image[top : top + side, left : left + side])
    axes.imshow(crop[..., ::-1], extent=(left, left + side, top + side, top))
    axes.set_axis_off()
