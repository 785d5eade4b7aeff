"""A tracker for the got10k toolkit's experiments."""

from collections.abc import Iterable
from typing import Any

import cv2
import numpy as np
from got10k import trackers

from aerotrack.core.arrays import Floats, Image
from aerotrack.trackers.registry import DEFAULT, create


class Tracker(trackers.Tracker):  # type: ignore[misc]
    """One of aerotrack's trackers, for a got10k experiment. Boxes pass unchanged, in the data set's own origin.

    Parameters
    ----------
    name : str
        As `aerotrack.create` takes it.
    **settings
        That tracker's.

    Examples
    --------
    >>> experiment.run(Tracker("nanotrack-lt"))
    """

    def __init__(self, name: str = DEFAULT, **settings: Any) -> None:
        self._tracker = create(name, **settings)
        super().__init__(self._tracker.name, is_deterministic=True)

    def init(self, image: Any, box: Iterable[float]) -> None:
        """Start afresh, on a PIL image and a box of x, y, w, h."""
        self._tracker.init(_bgr(image), box)

    def update(self, image: Any) -> Floats:
        """Return the box in the next PIL image, as four numbers even where the target is lost."""
        return np.array(self._tracker.update(_bgr(image)).box)


def _bgr(image: Any) -> Image:
    return cv2.cvtColor(np.asarray(image.convert("RGB")), cv2.COLOR_RGB2BGR)
