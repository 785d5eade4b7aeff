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
NAMES = _GREY = len(TERMS) - 1
_SPREAD = 12  # Of each surveyed colour, in CIELAB units.
_LEVELS = 32


def term_probabilities(colours: Floats) -> Floats:
    """Each term's share, for rows of BGR values in 0..1."""
    from matplotlib.colors import XKCD_COLORS, to_rgb

    def scaled_lab(bgr: Floats) -> Floats:
        return cv2.cvtColor(np.asarray(bgr, np.float32)[None], cv2.COLOR_BGR2Lab)[0] / _SPREAD

    points = scaled_lab(colours)
    densities = np.empty((len(points), len(TERMS)), np.float32)
    for index, term in enumerate(TERMS):
        named = [code for name, code in XKCD_COLORS.items() if name.replace(":", " ").split()[-1] == term]
        examples = scaled_lab(np.array([to_rgb(code)[::-1] for code in named]))
        densities[:, index] = _mean_density(np.ascontiguousarray(points.T), examples)
    return densities / densities.sum(axis=1, keepdims=True)


def _mean_density(points: Floats, examples: Floats) -> Floats:
    density, exponents = np.zeros((2, points.shape[1]), np.float32)
    for example in examples:
        _exponents(points, example, exponents)
        density += np.exp(exponents, out=exponents)  # NumPy's is vectorised, and Numba's is not.
    return density / len(examples)


@kernel("void(f4[:,::1], f4[::1], f4[::1])")
def _exponents(points: Floats, example: Floats, out: Floats) -> None:
    for i in range(len(out)):
        distance = (
            (points[0, i] - example[0]) ** 2 + (points[1, i] - example[1]) ** 2 + (points[2, i] - example[2]) ** 2
        )
        out[i] = max(np.float32(-0.5) * distance, np.float32(-60))


@cache
def colour_table() -> Floats:
    """A row for each 15-bit BGR colour: its shares, in an orthonormal basis that leaves out their sum."""
    levels = (np.arange(_LEVELS) + 0.5) / _LEVELS
    colours = np.stack(np.meshgrid(levels, levels, levels, indexing="ij"), axis=-1).reshape(-1, 3)
    basis = np.linalg.qr(np.ones((len(TERMS), 1)), mode="complete").Q[:, 1:]
    table = aligned_zeros(len(colours), COLOUR_CHANNELS)
    table[:, :_GREY] = np.einsum("ct,tk->ck", term_probabilities(colours), basis)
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
    codes, greys = np.empty(CELL * width, np.uint16), np.empty(CELL * width, np.float32)
    for row in range(rows):
        start = (CELL * row + 1) * width + 1
        for i in range(len(codes)):
            at = 3 * (start + i)
            blue, green, red = pixels[np.uintp(at)], pixels[np.uintp(at + 1)], pixels[np.uintp(at + 2)]
            codes[i] = (blue >> 3 << 10) | (green >> 3 << 5) | (red >> 3)
            greys[i] = np.float32(0.114) * blue + np.float32(0.587) * green + np.float32(0.299) * red
        for column in range(columns):
            names, grey = zero(), np.float32(0)
            for y in range(CELL):
                for x in range(CELL):
                    pixel = np.uintp(y * width + CELL * column + x)
                    names += load(table, (codes[pixel], 0))
                    grey += greys[pixel]
            store(out, (row, column, channels - COLOUR_CHANNELS), names * (1 / CELL**2))
            out[row, column, channels - COLOUR_CHANNELS + _GREY] = grey / (255 * CELL**2) - 0.5
