"""Slow, plain twins of the kernels, and conversions to NumPy's conventions."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import map_coordinates


def as_complex(spectrum):
    return spectrum[:, :, 0] + 1j * spectrum[:, :, 1]


def as_planes(spectrum):
    return np.ascontiguousarray(np.stack([spectrum.real, spectrum.imag], axis=2), np.float32)


def dft(signal, grid=None):
    """The half spectrum of a signal whose middle is the origin."""
    grid = grid or signal.shape[:2]
    frequencies = np.arange(grid[0] // 2 + 1), np.arange(grid[1]) - grid[1] // 2
    down, across = (
        np.exp(-2j * np.pi / period * np.outer(k, np.arange(extent) - (extent - 1) / 2))
        for k, period, extent in zip(frequencies, grid, signal.shape[:2], strict=True)
    )
    return np.einsum("ky,lx,yx...->kl...", down, across, signal, optimize=True)


def idft(spectrum):
    """The signal on the whole grid, with the origin in the middle."""
    grid = 2 * len(spectrum) - 1, spectrum.shape[1]
    wrapped = np.fft.irfftn(np.fft.ifftshift(spectrum, axes=1), grid[::-1], axes=(1, 0))
    return np.fft.fftshift(wrapped, axes=(0, 1))


def fhog(patch, floor):
    """`floor` gives the term added to each block's energy, from the cells' energies."""
    pixels = patch.astype(float)
    rows = (len(patch) - 2) // 4
    columns = (patch.shape[1] - 2) // 4
    histogram = np.zeros((rows, columns, 18))
    for y, x in np.ndindex(4 * rows, 4 * columns):
        dx = pixels[y + 1, x + 2] - pixels[y + 1, x]
        dy = pixels[y + 2, x + 1] - pixels[y, x + 1]
        colour = np.argmax(dx**2 + dy**2)
        direction = int(np.floor(np.degrees(np.arctan2(dy[colour], dx[colour])) / 20 + 0.5 - 1e-9)) % 18
        down = np.maximum(1 - abs((y + 0.5) / 4 - 0.5 - np.arange(rows)), 0)
        across = np.maximum(1 - abs((x + 0.5) / 4 - 0.5 - np.arange(columns)), 0)
        histogram[:, :, direction] += np.outer(down, across) * np.hypot(dx[colour], dy[colour])
    unsigned = histogram[..., :9] + histogram[..., 9:]
    energy = (unsigned**2).sum(axis=2)
    padded = np.pad(energy, 1, mode="edge")
    out = np.zeros((rows, columns, 32))
    for y, x, corner in np.ndindex(rows, columns, 4):
        top = y + corner // 2
        left = x + corner % 2
        norm = np.sqrt(padded[top : top + 2, left : left + 2].sum() + floor(energy))
        signed = np.minimum(histogram[y, x] / norm, 0.2)
        out[y, x, :18] += signed / 2
        out[y, x, 18:27] += np.minimum(unsigned[y, x] / norm, 0.2) / 2
        out[y, x, 27 + corner] = signed.sum() / np.sqrt(18)
    return out


def resample(image, centre, size, shape):
    y, x = (
        middle + ((np.arange(count) + 0.5) / count - 0.5) * side - 0.5
        for middle, side, count in zip(centre[::-1], size[::-1], shape, strict=True)
    )
    points = np.meshgrid(y, x, indexing="ij")
    planes = np.moveaxis(image.astype(float), 2, 0)
    return np.dstack([map_coordinates(plane, points, order=1, mode="nearest") for plane in planes])


def rlcm(grey, pedestal=0.0):
    """The survey's equations 1 to 3, with cells of 9 pixels, at three scales."""
    cells = np.sort(sliding_window_view(np.pad(grey, 13, "symmetric"), (9, 9)).reshape(len(grey) + 18, -1, 81), axis=2)
    measures = []
    for inner, outer in (2, 4), (5, 9), (9, 16):
        centre = cells[9:-9, 9:-9, -inner:].mean(axis=2) + pedestal
        means = cells[..., -outer:].mean(axis=2) + pedestal
        around = [
            means[y : y + len(grey), x : x + grey.shape[1]] for y in (0, 9, 18) for x in (0, 9, 18) if (y, x) != (9, 9)
        ]
        measures.append(np.min([centre / mean * centre - centre for mean in around], axis=0))
    return np.max(measures, axis=0)
