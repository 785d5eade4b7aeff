"""The video with the box, its trail and its state drawn in."""

from collections import defaultdict, deque
from pathlib import Path

import cv2
import numpy as np

from aerotrack.core.arrays import Image, Pair
from aerotrack.core.results import Result, State
from aerotrack.core.steps import Step
from aerotrack.imaging.levels import stretched
from aerotrack.io.renders.encoder import VideoWriter

_COLOURS = {State.TRACKING: (90, 220, 60), State.UNCERTAIN: (0, 190, 255), State.LOST: (70, 60, 240)}
_TRAIL_SECONDS, _CROWD = 1.5, 6


class Rendering:
    def __init__(self, path: Path, fps: float) -> None:
        self._writer = VideoWriter(path, fps)
        self._several = False
        self._trails = defaultdict[int, deque[Pair]](lambda: deque(maxlen=max(2, round(_TRAIL_SECONDS * fps))))

    def add(self, step: Step) -> None:
        canvas = viewable(step.image)
        for gone in self._trails.keys() - {target.id for target in step.targets}:
            del self._trails[gone]
        self._several |= len(step.targets) > 1 or any(target.id > 1 for target in step.targets)
        for key, label, result in step.targets:
            trail = self._trails[key]
            if result.state == State.LOST:
                trail.clear()
            trail.append(result.box.centre)
            if self._several and result.state == State.LOST and not result.confidence:  # It is gone, not guessed.
                continue
            words, crowded = [str(key)] * self._several + label.split(), len(step.targets) > _CROWD
            words += [] if crowded else [result.state, f"{result.confidence:.2f}"]
            _draw(canvas, result, list(trail), " ".join(words), 0.6 if crowded else 1)
        self._writer.write(canvas, step.time)

    def close(self) -> None:
        self._writer.close()


def viewable(image: Image) -> Image:
    """An 8-bit BGR copy. 16-bit values are stretched to fill the range."""
    if image.dtype == np.uint16:
        image = stretched(image, *np.percentile(image[::4, ::4], [0.05, 99.95]))
    return cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if image.ndim == 2 else image.copy()


def _draw(canvas: Image, result: Result, trail: list[Pair], text: str, zoom: float) -> None:
    scale = max(zoom * canvas.shape[0] / 720, 0.7)
    colour, stroke = _COLOURS[result.state], round(2 * scale)
    x, y, w, h = result.box
    cv2.polylines(canvas, [np.round(trail).astype(np.int32)], False, colour, round(scale), cv2.LINE_AA)
    cv2.rectangle(canvas, (round(x), round(y)), (round(x + w), round(y + h)), colour, stroke)
    font = cv2.FONT_HERSHEY_SIMPLEX, 0.55 * scale
    (width, height), descent = cv2.getTextSize(text, *font, round(scale))
    left = max(min(round(x), canvas.shape[1] - width), 0)
    base = min(max(round(y) - descent - 2 * stroke, height + stroke), canvas.shape[0] - descent)
    cv2.rectangle(canvas, (left, base - height - stroke), (left + width, base + descent), colour, cv2.FILLED)
    cv2.putText(canvas, text, (left, base), *font, (0, 0, 0), round(scale), cv2.LINE_AA)
