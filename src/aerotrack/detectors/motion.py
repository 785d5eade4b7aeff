"""Small movers: what differs both from a moving-average background and from a recent frame."""

import math

import cv2
import numpy as np

from aerotrack.core.arrays import Floats, Image
from aerotrack.core.similarity import Similarity
from aerotrack.detectors.detections import Detections
from aerotrack.mot.settings import ScanSettings
from aerotrack.numerics.jit import kernel

_MOST_DRIFT = 0.025  # The share of its width by which the view may leave the background's before that is moved.
_RECENT_SECONDS, _SETTLING_FRAMES = 0.15, 4
_OUTLINE, _STRONG_RATIO, _LEAST_AREA = 3.0, 8.0, 5
_EDGE_SLACK, _LEAST_NOISE = 0.25, 0.7


class MotionDetector:
    """Frames are warped onto the background, and not the reverse, which would blur it a little more each time."""

    def __init__(self, settings: ScanSettings, ignored: Image) -> None:
        self._seconds, self._open = settings.background_seconds, (~ignored).astype(np.uint8)
        self._drift = Similarity()
        self._state = np.zeros((4, *ignored.shape), np.float32)
        """The background, its variance, the recent frames' mean, and each pixel's age in frames."""

    def detect(self, grey: Image, motion: Similarity, seconds: float) -> Detections:
        rows, columns = grey.shape
        self._drift = motion.after(self._drift)
        corners = 0, columns, rows * 1j, columns + rows * 1j
        if max(abs(self._drift.move(corner) - corner) for corner in corners) > _MOST_DRIFT * columns:
            self._move_the_background()
        back = self._drift.matrix(), (columns, rows), None
        frame = cv2.warpAffine(grey, *back, cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR, cv2.BORDER_REPLICATE)
        frame = cv2.GaussianBlur(frame.astype(np.float32), (3, 3), 0)
        inside = cv2.warpAffine(self._open, *back, cv2.WARP_INVERSE_MAP | cv2.INTER_NEAREST)
        changes = (
            (frame - self._state[0])[::8, ::8][self._state[3, ::8, ::8] > 0]
            if self._state[3, ::8, ::8].any()
            else np.zeros(1)
        )
        offset = float(np.median(changes))  # Of the exposure.
        noise = max(1.48 * float(np.median(abs(changes - offset))), _LEAST_NOISE)
        rates = (-math.expm1(-seconds / memory) for memory in (self._seconds, _RECENT_SECONDS))
        return self._blobs(*_compare(frame, inside, self._state, offset, noise, *rates))

    def _move_the_background(self) -> None:
        self._state[3] *= cv2.erode((self._state[3] > 0).astype(np.uint8), np.ones((5, 5), np.uint8))
        methods = cv2.INTER_CUBIC, cv2.INTER_LINEAR, cv2.INTER_LINEAR, cv2.INTER_NEAREST
        for plane, method in zip(self._state, methods, strict=True):
            plane[:] = cv2.warpAffine(plane, self._drift.matrix(), plane.shape[::-1], flags=method)
        self._drift = Similarity()

    def _blobs(self, outlines: Image, ratios: Floats) -> Detections:
        joined = cv2.morphologyEx(outlines, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
        contours = cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        boxes = np.array(
            [box for box in map(cv2.boundingRect, contours) if box[2] * box[3] >= _LEAST_AREA], int
        ).reshape(-1, 4)
        peaks = np.array([ratios[y : y + h, x : x + w].max() for x, y, w, h in boxes.tolist()])
        sizes = boxes[:, 2:] * abs(self._drift.factor)
        centres = self._drift.factor * ((boxes[:, :2] + boxes[:, 2:] / 2) @ (1, 1j)) + self._drift.shift
        corners = np.column_stack([centres.real, centres.imag]) - sizes / 2
        return Detections(np.hstack([corners, sizes]), peaks / (peaks + _STRONG_RATIO))


@kernel("Tuple((u1[:,::1], f4[:,::1]))(f4[:,::1], u1[:,::1], f4[:,:,::1], f4, f4, f4, f4)")
def _compare(
    frame: Floats, inside: Image, state: Floats, offset: float, noise: float, rate: float, recent_rate: float
) -> tuple[Image, Floats]:
    """Where the frame departs from the background and the recent frames, and by how many deviations. Then learn."""
    outlines, ratios, one = np.zeros(frame.shape, np.uint8), np.zeros(frame.shape, np.float32), np.float32(1)
    for y in range(1, len(frame) - 1):
        line, above, below, usable = frame[y], frame[y - 1], frame[y + 1], inside[y]
        background, variance, recent, age = state[0, y], state[1, y], state[2, y], state[3, y]
        outline, ratio = outlines[y], ratios[y]
        for i in range(len(line) - 2):
            x = np.uintp(i + 1)
            slope = (line[np.uintp(i + 2)] - line[i]) ** 2 + (below[x] - above[x]) ** 2
            spread = np.sqrt(variance[x] + noise * noise + np.float32(_EDGE_SLACK**2 / 4) * slope)
            change, step = line[x] - offset - background[x], line[x] - offset - recent[x]
            gain = one / spread if (age[x] >= _SETTLING_FRAMES) & (usable[x] > 0) else np.float32(0)
            ratio[x] = min(abs(change), np.float32(2) * abs(step)) * gain
            outline[x] = ratio[x] > np.float32(_OUTLINE)
            age[x] = age[x] + one if usable[x] else np.float32(0)
            young = one / max(age[x], one)
            limited = min(max(change, -np.float32(_OUTLINE) * spread), np.float32(_OUTLINE) * spread)
            background[x] += offset + max(rate, young) * (change if young > rate else limited)
            variance[x] += (
                rate * (min(limited * limited, np.float32(2) * spread * spread) - variance[x]) * (one - young)
            )
            recent[x] += offset + max(recent_rate, young) * step
    return outlines, ratios
