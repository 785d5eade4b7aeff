"""Straight motion blur: its length from the cepstrum, and Wiener's restoration."""

import cv2
import numpy as np

from aerotrack.core.arrays import Floats, Image

LEAST_BLUR, MOST_BLUR = 4.0, 60.0
_SIDE, _TURNS = 384, np.exp(1j * np.radians(np.arange(-12, 13, 3)))
_CLEAR_DIP = 0.01
_NATURAL_DIP = 0.05  # Sharp pictures dip a little near the origin too.
_NOISE_TO_SIGNAL = 0.02


def measured_blur(grey: Image, travel: complex) -> complex:
    """The smear in pixels, given how far the view moved since the last frame. 0 if the picture shows none.

    The exposure is some unknown share of that time. A smear's spectrum has evenly spaced zeros, which make a dip in
    the cepstrum at its length.
    """
    lengths = np.arange(LEAST_BLUR, min(1.3 * abs(travel), MOST_BLUR), 0.5)
    side = min(*grey.shape, _SIDE)
    if not len(lengths) or side < 2 * MOST_BLUR + 4:
        return 0
    tops, lefts = (np.linspace(0, length - side, 3, dtype=int) for length in grey.shape)
    tiles = [grey[top : top + side, left : left + side] for top in tops for left in lefts]
    busiest = max(
        tiles,
        key=lambda tile: abs(
            cv2.Laplacian(tile[side // 4 : -side // 4 : 4, side // 4 : -side // 4 : 4], cv2.CV_32F)
        ).sum(),
    )
    spectrum = np.fft.rfft2((busiest - np.float32(busiest.mean())) * cv2.createHanningWindow((side, side), cv2.CV_32F))
    cepstrum = np.fft.fftshift(np.fft.irfft2(np.log(abs(spectrum) + 1), (side, side))).astype(np.float32)
    smears = travel / abs(travel) * _TURNS[:, None] * lengths
    places = (smears + (1 + 1j) * (side // 2)).astype(np.complex64)
    dips = cv2.remap(cepstrum, places.real.copy(), places.imag.copy(), cv2.INTER_LINEAR)
    dips += _NATURAL_DIP / lengths
    return complex(smears.flat[dips.argmin()]) if dips.min() < -_CLEAR_DIP else 0


def restored(image: Image, blur: complex) -> Image:
    return cv2.filter2D(image, -1, wiener_kernel(blur), borderType=cv2.BORDER_REFLECT)


def wiener_kernel(blur: complex) -> Floats:
    side = 2 * round(3 * abs(blur)) + 1
    frequencies = np.fft.fftfreq(side)
    transfer = np.sinc(frequencies[:, None] * blur.imag + frequencies * blur.real)
    kernel = np.fft.fftshift(np.fft.ifft2(transfer / (transfer**2 + _NOISE_TO_SIGNAL)).real)
    return (kernel / kernel.sum()).astype(np.float32)
