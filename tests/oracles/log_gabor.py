"""The log-Gabor bank by its defining formula, in float64."""

import numpy as np
import scipy.fft

WAVELENGTHS = (3, 6, 12, 24, 48)
FWHM = 2 * np.sqrt(2 * np.log(2))


def transfer(shape, wavelengths=WAVELENGTHS, orientations=12, octaves=1.2, degrees=15.0):
    """Log-Gabor transfer functions, (scales, orientations, *shape), in FFT order."""
    centres = np.arange(orientations)[:, None, None] * np.pi / orientations

    def gain(fy, fx):
        with np.errstate(divide="ignore"):
            radial = np.log2(np.multiply.outer(wavelengths, np.hypot(fy[:, None], fx))) / octaves
        angular = (
            (np.arctan2(fy[:, None], fx) - centres + np.pi) % (2 * np.pi) - np.pi
        ) / np.deg2rad(degrees)
        return np.exp(-0.5 * (FWHM * radial[:, None]) ** 2) * np.exp(-0.5 * (FWHM * angular) ** 2)

    # An even side's Nyquist bin is both -1/2 and +1/2: it takes the mean of the two gains.
    rows, columns = shape
    gains = gain(*(np.append(np.fft.fftfreq(side), 0.5) for side in shape))
    if rows % 2 == 0:
        gains[..., rows // 2, :] = (gains[..., rows // 2, :] + gains[..., -1, :]) / 2
    if columns % 2 == 0:
        gains[..., columns // 2] = (gains[..., columns // 2] + gains[..., -1]) / 2
    return gains[..., :-1, :-1]


def exact_responses(image, boundary="reflect", **bank):
    """Float64 oracle for the complex responses."""
    rows, columns = image.shape
    image = image.astype(np.float64)
    if boundary == "reflect":
        image = np.pad(image, ((0, rows), (0, columns)), mode="symmetric")
    return scipy.fft.ifft2(scipy.fft.fft2(image) * transfer(image.shape, **bank))[
        ..., :rows, :columns
    ]
