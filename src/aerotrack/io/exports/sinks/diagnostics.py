"""A plot of the tracker's inner signals over time, as in figures 2 and 3 of the DARTCF paper."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.core.results import State
from aerotrack.core.steps import Step
from aerotrack.io.exports.base import Context
from aerotrack.io.outputs import replacing

_TITLES = {"confidence": "Confidence", "apce": "APCE", "variation": "L", "gamma": "γ", "mu": "μ"}
# The frame's number and whether the target is lost, and then the signals.
_SERIES = 2 + len(_TITLES)
# More bins than the plot has pixels across.
_MOST_BINS = 4096
# L is unbounded on a flat response, and its axis stops here.
_HIGHEST_VARIATION = 1e3


class DiagnosticsPlot:
    """Keeps each signal's lowest and highest value in a bin of frames, so memory is bounded and spikes show."""

    def __init__(self, path: Path, context: Context) -> None:
        self._path = path
        self._ranges = np.full((_MOST_BINS, 2, _SERIES), np.nan)
        self._frames = 0
        self._frames_a_bin = 1

    def add(self, step: Step) -> None:
        if not step.targets:
            return
        if self._frames == _MOST_BINS * self._frames_a_bin:
            self._widen_the_bins()
        signals = {"confidence": step.result.confidence, **step.result.diagnostics}
        values = [step.frame, step.result.state == State.LOST, *(signals.get(name, np.nan) for name in _TITLES)]
        bounds = self._ranges[self._frames // self._frames_a_bin]
        bounds[0] = np.fmin(bounds[0], values)
        bounds[1] = np.fmax(bounds[1], values)
        self._frames += 1

    def close(self) -> None:
        from matplotlib.figure import Figure

        if not self._frames:
            return
        used = self._ranges[: math.ceil(self._frames / self._frames_a_bin)]
        frames, lost, *signals = used.reshape(-1, _SERIES).T
        panels = {title: y for title, y in zip(_TITLES.values(), signals, strict=True) if np.isfinite(y).any()}
        figure = Figure(figsize=(10, 0.6 + 1.5 * len(panels)), layout="constrained")
        all_axes = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
        for axes, (title, values) in zip(all_axes, panels.items(), strict=True):
            axes.fill_between(frames, 0, 1, where=lost > 0, color="mistyrose", transform=axes.get_xaxis_transform())
            _draw_signal(axes, title, frames, values)
        all_axes[-1].set_xlabel("Frame (shaded where the target is lost)")
        with replacing(self._path) as scratch:
            figure.savefig(scratch, format=self._path.suffix[1:].lower(), dpi=120)

    def _widen_the_bins(self) -> None:
        lowest = np.fmin(self._ranges[::2, 0], self._ranges[1::2, 0])
        highest = np.fmax(self._ranges[::2, 1], self._ranges[1::2, 1])
        merged = np.stack([lowest, highest], axis=1)
        self._ranges = np.concatenate([merged, np.full_like(merged, np.nan)])
        self._frames_a_bin *= 2


def _draw_signal(axes: Any, title: str, frames: Floats, values: Floats) -> None:
    axes.plot(frames, values, linewidth=1)
    axes.set_ylabel(title)
    axes.grid(alpha=0.3)
    axes.ticklabel_format(useOffset=False)
    if title == _TITLES["variation"]:
        axes.set_yscale("symlog", linthresh=1)
        axes.yaxis.set_major_formatter("{x:g}")
        axes.set_ylim(0, min(float(np.nanmax(values)), _HIGHEST_VARIATION) * 1.2 + 1)
    else:
        axes.set_ylim(0, np.nanmax(values) * 1.1 + 1e-3)
