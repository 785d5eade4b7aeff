"""Frames and response maps as the page gets them."""

import threading
from collections import OrderedDict
from collections.abc import Iterator

import cv2
import numpy as np

from aerotrack.core.arrays import Floats, Image
from aerotrack.core.errors import InputError
from aerotrack.core.frames import Frame
from aerotrack.io.renders.overlay import viewable
from aerotrack.io.sources.source import Recording

MAP_SIDE = 32
_CACHE_BYTES, _READ_ON, _STEPS_BACK = 48 * 2**20, 12, 6


def as_jpeg(image: Image) -> bytes:
    """Without an orientation tag, so a browser shows exactly the pixels that are tracked."""
    plain = viewable(image) if image.dtype == np.uint16 else image
    return cv2.imencode(".jpg", plain, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


def packed_map(response: Floats) -> bytes:
    small = cv2.resize(response.astype(np.float32), (MAP_SIDE, MAP_SIDE))
    return cv2.normalize(small, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U).tobytes()


class Viewer:
    """Any frame by its number. It reads on where it can, and keeps the latest JPEGs."""

    def __init__(self, source: Recording) -> None:
        self._source, self._lock, self._jpegs = source, threading.RLock(), OrderedDict[int, bytes]()
        self._reader: Iterator[Frame] = iter(())
        self._last: Frame | None = None

    def frame(self, number: int) -> Frame:
        with self._lock:
            last, self._last = self._last, None
            if last is None or not 0 <= number - last.number <= _READ_ON:
                # Someone who steps back will step back again, and each seek starts from a key frame.
                back = _STEPS_BACK if last and 0 < last.number - number <= _STEPS_BACK + 1 else 0
                self._reader = self._source.forwards(max(number - back, 0))
                for _ in range(min(back, number)):
                    self.keep(next(self._reader))
            found = (
                last if last and last.number == number else next((f for f in self._reader if f.number == number), None)
            )
            if found is None:
                raise InputError(f"The source has no frame {number}.")
            self._last = found
            return found

    def jpeg(self, number: int) -> bytes:
        with self._lock:
            return self._jpegs.get(number) or self.keep(self.frame(number))

    def keep(self, frame: Frame) -> bytes:
        with self._lock:
            jpeg = self._jpegs[frame.number] = self._jpegs.pop(frame.number, b"") or as_jpeg(frame.image)
            while len(self._jpegs) > 1 and sum(map(len, self._jpegs.values())) > _CACHE_BYTES:
                self._jpegs.popitem(last=False)
            return jpeg
