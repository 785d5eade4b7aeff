"""Straight motion blur: its length from the cepstrum, and Wiener's restoration.

A blur is a complex number, x + iy: the line in pixels over which each point is smeared.
"""

import cv2
import numpy as np

from aerotrack.core.arrays import Floats, Image

_SHORTEST_BLUR = 4.0  # In pixels: the shortest that is looked for.
_LONGEST_BLUR = 60.0  # In pixels.
_LENGTH_STEP = 0.5  # In pixels, between the lengths that are tried.
_TRAVEL_SLACK = 1.3  # A blur may be this many times as long as the view's measured travel.
_TURNS = np.exp(1j * np.radians(np.arange(-12, 13, 3)))  # The directions tried: up to 12° either side of the travel.

_TILE_SIDE = 384  # In pixels. The blur is measured on one square tile.
_SMALLEST_TILE_SIDE = 2 * _LONGEST_BLUR + 4  # Its cepstrum must reach past the longest blur on both sides.
_TILES_A_SIDE = 3  # It is chosen from this many rows and columns of tiles.
_DETAIL_STEP = 4  # In pixels, between the samples that judge a tile's detail.

_CLEAR_DIP = 0.01  # The least depth of a dip in the cepstrum that counts as blur.
_NATURAL_DIP = 0.05  # Sharp pictures dip near the origin too, by about this over the distance in pixels.

_NOISE_TO_SIGNAL = 0.02  # The ratio of powers that Wiener's filter assumes. A higher one restores less.
_KERNEL_REACH = 3  # The filter's radius, in lengths of the blur.


def measured_blur(grey: Image, travel: complex) -> complex:
    """The smear in pixels, given how far the view moved since the last frame. 0 if the picture shows none.

    The exposure is some unknown share of that time. A smear's spectrum has evenly spaced zeros, which make a dip in
    the cepstrum at its length.
    """
    longest = min(_TRAVEL_SLACK * abs(travel), _LONGEST_BLUR)
    lengths = np.arange(_SHORTEST_BLUR, longest, _LENGTH_STEP)
    side = min(*grey.shape, _TILE_SIDE)
    if not len(lengths) or side < _SMALLEST_TILE_SIDE:
        return 0
    cepstrum = _cepstrum(_most_detailed_tile(grey, side))
    direction = travel / abs(travel)
    candidates = direction * _TURNS[:, None] * lengths
    origin = complex(side // 2, side // 2)
    places = (candidates + origin).astype(np.complex64)
    dips = cv2.remap(cepstrum, places.real.copy(), places.imag.copy(), cv2.INTER_LINEAR)
    dips += _NATURAL_DIP / lengths
    if dips.min() < -_CLEAR_DIP:
        return complex(candidates.flat[dips.argmin()])
    return 0


def _most_detailed_tile(grey: Image, side: int) -> Image:
    """Blur shows only where there is detail to smear."""
    height, width = grey.shape
    tops = np.linspace(0, height - side, _TILES_A_SIDE, dtype=int)
    lefts = np.linspace(0, width - side, _TILES_A_SIDE, dtype=int)
    tiles = [grey[top : top + side, left : left + side] for top in tops for left in lefts]
    middle_half = slice(side // 4, -side // 4, _DETAIL_STEP)

    def detail(tile: Image) -> float:
        return abs(cv2.Laplacian(tile[middle_half, middle_half], cv2.CV_32F)).sum()

    return max(tiles, key=detail)


def _cepstrum(tile: Image) -> Floats:
    """The inverse transform of a square tile's log spectrum, with the origin in the middle."""
    window = cv2.createHanningWindow(tile.shape, cv2.CV_32F)
    spectrum = np.fft.rfft2((tile - np.float32(tile.mean())) * window)
    cepstrum = np.fft.irfft2(np.log(abs(spectrum) + 1), tile.shape)
    return np.fft.fftshift(cepstrum).astype(np.float32)


def restored(image: Image, blur: complex) -> Image:
    """A copy of the image with this blur undone."""
    return cv2.filter2D(image, -1, _wiener_kernel(blur), borderType=cv2.BORDER_REFLECT)


def _wiener_kernel(blur: complex) -> Floats:
    """Wiener's filter in space. It sums to 1, and so keeps the brightness."""
    side = 2 * round(_KERNEL_REACH * abs(blur)) + 1
    frequencies = np.fft.fftfreq(side)
    blur_spectrum = np.sinc(frequencies[:, None] * blur.imag + frequencies * blur.real)
    wiener_spectrum = blur_spectrum / (blur_spectrum**2 + _NOISE_TO_SIGNAL)
    kernel = np.fft.fftshift(np.fft.ifft2(wiener_spectrum).real)
    return (kernel / kernel.sum()).astype(np.float32)
