"""Scoring a template at every place on a feature map."""

import numpy as np

from aerotrack.core.arrays import Floats
from aerotrack.numerics.jit import kernel
from aerotrack.numerics.simd import LANES, load, total, zero


@kernel("f8[:,::1](f4[:,:,::1], f4[:,:,::1])")
def slide(values: Floats, template: Floats) -> Floats:
    """The template's product with the values, wherever it fits.

    Both are (rows, columns, channels), and channels come in whole vectors.
    """
    rows = len(values) - len(template) + 1
    columns = values.shape[1] - template.shape[1] + 1
    out = np.empty((rows, columns))
    for y, x in np.ndindex(out.shape):
        products = zero()
        for down in range(len(template)):
            # A row's cells follow one another in memory, so `along` runs through all of their channels.
            for along in range(0, template[0].size, LANES):
                products += load(values, (y + down, x, along)) * load(template, (down, 0, along))
        out[y, x] = total(products)
    return out
