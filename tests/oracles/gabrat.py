"""GabRat by direct convolution."""

import numpy as np
from scipy import ndimage, signal


def scipy_gabrat(grey, mask, angles=4, sigma=3.0, wavelength=9.5):
    """GabRat in float64, by convolving the target's neighbourhood with each odd Gabor filter."""
    reach = round(4 * sigma)
    rows, columns = ndimage.find_objects(mask.astype(np.uint8))[0]
    near = tuple(slice(max(s.start - reach, 0), s.stop + reach) for s in (rows, columns))
    grey, mask = grey[near], mask[near]
    outline = mask & ~ndimage.binary_erosion(mask, border_value=1)

    y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    theta = np.arange(angles)[:, None, None] * np.pi / angles
    wave = np.sin(2 * np.pi / wavelength * (x * np.cos(theta) + y * np.sin(theta)))
    filters = wave * np.exp(-(x**2 + y**2) / (2 * sigma**2))

    def energies(image):
        padded = np.pad(image.astype(np.float64), reach, "symmetric")
        return np.abs([signal.fftconvolve(padded, one, "valid")[outline] for one in filters])

    normal, seen, points = energies(mask).argmax(axis=0), energies(grey), np.arange(outline.sum())
    along, across = seen[normal, points], seen[(normal + angles // 2) % angles, points]
    return np.mean(across / (across + along))
