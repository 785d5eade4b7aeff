"""Small movers: what differs both from a moving-average background and from the recent frames."""

import math

import cv2
import numpy as np

from aerotrack.core.arrays import Flags, Floats, Image
from aerotrack.core.similarity import Similarity
from aerotrack.detectors.detections import Detections
from aerotrack.detectors.settings import DetectorSettings
from aerotrack.imaging.picture import Picture
from aerotrack.numerics.jit import kernel

# The planes of the model: the background, its variance, the recent frames' mean, and each pixel's age in frames.
_BACKGROUND, _VARIANCE, _RECENT, _AGE = range(4)

# The share of its width by which the view may leave the background's, before that is moved.
_MOST_DRIFT = 0.025
# How long the recent mean remembers. It tells a mover from the ghost that one leaves in the background.
_RECENT_SECONDS = 0.15
# A pixel that has come into view has no usable background for this many frames.
_SETTLING_FRAMES = 4
# In deviations of the background: the change that puts a pixel in a mover's outline,
_OUTLINE = 3.0
# and the greatest change in a mover that scores 0.5.
_STRONG_RATIO = 8.0
# In pixels. A smaller box is noise.
_LEAST_AREA = 5
# In pixels: the error of the camera's motion, which makes every edge change a little.
_EDGE_SLACK = 0.25
# In grey levels: the noise that even a still, compressed picture is taken to have.
_LEAST_NOISE = 0.7
# A Gaussian's deviation over its median absolute deviation.
_DEVIATIONS_A_MEDIAN = 1.48
_NEIGHBOURHOOD = np.ones((5, 5), np.uint8)


class MotionDetector:
    """Frames are warped onto the background, and not the reverse, which would blur it a little more each time."""

    def __init__(self, settings: DetectorSettings, ignored: Flags) -> None:
        self._background_seconds = settings.background_seconds
        self._watched = (~ignored).astype(np.uint8)
        self._drift = Similarity()
        """From the background's view to the frame's."""
        self._model = np.zeros((4, *ignored.shape), np.float32)

    def detect(self, picture: Picture, motion: Similarity) -> Detections:
        self._drift = motion.after(self._drift)
        if self._has_drifted_far(picture.size):
            self._move_the_background()
        frame = self._onto_the_background(picture.grey(), cv2.INTER_LINEAR, cv2.BORDER_REPLICATE)
        frame = cv2.GaussianBlur(frame.astype(np.float32), (3, 3), 0)
        usable = self._onto_the_background(self._watched, cv2.INTER_NEAREST, cv2.BORDER_CONSTANT)
        exposure_change, noise = self._exposure_and_noise(frame)
        rate = -math.expm1(-picture.elapsed / self._background_seconds)
        recent_rate = -math.expm1(-picture.elapsed / _RECENT_SECONDS)
        outlines, ratios = _compare(frame, usable, self._model, exposure_change, noise, rate, recent_rate)
        return self._blobs(outlines, ratios)

    def _has_drifted_far(self, size: tuple[int, int]) -> bool:
        width, height = size
        corners = 0, width, height * 1j, width + height * 1j
        return max(abs(self._drift.move(corner) - corner) for corner in corners) > _MOST_DRIFT * width

    def _move_the_background(self) -> None:
        ages = self._model[_AGE]
        ages *= cv2.erode((ages > 0).astype(np.uint8), _NEIGHBOURHOOD)  # Interpolation spoils the rim of what is known.
        methods = cv2.INTER_CUBIC, cv2.INTER_LINEAR, cv2.INTER_LINEAR, cv2.INTER_NEAREST
        for plane, method in zip(self._model, methods, strict=True):
            plane[:] = cv2.warpAffine(plane, self._drift.matrix(), plane.shape[::-1], flags=method)
        self._drift = Similarity()

    def _onto_the_background(self, image: Image, method: int, border: int) -> Image:
        flags = cv2.WARP_INVERSE_MAP | method
        return cv2.warpAffine(image, self._drift.matrix(), image.shape[::-1], None, flags, border)

    def _exposure_and_noise(self, frame: Floats) -> tuple[float, float]:
        """In grey levels: how much the whole frame has brightened, and the deviation of the rest of its change."""
        known = self._model[_AGE, ::8, ::8] > 0
        if not known.any():
            return 0.0, _LEAST_NOISE
        changes = (frame[::8, ::8] - self._model[_BACKGROUND, ::8, ::8])[known]
        exposure_change = float(np.median(changes))
        noise = _DEVIATIONS_A_MEDIAN * float(np.median(abs(changes - exposure_change)))
        return exposure_change, max(noise, _LEAST_NOISE)

    def _blobs(self, outlines: Image, ratios: Floats) -> Detections:
        """A box round each connected outline, carried from the background's view to the frame's."""
        joined = cv2.morphologyEx(outlines, cv2.MORPH_CLOSE, _NEIGHBOURHOOD)
        contours, _ = cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        bounds = [box for box in map(cv2.boundingRect, contours) if box[2] * box[3] >= _LEAST_AREA]
        peaks = np.array([ratios[y : y + h, x : x + w].max() for x, y, w, h in bounds])
        boxes = np.array(bounds, int).reshape(-1, 4)
        sizes = boxes[:, 2:] * abs(self._drift.factor)
        centres = self._drift.factor * ((boxes[:, :2] + boxes[:, 2:] / 2) @ (1, 1j)) + self._drift.shift
        corners = np.column_stack([centres.real, centres.imag]) - sizes / 2
        return Detections(np.hstack([corners, sizes]), peaks / (peaks + _STRONG_RATIO))


