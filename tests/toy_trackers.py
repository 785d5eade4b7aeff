"""Trackers as users write them, good and bad."""

import os
import time


class Still:
    def __init__(self, shift=0, pause=0):
        self.shift, self.pause = float(shift), float(pause)

    def init(self, frame, box):
        self.box = box

    def update(self, frame):
        time.sleep(self.pause)
        return self.box[0] + self.shift, *self.box[1:]


class GivesUp(Still):
    def update(self, frame):
        return False, (0, 0, 0, 0)


class Scribbles(Still):
    def update(self, frame):
        frame[:] = 0
        return self.box


class Raises(Still):
    def update(self, frame):
        raise ZeroDivisionError("no luck")


class Dies(Still):
    def update(self, frame):
        os._exit(9)


class Padded(Still):
    def __init__(self, padWidth: int = 0):
        self.pad = padWidth

    def update(self, frame):
        x, y, w, h = self.box
        return x, y, w + self.pad, h
