"""Names for the kinds of array that pass between modules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Image = NDArray[Any]
"""Pixels as OpenCV gives them: BGR, BGRA or grey. Those of a source or a `Picture` have 8 or 16 bits."""

Floats = NDArray[np.floating[Any]]
Complexes = NDArray[np.complexfloating[Any, Any]]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

Pair = tuple[float, float]
"""A position (x, y) or a size (width, height), in pixels unless stated."""

Shape = tuple[int, int]
"""Rows and columns."""