@kernel("Tuple((u1[:,::1], f4[:,::1]))(f4[:,::1], u1[:,::1], f4[:,:,::1], f4, f4, f4, f4)")
def _compare(
    frame: Floats, usable: Image, model: Floats, offset: float, noise: float, rate: float, recent_rate: float
) -> tuple[Image, Floats]:
    """Where the frame departs from the background and the recent frames, and by how many deviations. Then learn.

    `offset` is the change of exposure. Every constant is float32, and the index unsigned, so that the loop vectorises.
    """
    outlines = np.zeros(frame.shape, np.uint8)
    ratios = np.zeros(frame.shape, np.float32)
    zero = np.float32(0)
    one = np.float32(1)
    two = np.float32(2)
    threshold = np.float32(_OUTLINE)
    for y in range(1, len(frame) - 1):
        above = frame[y - 1]
        line = frame[y]
        below = frame[y + 1]
        is_usable = usable[y]
        background = model[_BACKGROUND, y]
        variance = model[_VARIANCE, y]
        recent = model[_RECENT, y]
        age = model[_AGE, y]
        outline = outlines[y]
        ratio = ratios[y]
        for left in range(len(line) - 2):
            x = np.uintp(left + 1)
            slope = (line[np.uintp(left + 2)] - line[left]) ** 2 + (below[x] - above[x]) ** 2
            spread = np.sqrt(variance[x] + noise * noise + np.float32(_EDGE_SLACK**2 / 4) * slope)
            change = line[x] - offset - background[x]
            recent_change = line[x] - offset - recent[x]
            gain = one / spread if (age[x] >= _SETTLING_FRAMES) & (is_usable[x] > 0) else zero
            ratio[x] = min(abs(change), two * abs(recent_change)) * gain
            outline[x] = ratio[x] > threshold

            # A young pixel takes the plain mean of its frames. An old one learns no more from a mover than from noise.
            age[x] = age[x] + one if is_usable[x] else zero
            youth = one / max(age[x], one)
            limited = min(max(change, -threshold * spread), threshold * spread)
            background[x] += offset + max(rate, youth) * (change if youth > rate else limited)
            variance[x] += rate * (min(limited * limited, two * spread * spread) - variance[x]) * (one - youth)
            recent[x] += offset + max(recent_rate, youth) * recent_change
    return outlines, ratios
