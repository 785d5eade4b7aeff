"""The papers' figures. Draw and save them inside `style()`."""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from aerotrack.core.arrays import Floats
from aerotrack.evaluation.long_term import ON_TARGET, calibration
from aerotrack.evaluation.protocols import DISTANCES, OVERLAPS, RELATIVE_DISTANCES, Curves
from aerotrack.evaluation.reporting.tables import ranked
from aerotrack.evaluation.scoring import Score
from aerotrack.evaluation.stored_run import DatasetScores

_COLOURS = 10  # In Matplotlib's cycle.
_MOST_TRACKERS = 2 * _COLOURS  # Each colour is used for a solid line and for a dashed one.

_FIGURE_INCHES = 5.6, 4.3
_LEGEND_POINTS = 7  # Its font's size.

# The grid of plots by attribute.
_GRID_COLUMNS = 3
_GRID_WIDTH_INCHES = 12
_GRID_ROW_INCHES = 3.1
_GRID_TITLE_INCHES = 0.3

# The speed plot's room round its points: a factor on each side, and some AUC above.
_SPEED_ROOM = 4
_AUC_ROOM = 0.1

# The areas of the calibration plot's dots, in square points: what each has, and what they share by their frames.
_LEAST_DOT_AREA = 4
_SHARED_DOT_AREA = 200


class Plot(NamedTuple):
    """A figure, and the words from which its files are named."""

    key: str
    figure: Figure


class _CurveKind(NamedTuple):
    """How one of the `Curves` is plotted."""

    title: str
    x_label: str
    thresholds: Floats
    curve: str
    """The attribute of `Curves` that is drawn."""
    measure: str
    """The attribute that ranks the legend."""
    legend_place: Any


_SUCCESS = _CurveKind(
    title="Success",
    x_label="Overlap threshold",
    thresholds=OVERLAPS,
    curve="by_overlap",
    measure="auc",
    legend_place="lower left",
)
_PRECISION = _CurveKind(
    title="Precision",
    x_label="Centre error threshold (px)",
    thresholds=DISTANCES,
    curve="by_distance",
    measure="precision",
    legend_place="lower right",
)
_NORMALISED_PRECISION = _CurveKind(
    title="Normalised precision",
    x_label="Centre error over target size",
    thresholds=RELATIVE_DISTANCES,
    curve="by_relative_distance",
    measure="normalised_precision",
    legend_place="lower right",
)


def style() -> AbstractContextManager[None]:
    """Matplotlib's settings for every figure."""
    settings = {
        "text.parse_math": False,  # Trackers' names are text, not mathematics.
        "pdf.fonttype": 42,  # TrueType, because journals refuse Type 3 fonts.
        "font.size": 9,
        "axes.grid": True,
        "grid.alpha": 0.3,
    }
    return mpl.rc_context(settings)  # type: ignore[arg-type]


def line_style(rank: int) -> dict[str, Any]:
    """The look of the tracker at this rank, from 0, in every figure."""
    return {"color": _colour(rank), "linestyle": "-" if rank < _COLOURS else "--"}


def _colour(rank: int) -> str:
    return f"C{rank % _COLOURS}"


def plots(standings: DatasetScores) -> Iterator[Plot]:
    """Draw each figure that the results have the data for."""
    scores = ranked(standings.scores)[:_MOST_TRACKERS]
    where = f"{standings.dataset.name} ({scores[0].protocol})"
    for kind in (_SUCCESS, _PRECISION, _NORMALISED_PRECISION):
        figure, axes = _new_figure(f"{kind.title} on {where}")
        _draw_curves(axes, kind, scores, [score.curves for score in scores])
        yield Plot(kind.title, figure)
    if any(score.speed for score in scores):
        figure, axes = _new_figure(f"Accuracy against speed on {where}")
        _draw_speed(axes, scores)
        yield Plot("speed", figure)
    if any(score.judged for score in scores):
        figure, axes = _new_figure(f"Calibration on {standings.dataset.name}")
        _draw_calibration(axes, scores)
        yield Plot("calibration", figure)
    for (name, setting), points in _sweeps(standings).items():
        figure, axes = _new_figure(f"{name} on {where}")
        _draw_sweep(axes, setting, points)
        yield Plot(f"sweep {name}", figure)
    if standings.dataset.attributes:
        for kind in (_SUCCESS, _PRECISION):
            yield Plot(f"{kind.title} by attribute", _attribute_grid(kind, scores, where))


def _new_figure(title: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=_FIGURE_INCHES, layout="constrained")
    return figure, figure.add_subplot(title=title)


