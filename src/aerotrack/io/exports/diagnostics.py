"""A plot of the tracker's inner signals over time, as in figures 2 and 3 of the DARTCF paper."""

from pathlib import Path

import numpy as np

from aerotrack.core.errors import OutputError
from aerotrack.core.results import State
from aerotrack.core.steps import Step
from aerotrack.io.outputs import writing

_TITLES = {"confidence": "Confidence", "apce": "APCE", "variation": "L", "gamma": "γ", "mu": "μ"}
_SUFFIXES = (".png", ".pdf", ".svg")
_MOST_POINTS = 4096


def check_plot_name(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise OutputError(f"Cannot write a plot to {path}: end its name with {', '.join(_SUFFIXES)}.")


class DiagnosticsPlot:
    """Keeps each signal's lowest and highest value per stretch of frames, so memory is bounded and spikes show."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._ranges = np.full((_MOST_POINTS, 2, 2 + len(_TITLES)), np.nan)
        self._count = 0
        self._stretch = 1

    def add(self, step: Step) -> None:
        if not step.targets:
            return
        if self._count == _MOST_POINTS * self._stretch:
            even, odd = self._ranges[::2], self._ranges[1::2]
            merged = np.stack([np.fmin(even, odd)[:, 0], np.fmax(even, odd)[:, 1]], axis=1)
            self._ranges = np.concatenate([merged, np.full_like(merged, np.nan)])
            self._stretch *= 2
        signals = {"confidence": step.result.confidence, **step.result.diagnostics}
        values = [
            step.frame,
            step.result.state == State.LOST,
            *(signals.get(name, np.nan) for name in _TITLES),
        ]
        bounds = self._ranges[self._count // self._stretch]
        bounds[:] = np.fmin(bounds[0], values), np.fmax(bounds[1], values)
        self._count += 1

    def close(self) -> None:
        from matplotlib.figure import Figure

        frames, lost, *signals = self._ranges[: -(-self._count // self._stretch)].reshape(-1, 2 + len(_TITLES)).T
        panels = [(title, y) for title, y in zip(_TITLES.values(), signals, strict=True) if np.isfinite(y).any()]
        figure = Figure(figsize=(10, 0.6 + 1.5 * len(panels)), layout="constrained")
        all_axes = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
        for axes, (title, values) in zip(all_axes, panels, strict=True):
            axes.plot(frames, values, linewidth=1)
            axes.fill_between(frames, 0, 1, where=lost > 0, color="mistyrose", transform=axes.get_xaxis_transform())
            axes.set_ylabel(title)
            axes.grid(alpha=0.3)
            axes.ticklabel_format(useOffset=False)
            if title == "L":
                axes.set_yscale("symlog", linthresh=1)
                axes.yaxis.set_major_formatter("{x:g}")
                axes.set_ylim(0, min(np.nanmax(values), 1e3) * 1.2 + 1)
            else:
                axes.set_ylim(0, np.nanmax(values) * 1.1 + 1e-3)
        all_axes[-1].set_xlabel("Frame (shaded where the target is lost)")
        with writing(self._path):
            figure.savefig(self._path, dpi=120)
