"""The papers' figures. Draw and save them inside `style()`."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from aerotrack.evaluation.long_term import ON_TARGET, calibration
from aerotrack.evaluation.protocols import DISTANCES, OVERLAPS, RELATIVE_DISTANCES, Curves
from aerotrack.evaluation.reporting.tables import ranked
from aerotrack.evaluation.scoring import Score
from aerotrack.evaluation.stored_run import Standings

MOST_LINES = 20
_SIZE = 5.6, 4.3


class Plot(NamedTuple):
    key: str
    figure: Figure


class _Kind(NamedTuple):
    title: str
    axis: str
    thresholds: Any
    curve: str
    measure: str


_SUCCESS = _Kind("Success", "Overlap threshold", OVERLAPS, "by_overlap", "auc")
_PRECISION = _Kind("Precision", "Centre error threshold (px)", DISTANCES, "by_distance", "precision")
_NORMALISED = _Kind(
    "Normalised precision", "Centre error over target size", RELATIVE_DISTANCES, "by_relative_distance",
    "normalised_precision",
)  # fmt: skip


def style() -> AbstractContextManager[None]:
    # Trackers' names are text, not mathematics; and journals refuse Type 3 fonts.
    settings = {"text.parse_math": False, "pdf.fonttype": 42, "font.size": 9, "axes.grid": True, "grid.alpha": 0.3}
    return mpl.rc_context(settings)  # type: ignore[arg-type]


def line_style(rank: int) -> dict[str, Any]:
    return {"color": f"C{rank % 10}", "linestyle": "-" if rank < 10 else "--"}


def plots(standings: Standings) -> Iterator[Plot]:
    scores = ranked(standings.scores)[:MOST_LINES]
    where = f"{standings.dataset.name} ({scores[0].protocol})"
    for kind in (_SUCCESS, _PRECISION, _NORMALISED):
        axes = _axes(f"{kind.title} on {where}")
        _draw_curves(axes, kind, scores, [score.curves for score in scores])
        yield _plot(kind.title, axes)
    if any(score.speed for score in scores):
        yield _plot("speed", _speed(scores, _axes(f"Accuracy against speed on {where}")))
    if any(score.judged for score in scores):
        yield _plot("calibration", _calibration(scores, _axes(f"Calibration on {standings.dataset.name}")))
    for (name, setting), points in _sweeps(standings).items():
        yield _plot(f"sweep {name}", _sweep(setting, points, _axes(f"{name} on {where}")))
    if standings.dataset.attributes:
        for kind in (_SUCCESS, _PRECISION):
            yield Plot(f"{kind.title} by attribute", _attribute_grid(kind, scores, where))


def _axes(title: str) -> Axes:
    return Figure(figsize=_SIZE, layout="constrained").add_subplot(title=title)


def _plot(key: str, axes: Axes) -> Plot:
    figure = axes.get_figure(root=True)
    assert figure is not None
    return Plot(key, figure)


def _draw_curves(axes: Axes, kind: _Kind, scores: list[Score], all_curves: list[Curves]) -> None:
    entries = []
    for rank, (score, curves) in enumerate(zip(scores, all_curves, strict=True)):
        [line] = axes.plot(kind.thresholds, getattr(curves, kind.curve), **line_style(rank))
        entries.append((getattr(curves, kind.measure), line, score.tracker))
    entries.sort(key=lambda entry: -entry[0])
    labels = [f"[{value:.3f}] {name}" for value, _, name in entries]
    place: Any = "lower left" if kind is _SUCCESS else "lower right"
    axes.legend([line for _, line, _ in entries], labels, loc=place, fontsize=7)
    axes.set(xlabel=kind.axis, ylabel="Share of frames", xlim=(0, kind.thresholds[-1]), ylim=(0, 1))


def _attribute_grid(kind: _Kind, scores: list[Score], where: str) -> Figure:
    attributes = scores[0].dataset.attributes
    rows = -(-len(attributes) // 3)
    figure = Figure(figsize=(12, 3.1 * rows + 0.3))
    figure.subplots_adjust(0.05, 0.17 / rows, 0.98, 1 - 0.2 / rows, 0.2, 0.35)
    figure.suptitle(f"{kind.title} by attribute on {where}", y=1 - 0.03 / rows)
    for place, (name, carriers) in enumerate(attributes.items(), start=1):
        axes = figure.add_subplot(rows, 3, place, title=f"{name} ({len(carriers)})")
        _draw_curves(axes, kind, scores, [score.by_attribute[name] for score in scores])
    return figure


def _speed(scores: list[Score], axes: Axes) -> Axes:
    timed = [(rank, score, score.speed.fps) for rank, score in enumerate(scores) if score.speed]
    marks = [
        axes.scatter(fps, s.auc, c=line_style(rank)["color"], marker="o" if rank < 10 else "s")
        for rank, s, fps in timed
    ]
    axes.legend(marks, [f"[{fps:.0f}] {score.tracker}" for _, score, fps in timed], fontsize=7)
    rates = [fps for *_, fps in timed]
    axes.set(xscale="log", xlim=(min(rates) / 4, max(rates) * 4), xlabel="Frames a second", ylabel="Success AUC")
    axes.set_ylim(0, max(score.auc for score in scores) + 0.1)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.tick_params(axis="x", which="minor", labelbottom=False)
    return axes


def _calibration(scores: list[Score], axes: Axes) -> Axes:
    """A dot's area follows its number of frames. In brackets: the mean gap from the diagonal."""
    axes.plot([0, 1], [0, 1], color="grey", linewidth=0.8)
    lines, labels = [], []
    for rank, score in enumerate(scores):
        if score.judged:
            stated, true, frames = calibration(score.judged)
            lines += axes.plot(stated, true, linewidth=1, **line_style(rank))
            axes.scatter(stated, true, 4 + 200 * frames / frames.sum(), line_style(rank)["color"], clip_on=False)
            labels.append(f"[{np.average(abs(stated - true), weights=frames):.3f}] {score.tracker}")
    axes.legend(lines, labels, loc="upper left", fontsize=7)
    axes.set(xlabel="Confidence", ylabel=f"Share of frames with an overlap above {ON_TARGET}", xlim=(0, 1), ylim=(0, 1))
    return axes


def _sweeps(standings: Standings) -> dict[tuple[str, str], list[tuple[Any, Score]]]:
    sweeps = defaultdict(list)
    for score in standings.scores:
        variant = standings.variants.get(score.tracker)
        if variant and variant.sweep:
            sweeps[variant.sweep].append((variant.settings[variant.sweep[1]], score))
    return sweeps


def _sweep(setting: str, points: list[tuple[Any, Score]], axes: Axes) -> Axes:
    if all(type(value) in (int, float) for value, _ in points):
        points = sorted(points, key=lambda point: point[0])
    else:
        points = [(str(value), score) for value, score in points]
    values = np.array([value for value, _ in points])
    axes.plot(values, [score.precision for _, score in points], "o-", label="Precision")
    axes.plot(values, [score.auc for _, score in points], "s-", label="Success AUC")
    axes.set_xlabel(setting)
    axes.legend()
    return axes
