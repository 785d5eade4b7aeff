"""Trackers that hold their box still, and go wrong on cue. Each counts frames from its box."""

import sys
import time
from pathlib import Path

from aerotrack import Result, State

# A box wider than this, in pixels, is that of the target which goes wrong.
WIDE = 50
CUE_FRAME = 18


class Steady:
    """Never goes wrong."""

    def __init__(self, shift=0):
        self.shift = float(shift)

    def init(self, frame, box):
        self.box = box._replace(x=box.x + self.shift)
        self.count = 0

    def update(self, frame):
        self.count += 1
        if self.box.w > WIDE and self.count == CUE_FRAME:
            self.go_wrong()
        return self.result()

    def result(self):
        return Result(self.box, 1.0, State.TRACKING)

    def go_wrong(self):
        pass


class Falters(Steady):
    """Uncertain in frames 10 to 12, and lost from frame 20 on."""

    def result(self):
        if self.count >= 20:
            return Result(self.box, 0.1, State.LOST)
        if 10 <= self.count <= 12:
            return Result(self.box, 0.4, State.UNCERTAIN)
        return super().result()


class Halts(Falters):
    """Stops the run at an exact frame, which a click on Stop cannot, by an answer that is refused."""

    def result(self):
        is_on_cue = self.box.w > WIDE and self.count == CUE_FRAME
        if is_on_cue and not Path("go").exists():
            return "halt"
        return super().result()


class Waits(Steady):
    """Keeps the run going until the test makes the file "go"."""

    def go_wrong(self):
        while not Path("go").exists():
            time.sleep(0.02)


class Crashes(Steady):
    """Has a bug."""

    def result(self):
        return Result(self.box, 1.0, State.TRACKING, {"mood": "not a number, which does no harm"})

    def go_wrong(self):
        raise ZeroDivisionError("no luck")


class Exits(Steady):
    """Tries to end the program, as research code may."""

    def go_wrong(self):
        sys.exit("gone")
