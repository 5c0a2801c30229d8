"""Images that have no feature classes: Gaussian noise of many spectra, and scrambled pictures."""

import numpy as np
from scipy import fft

# Amplitudes, from the frequencies along x and y, their length, and a random number from 0 to 1.
SPECTRA = {
    "white": lambda x, y, f, u: 1 + 0 * f,
    "1/f": lambda x, y, f, u: 1 / f,
    "1/f^1.5": lambda x, y, f, u: f**-1.5,
    "1/f^2.5": lambda x, y, f, u: f**-2.5,
    "blurred": lambda x, y, f, u: np.exp(-2 * (5 * np.pi * f) ** 2),
    "one band": lambda x, y, f, u: np.exp(-3 * np.log(f / 0.025) ** 2),
    "oriented": lambda x, y, f, u: (np.hypot(8 * x, y) + f.min()) ** -1.2,
    "a slope for each image": lambda x, y, f, u: f ** (-2.5 * u),
    "a band for each image": lambda x, y, f, u: np.exp(-2 * (np.log(f) + 2 + 2.5 * u) ** 2),
}


def gaussian_noise(spectrum, side, rng):
    x, y = fft.rfftfreq(side), fft.fftfreq(side)[:, None]
    amplitudes = SPECTRA[spectrum](x, y, np.hypot(x, y).clip(1 / side), rng.random())
    return fft.irfft2(amplitudes * fft.rfft2(rng.normal(size=(side, side))), (side, side))


def scrambled(image, rng):
    """The same amplitude spectrum, with random phases."""
    phases = fft.rfft2(rng.standard_normal(image.shape, np.float32))
    return fft.irfft2(np.abs(fft.rfft2(image)) * phases / np.abs(phases), image.shape)
