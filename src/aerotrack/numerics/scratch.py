"""Working memory that all targets share, since a thread works on one of them at a time."""

import threading
from weakref import WeakValueDictionary

from aerotrack.numerics.simd import aligned_zeros


class Scratch(threading.local):
    """An aligned float32 `array` for each thread. What it holds is gone by the next call."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.array = aligned_zeros(*shape)


_in_use: WeakValueDictionary[tuple[str, tuple[int, ...]], Scratch] = WeakValueDictionary()


def shared_scratch(purpose: str, *shape: int) -> Scratch:
    """The same one for all who ask with this purpose and shape. Arrays that are needed at once differ in purpose."""
    return _in_use.get((purpose, shape)) or _in_use.setdefault((purpose, shape), Scratch(shape))
