"""Colour names: how likely people are to call a colour by each of the 11 basic terms.

The table is computed from the XKCD colour survey (CC0), which ships with Matplotlib.
"""

from functools import cache

import cv2
import numpy as np

from aerotrack.core.arrays import Floats, Image
from aerotrack.imaging.features.hog import CELL, patch_shape
from aerotrack.numerics.jit import kernel
from aerotrack.numerics.simd import LANES, aligned_zeros, load, store, zero

TERMS = ("black", "blue", "brown", "grey", "green", "orange", "pink", "purple", "red", "white", "yellow")
COLOUR_CHANNELS = LANES  # Ten of names, one of grey, and zeros.
NAMES = len(TERMS) - 1  # Channels of names. The terms' shares sum to 1, so one fewer holds them all.
_GREY_CHANNEL = NAMES  # It follows the names.

_SPREAD = 12  # The standard deviation of the Gaussian round each surveyed colour, in CIELAB units.
_LEAST_EXPONENT = np.float32(-60)  # Keeps a far colour's density from underflowing in float32.

_BITS = 5  # The table is indexed by the top bits of blue, green and red.
_DROPPED_BITS = 8 - _BITS
_LEVELS = 2**_BITS

# Each colour's share in grey (ITU-R BT.601).
_BLUE_SHARE = np.float32(0.114)
_GREEN_SHARE = np.float32(0.587)
_RED_SHARE = np.float32(0.299)


def term_probabilities(colours: Floats) -> Floats:
    """Each term's share, for rows of BGR values in 0..1."""
    from matplotlib.colors import XKCD_COLORS, to_rgb

    points = np.ascontiguousarray(_scaled_lab(colours).T)
    densities = np.empty((len(colours), len(TERMS)), np.float32)
    for index, term in enumerate(TERMS):
        codes = [code for name, code in XKCD_COLORS.items() if _last_word(name) == term]
        examples = np.array([to_rgb(code)[::-1] for code in codes])
        densities[:, index] = _mean_density(points, _scaled_lab(examples))
    return densities / densities.sum(axis=1, keepdims=True)


def _last_word(name: str) -> str:
    """The term that a surveyed name is a kind of: "blue" for "xkcd:blue" and for "xkcd:sky blue"."""
    return name.replace(":", " ").split()[-1]


def _scaled_lab(colours: Floats) -> Floats:
    """Rows of BGR values in 0..1, as CIELAB in units of the spread."""
    image = np.asarray(colours, np.float32)[None]
    return cv2.cvtColor(image, cv2.COLOR_BGR2Lab)[0] / _SPREAD


def _mean_density(points: Floats, examples: Floats) -> Floats:
    """At each point, the mean of a Gaussian round each example. `points` is (3, count) and `examples` (count, 3)."""
    density = np.zeros(points.shape[1], np.float32)
    exponents = np.empty_like(density)
    for example in examples:
        _exponents(points, example, exponents)
        density += np.exp(exponents, out=exponents)  # NumPy's is vectorised, and Numba's is not.
    return density / len(examples)


@kernel("void(f4[:,::1], f4[::1], f4[::1])")
def _exponents(points: Floats, example: Floats, out: Floats) -> None:
    """The logarithm of a Gaussian round the example, at each point."""
    for i in range(len(out)):
        squared_distance = (
            (points[0, i] - example[0]) ** 2 + (points[1, i] - example[1]) ** 2 + (points[2, i] - example[2]) ** 2
        )
        out[i] = max(np.float32(-0.5) * squared_distance, _LEAST_EXPONENT)


@cache
def colour_table() -> Floats:
    """A row for each 15-bit BGR colour: its shares, in an orthonormal basis that leaves out their sum."""
    levels = (np.arange(_LEVELS) + 0.5) / _LEVELS
    colours = np.stack(np.meshgrid(levels, levels, levels, indexing="ij"), axis=-1).reshape(-1, 3)
    basis = np.linalg.qr(np.ones((len(TERMS), 1)), mode="complete").Q[:, 1:]
    table = aligned_zeros(len(colours), COLOUR_CHANNELS)
    table[:, :NAMES] = np.einsum("ct,tk->ck", term_probabilities(colours), basis)
    return table


def colour_cells(patch: Image, out: Floats) -> None:
    """Fill the last 16 channels of `out` with each cell's mean colour names and grey (−0.5..0.5)."""
    if patch.shape != (*patch_shape(out.shape[:2]), 3) or out.shape[2] < COLOUR_CHANNELS:
        raise ValueError(f"A patch of shape {patch.shape} does not fit cells of shape {out.shape}.")
    _colour_cells(patch, colour_table(), out)


@kernel("void(u1[:,:,::1], f4[:,::1], f4[:,:,::1])")
def _colour_cells(patch: Image, table: Floats, out: Floats) -> None:
    rows, columns, channels = out.shape
    width = patch.shape[1]
    pixels = patch.reshape(-1)
    first_channel = channels - COLOUR_CHANNELS
    codes = np.empty(CELL * width, np.uint16)  # Each pixel's row in the table, for one row of cells.
    greys = np.empty(CELL * width, np.float32)
    for row in range(rows):
        start = (CELL * row + 1) * width + 1  # Inside the patch's rim.
        for i in range(len(codes)):
            at = 3 * (start + i)
            blue = pixels[np.uintp(at)]
            green = pixels[np.uintp(at + 1)]
            red = pixels[np.uintp(at + 2)]
            blue_level = blue >> _DROPPED_BITS
            green_level = green >> _DROPPED_BITS
            red_level = red >> _DROPPED_BITS
            codes[i] = (blue_level << (2 * _BITS)) | (green_level << _BITS) | red_level
            greys[i] = _BLUE_SHARE * blue + _GREEN_SHARE * green + _RED_SHARE * red
        for column in range(columns):
            names = zero()
            grey = np.float32(0)
            for y in range(CELL):
                for x in range(CELL):
                    pixel = np.uintp(y * width + CELL * column + x)
                    names += load(table, (codes[pixel], 0))
                    grey += greys[pixel]
            store(out, (row, column, first_channel), names * (1 / CELL**2))
            out[row, column, first_channel + _GREY_CHANNEL] = grey / (255 * CELL**2) - 0.5
