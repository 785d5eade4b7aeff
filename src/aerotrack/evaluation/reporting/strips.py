"""Film strips of the worst failures."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from aerotrack.core.arrays import Floats, Image
from aerotrack.core.boxes import overlap
from aerotrack.core.errors import InputError
from aerotrack.core.frames import Frame
from aerotrack.datasets.model import Sequence
from aerotrack.evaluation.footage import open_footage
from aerotrack.evaluation.reporting.figures import Plot, line_style
from aerotrack.evaluation.reporting.tables import ranked
from aerotrack.evaluation.scoring import Score
from aerotrack.evaluation.stored_run import DatasetScores
from aerotrack.io.renders.overlay import viewable

_MOST_STRIPS = 4  # For each data set.
_MOST_TRACKERS = 4  # The best so many have their boxes drawn.
_STRIP_INCHES = 12, 3.1
_TRUTH_STYLE = {"color": "white", "linestyle": ":"}

# The frames round a failure are apart by the sequence's length over this.
_GAPS_IN_A_SEQUENCE = 25
# In pixels, so that a tiny target is shown with its surroundings.
_SMALLEST_VIEW = 96


def strips(standings: DatasetScores) -> Iterator[Plot]:
    """Draw the leading trackers' worst sequences, each round the moment that it fails."""
    scores = ranked(standings.scores)[:_MOST_TRACKERS]
    for failing, index in islice(_worst_sequences(scores), _MOST_STRIPS):
        try:
            yield _strip(scores, failing, index)
        except InputError:  # Scoring needs no images, so they may be gone.
            continue


def _worst_sequences(scores: list[Score]) -> Iterator[tuple[Score, int]]:
    """Each tracker with the index of its worst sequence, then of its next worst. No sequence comes twice."""
    worst_first = [np.argsort([curves.auc for curves in score.by_sequence.values()]) for score in scores]
    seen = set[int]()
    for indices in zip(*worst_first, strict=True):
        for score, index in zip(scores, indices, strict=True):
            if index not in seen:
                seen.add(index)
                yield score, index


def _strip(scores: list[Score], failing: Score, index: int) -> Plot:
    """Frames of one sequence that show how a tracker fails, with every tracker's box from its first start."""
    sequence = failing.dataset.sequences[index]
    origin = failing.dataset.origin
    failing_track = failing.starts[0][index].boxes
    numbers = _telling_frames(overlap(failing_track, sequence.truth))

    # The truth comes first in each of these.
    names = ["Ground truth", *(score.tracker for score in scores)]
    tracks = [sequence.truth, *(score.starts[0][index].boxes for score in scores)]
    styles = [_TRUTH_STYLE, *(line_style(rank) for rank in range(len(scores)))]
    truth_and_failing = [0, 1 + scores.index(failing)]

    figure = Figure(figsize=_STRIP_INCHES, layout="constrained")
    auc = failing.by_sequence[sequence.name].auc
    figure.suptitle(f"{failing.tracker} on {sequence.name}: AUC {auc:.3f} ({failing.protocol})")
    for place, frame in enumerate(_read_frames(sequence, numbers), start=1):
        axes = figure.add_subplot(1, len(numbers), place, title=f"frame {frame.number}")
        boxes = np.array([track[frame.number] for track in tracks]) - [origin, origin, 0, 0]
        _show_surroundings(axes, frame.image, boxes[truth_and_failing])
        _draw_boxes(axes, boxes, styles)
    _add_legend(figure, names, styles)
    return Plot(f"failure {sequence.name}", figure)


def _telling_frames(overlaps: Floats) -> list[int]:
    """The first frame, three round the point that best divides good tracking from bad, and the last."""
    filled = np.where(np.isnan(overlaps), np.nanmean(overlaps), overlaps)
    # This sum rises while the overlap is above its mean, and falls while it is below.
    running_surplus = np.cumsum(filled - filled.mean())
    last_good = int(running_surplus.argmax())
    last = len(overlaps) - 1
    gap = max(last // _GAPS_IN_A_SEQUENCE, 1)
    numbers = np.clip([0, last_good - gap, last_good + 1, last_good + 2 * gap, last], 0, last)
    return sorted(set(numbers.tolist()))


def _read_frames(sequence: Sequence, numbers: list[int]) -> Iterator[Frame]:
    footage = open_footage(sequence)
    for number in numbers:
        yield from islice(footage.forwards(number), 1)


def _show_surroundings(axes: Axes, image: Image, boxes: Floats) -> None:
    """Show a square of the image that holds the boxes and some room, or the first box if they are too far apart."""
    height, width = image.shape[:2]
    known = boxes[np.isfinite(boxes).all(axis=1)]
    if len(known) == 0:
        known = np.array([[0, 0, width, height]])
    corners = known[:, :2]
    sizes = known[:, 2:]
    low = corners.min(axis=0)
    high = (corners + sizes).max(axis=0)
    extent = max(high - low)

    wanted_side = max(extent + 2 * sizes.max(), _SMALLEST_VIEW)
    side = int(min(wanted_side, width, height))
    centre = (low + high) / 2 if extent < side else corners[0] + sizes[0] / 2
    left, top = np.clip(centre - side / 2, 0, [width - side, height - side]).astype(int)
    crop = viewable(image[top : top + side, left : left + side])
    axes.imshow(crop[..., ::-1], extent=(left, left + side, top + side, top))
    axes.set_axis_off()


def _draw_boxes(axes: Axes, boxes: Floats, styles: list[dict[str, Any]]) -> None:
    """The first ends up on top."""
    for (x, y, w, h), style in zip(boxes[::-1], styles[::-1], strict=True):
        axes.add_artist(Rectangle((x, y), w, h, fill=False, linewidth=1.5, **style))


def _add_legend(figure: Figure, names: list[str], styles: list[dict[str, Any]]) -> None:
    lines = [Line2D([], [], **style) for style in styles]
    labels = [f" {name}" for name in names]
    # On grey, so that the truth's white line shows.
    figure.legend(lines, labels, loc="outside lower center", ncols=len(names), facecolor="0.7")
