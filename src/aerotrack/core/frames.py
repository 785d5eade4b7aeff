"""One frame of a source, with all that is known of it before any tracking."""

from typing import NamedTuple

import numpy as np

from aerotrack.core.arrays import Image
from aerotrack.core.similarity import Similarity


class Frame(NamedTuple):
    """What a source yields."""

    number: int
    """From 0. A live source counts the frames that were dropped too."""
    time: float
    """Seconds since the first frame."""
    image: Image
    received: float | None = None
    """For a live source, `time.monotonic()` when it arrived."""
    pose: Similarity | None = None
    """Where the camera looks: it carries any one fixed view of the ground to this frame.

    A source that knows it, as from telemetry, gives it on every frame. Without it, the camera's motion is estimated
    from the pixels.
    """

    @property
    def size(self) -> tuple[int, int]:
        """The width and height, in pixels."""
        return self.image.shape[1], self.image.shape[0]


def blank_image(size: tuple[int, int]) -> Image:
    """A black image of this width and height, for outputs that need only its size. It takes no memory."""
    width, height = size
    return np.broadcast_to(np.uint8(0), (height, width, 3))
