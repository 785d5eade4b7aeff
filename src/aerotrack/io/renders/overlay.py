"""The video with the box, its trail and its state drawn in."""

from collections import defaultdict, deque
from pathlib import Path

import cv2
import numpy as np

from aerotrack.core.arrays import Image, Pair
from aerotrack.core.boxes import Box
from aerotrack.core.results import State
from aerotrack.core.steps import Step, Target
from aerotrack.imaging.levels import stretched
from aerotrack.imaging.night import brightened
from aerotrack.io.exports.annotations import LEAST_CONFIDENCE
from aerotrack.io.exports.base import Context
from aerotrack.io.renders.encoder import VideoWriter

_Colour = tuple[int, int, int]  # BGR.

_COLOURS = {
    State.TRACKING: (90, 220, 60),  # Green.
    State.UNCERTAIN: (0, 190, 255),  # Amber.
    State.LOST: (70, 60, 240),  # Red.
}
_TEXT_COLOUR = (0, 0, 0)

# A trail shows the last seconds of a target's path,
_TRAIL_SECONDS = 1.5
# and has room for at least the points of one line.
_FEWEST_TRAIL_POINTS = 2

# Lines and text have a scale of 1 on a frame of this height, in pixels,
_REFERENCE_HEIGHT = 720
# and never a smaller one than this, so that they can be read on a small frame.
_SMALLEST_SCALE = 0.7
# With more targets than this, captions would hide each other. They lose the state and the confidence,
_CROWD = 6
# and all is drawn smaller by this factor.
_CROWDED_SCALE = 0.6

# At a scale of 1: the thickness of a box's outline, in pixels, and the size of its caption, as OpenCV counts it.
_OUTLINE = 2
_FONT_SCALE = 0.55
_FONT = cv2.FONT_HERSHEY_SIMPLEX

# 16-bit values between these percentiles fill the 8-bit range, so that a few dead or hot pixels do not set it.
_LEVEL_PERCENTILES = (0.05, 99.95)
# They are found from pixels this far apart, which is quicker.
_LEVEL_SAMPLE_STEP = 4


class Overlay:
    """A sink that writes the video with each target's box, trail and caption drawn in."""

    def __init__(self, path: Path, context: Context) -> None:
        self._writer = VideoWriter(path, context.fps)
        self._has_several_targets = False
        """Once true it stays so, and captions begin with the target's id."""
        trail_points = max(_FEWEST_TRAIL_POINTS, round(_TRAIL_SECONDS * context.fps))
        self._trails: defaultdict[int, deque[Pair]] = defaultdict(lambda: deque(maxlen=trail_points))

    def add(self, step: Step) -> None:
        if len(step.targets) > 1 or any(target.id > 1 for target in step.targets):
            self._has_several_targets = True
        self._update_trails(step.targets)

        canvas = viewable(brightened(step.image))
        crowded = len(step.targets) > _CROWD
        scale = _drawing_scale(canvas, crowded)
        for target in step.targets:
            result = target.result
            if result.state == State.LOST and result.confidence <= LEAST_CONFIDENCE:  # Its box is not even a guess.
                continue
            colour = _COLOURS[result.state]
            _draw_trail(canvas, self._trails[target.id], colour, scale)
            _draw_box(canvas, result.box, colour, scale)
            _draw_caption(canvas, self._caption(target, crowded), result.box, colour, scale)
        self._writer.write(canvas, step.time)

    def close(self) -> None:
        self._writer.close()

    def _update_trails(self, targets: list[Target]) -> None:
        """Lengthen each target's trail. A lost target's starts anew, and one that has left is forgotten."""
        present = {target.id for target in targets}
        for target_id in self._trails.keys() - present:
            del self._trails[target_id]
        for target in targets:
            trail = self._trails[target.id]
            if target.result.state == State.LOST:
                trail.clear()
            trail.append(target.result.box.centre)

    def _caption(self, target: Target, crowded: bool) -> str:
        words = []
        if self._has_several_targets:
            words.append(str(target.id))
        words += target.label.split()
        if not crowded:
            words.append(target.result.state)
            words.append(f"{target.result.confidence:.2f}")
        return " ".join(words)


def viewable(image: Image) -> Image:
    """Return an 8-bit BGR copy. 16-bit values are stretched to fill the range."""
    if image.dtype == np.uint16:
        sample = image[::_LEVEL_SAMPLE_STEP, ::_LEVEL_SAMPLE_STEP]
        low, high = np.percentile(sample, _LEVEL_PERCENTILES)
        image = stretched(image, low, high)
    if image.ndim == 2:
        return cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)
    return image.copy()


def _drawing_scale(canvas: Image, crowded: bool) -> float:
    """Return the factor by which lines and text grow with the frame."""
    factor = _CROWDED_SCALE if crowded else 1
    return max(factor * canvas.shape[0] / _REFERENCE_HEIGHT, _SMALLEST_SCALE)


def _draw_trail(canvas: Image, trail: deque[Pair], colour: _Colour, scale: float) -> None:
    points = np.round(list(trail)).astype(np.int32)
    cv2.polylines(canvas, [points], isClosed=False, color=colour, thickness=round(scale), lineType=cv2.LINE_AA)


def _draw_box(canvas: Image, box: Box, colour: _Colour, scale: float) -> None:
    top_left = round(box.x), round(box.y)
    bottom_right = round(box.x + box.w), round(box.y + box.h)
    cv2.rectangle(canvas, top_left, bottom_right, colour, round(_OUTLINE * scale))


def _draw_caption(canvas: Image, text: str, box: Box, colour: _Colour, scale: float) -> None:
    """Write on a coloured plate just above the box, or as near to there as keeps it in the frame."""
    canvas_height, canvas_width = canvas.shape[:2]
    font_scale = _FONT_SCALE * scale
    thickness = round(scale)
    padding = round(_OUTLINE * scale)
    (width, height), descent = cv2.getTextSize(text, _FONT, font_scale, thickness)
    ascent = height + padding

    left = max(min(round(box.x), canvas_width - width), 0)
    baseline = round(box.y) - descent - 2 * padding
    baseline = min(max(baseline, ascent), canvas_height - descent)
    cv2.rectangle(canvas, (left, baseline - ascent), (left + width, baseline + descent), colour, cv2.FILLED)
    cv2.putText(canvas, text, (left, baseline), _FONT, font_scale, _TEXT_COLOUR, thickness, cv2.LINE_AA)