def _draw_curves(axes: Axes, kind: _CurveKind, scores: list[Score], all_curves: list[Curves]) -> None:
    """A line for each tracker. Its look follows the overall rank, and the legend's order this plot's measure."""
    entries = []
    for rank, (score, curves) in enumerate(zip(scores, all_curves, strict=True)):
        [line] = axes.plot(kind.thresholds, getattr(curves, kind.curve), **line_style(rank))
        value = getattr(curves, kind.measure)
        entries.append((value, line, f"[{value:.3f}] {score.tracker}"))
    entries.sort(key=lambda entry: -entry[0])
    _, lines, labels = zip(*entries, strict=True)
    axes.legend(lines, labels, loc=kind.legend_place, fontsize=_LEGEND_POINTS)
    axes.set(xlabel=kind.x_label, ylabel="Share of frames", xlim=(0, kind.thresholds[-1]), ylim=(0, 1))


def _attribute_grid(kind: _CurveKind, scores: list[Score], where: str) -> Figure:
    """One figure with a plot for each attribute."""
    attributes = scores[0].dataset.attributes
    rows = math.ceil(len(attributes) / _GRID_COLUMNS)
    figure = Figure(figsize=(_GRID_WIDTH_INCHES, _GRID_ROW_INCHES * rows + _GRID_TITLE_INCHES))
    # Margins are shares of the figure. Dividing by the rows keeps them about the same in inches.
    figure.subplots_adjust(left=0.05, bottom=0.17 / rows, right=0.98, top=1 - 0.2 / rows, wspace=0.2, hspace=0.35)
    figure.suptitle(f"{kind.title} by attribute on {where}", y=1 - 0.03 / rows)
    for place, (name, sequences) in enumerate(attributes.items(), start=1):
        axes = figure.add_subplot(rows, _GRID_COLUMNS, place, title=f"{name} ({len(sequences)})")
        _draw_curves(axes, kind, scores, [score.by_attribute[name] for score in scores])
    return figure


def _draw_speed(axes: Axes, scores: list[Score]) -> None:
    """AUC against frames a second, for the trackers whose speed is known."""
    marks = []
    labels = []
    rates = []
    for rank, score in enumerate(scores):
        if not score.speed:
            continue
        marker = "o" if rank < _COLOURS else "s"
        marks.append(axes.scatter(score.speed.fps, score.auc, c=_colour(rank), marker=marker))
        labels.append(f"[{score.speed.fps:.0f}] {score.tracker}")
        rates.append(score.speed.fps)
    axes.legend(marks, labels, fontsize=_LEGEND_POINTS)
    limits = min(rates) / _SPEED_ROOM, max(rates) * _SPEED_ROOM
    axes.set(xscale="log", xlim=limits, xlabel="Frames a second", ylabel="Success AUC")
    axes.set_ylim(0, max(score.auc for score in scores) + _AUC_ROOM)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.tick_params(axis="x", which="minor", labelbottom=False)


def _draw_calibration(axes: Axes, scores: list[Score]) -> None:
    """A dot's area follows its number of frames. In the legend's brackets: the mean gap from the diagonal."""
    axes.plot([0, 1], [0, 1], color="grey", linewidth=0.8)
    lines = []
    labels = []
    for rank, score in enumerate(scores):
        if not score.judged:
            continue
        confidence, on_target, frames = calibration(score.judged)
        lines += axes.plot(confidence, on_target, linewidth=1, **line_style(rank))
        areas = _LEAST_DOT_AREA + _SHARED_DOT_AREA * frames / frames.sum()
        axes.scatter(confidence, on_target, s=areas, c=_colour(rank), clip_on=False)
        mean_gap = np.average(abs(confidence - on_target), weights=frames)
        labels.append(f"[{mean_gap:.3f}] {score.tracker}")
    axes.legend(lines, labels, loc="upper left", fontsize=_LEGEND_POINTS)
    axes.set(xlabel="Confidence", ylabel=f"Share of frames with an overlap above {ON_TARGET}", xlim=(0, 1), ylim=(0, 1))


def _sweeps(standings: DatasetScores) -> dict[tuple[str, str], list[tuple[Any, Score]]]:
    """By the name and the setting of each one-setting grid: the setting's values, each with its score."""
    sweeps = defaultdict(list)
    for score in standings.scores:
        variant = standings.variants.get(score.tracker)
        if variant and variant.sweep:
            _, setting = variant.sweep
            sweeps[variant.sweep].append((variant.settings[setting], score))
    return sweeps


def _draw_sweep(axes: Axes, setting: str, points: list[tuple[Any, Score]]) -> None:
    """Precision and AUC against a setting. Values that are not numbers, Booleans among them, become categories."""
    if all(type(value) in (int, float) for value, _ in points):
        points = sorted(points, key=lambda point: point[0])
    else:
        points = [(str(value), score) for value, score in points]
    values = np.array([value for value, _ in points])
    axes.plot(values, [score.precision for _, score in points], "o-", label="Precision")
    axes.plot(values, [score.auc for _, score in points], "s-", label="Success AUC")
    axes.set_xlabel(setting)
    axes.legend()
