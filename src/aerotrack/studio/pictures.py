"""Frames and response maps as the page gets them."""

import threading
from collections import OrderedDict
from collections.abc import Iterator

import cv2
import numpy as np

from aerotrack.core.arrays import Floats, Image
from aerotrack.core.errors import InputError
from aerotrack.core.frames import Frame
from aerotrack.imaging.night import brightened
from aerotrack.io.renders.overlay import viewable
from aerotrack.io.sources.source import Recording

# In pixels: the side of a response map on the page.
_MAP_SIDE = 32
_JPEG_QUALITY = 85
_CACHE_BYTES = 48 * 2**20
# Decoding on through up to this many frames is quicker than a seek.
_READ_ON = 12
# Someone who steps back will step back again, and each seek starts from a key frame. So this many more are kept.
_STEPS_BACK = 6


def as_jpeg(image: Image) -> bytes:
    """Without an orientation tag, so a browser shows exactly the pixels that are tracked."""
    plain = viewable(image) if image.dtype == np.uint16 else brightened(image)
    _, jpeg = cv2.imencode(".jpg", plain, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])
    return jpeg.tobytes()


def packed_map(response: Floats) -> bytes:
    """A byte for each pixel of a small square, from the lowest value to the highest."""
    small = cv2.resize(response.astype(np.float32), (_MAP_SIDE, _MAP_SIDE))
    return cv2.normalize(small, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U).tobytes()


class Viewer:
    """Any frame by its number. It reads on where it can, and keeps the latest JPEGs."""

    def __init__(self, source: Recording) -> None:
        self._source = source
        self._lock = threading.RLock()
        self._jpegs: OrderedDict[int, bytes] = OrderedDict()
        self._reader: Iterator[Frame] = iter(())
        self._last: Frame | None = None

    def frame(self, number: int) -> Frame:
        """Decode it, unless it was the last one asked for."""
        with self._lock:
            last = self._last
            if last and last.number == number:
                return last
            self._last = None  # If reading fails, the reader is of no further use.
            if last is None or not 0 < number - last.number <= _READ_ON:
                stepping_back = last is not None and 0 < last.number - number <= _STEPS_BACK + 1
                self._seek(number, _STEPS_BACK if stepping_back else 0)
            self._last = next((frame for frame in self._reader if frame.number == number), None)
            if self._last is None:
                raise InputError(f"The source has no frame {number}.")
            return self._last

    def jpeg(self, number: int) -> bytes:
        """From those that are kept, if it is among them."""
        with self._lock:
            return self._jpegs.get(number) or self.keep(self.frame(number))

    def keep(self, frame: Frame) -> bytes:
        """Return a frame's JPEG, and keep it in place of the oldest."""
        with self._lock:
            jpeg = self._jpegs.pop(frame.number, None) or as_jpeg(frame.image)
            self._jpegs[frame.number] = jpeg
            while len(self._jpegs) > 1 and sum(map(len, self._jpegs.values())) > _CACHE_BYTES:
                self._jpegs.popitem(last=False)
            return jpeg

    def _seek(self, number: int, kept_before: int) -> None:
        first = max(number - kept_before, 0)
        self._reader = self._source.forwards(first)
        for _ in range(first, number):
            self.keep(next(self._reader))
