"""Jets as a skilled user would write them, on OpenCV and on SciPy's FFT."""

from functools import cache

import numpy as np
import scipy.fft

import paths  # noqa: F401
from oracles.jets import SECOND_ORDER


@cache
def opencv_taps(sigma):
    x = np.arange(-np.ceil(5 * sigma), np.ceil(5 * sigma) + 1)
    g = np.exp(-0.5 * (x / sigma) ** 2)
    g /= g.sum()
    return [np.float32(k * g) for k in (1, x / sigma**2, (x * x / sigma**2 - 1) / sigma**2)]


def opencv_jet(image, sigma, order=2):
    """The derivatives up to second order at most, by OpenCV's separable filter."""
    import cv2

    cv2.setNumThreads(1)
    taps = opencv_taps(sigma)
    return [
        cv2.sepFilter2D(image, cv2.CV_32F, taps[i], taps[j], borderType=cv2.BORDER_REFLECT)
        for i, j in SECOND_ORDER
        if i + j <= order
    ]


def fft_jet(shape, sigma):
    """A periodic second-order jet of images or profiles: no padding, and gains made beforehand."""
    wx = 2j * np.pi * np.fft.rfftfreq(shape[-1])
    wy = 2j * np.pi * np.fft.fftfreq(shape[0])[:, None] if len(shape) == 2 else 0
    blur = np.exp(0.5 * sigma**2 * (wx**2 + wy**2).real)
    blur[blur < 1e-12] = 0  # denormals would slow the peer
    gains = [np.complex64(blur * wx**i * wy**j) for i, j in SECOND_ORDER if j == 0 or shape[1:]]

    def jet(image):
        spectrum = scipy.fft.rfftn(image)
        return [scipy.fft.irfftn(spectrum * gain, shape, overwrite_x=True) for gain in gains]

    return jet
