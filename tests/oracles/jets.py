"""Jets and their classes from SciPy and direct formulas, in float64."""

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.optimize import curve_fit
from scipy.special import ndtr

SECOND_ORDER = ((0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2))


def scipy_jet(image, sigma, order=2, truncate=8):
    """In float64, with tails long enough to serve as an oracle from sigma 1 up."""
    image = np.asarray(image, np.float64)
    mean = image.mean()
    terms = [
        gaussian_filter(image - mean, sigma, order=(in_y, total - in_y), truncate=truncate)
        for total in range(order + 1)
        for in_y in range(total + 1)
    ]
    terms[0] += mean
    return np.array(terms)


def scaled(jet, sigma):
    return [term * sigma ** (i + j) for term, (i, j) in zip(jet, SECOND_ORDER, strict=True)]


def numpy_bifs(jet, sigma, flatness=0):
    s00, s10, s01, s20, s11, s02 = scaled(jet, sigma)
    laplacian, gamma = s20 + s02, np.sqrt((s20 - s02) ** 2 + 4 * s11**2)
    slope = 2 * np.sqrt(s10**2 + s01**2)
    lines = (gamma + laplacian) / 2**0.5, (gamma - laplacian) / 2**0.5
    return np.argmax([flatness * s00, slope, laplacian, -laplacian, *lines, gamma], axis=0)


def searched_classes(jet, sigma, transitions=(-0.97, 0.85), flatness=0, directions=720):
    """The GTT classes, by trying many directions."""
    s00, s10, s01, s20, s11, s02 = (term[..., None] for term in scaled(jet, sigma))
    angles = np.arange(directions) * np.pi / directions
    c, s = np.cos(angles), np.sin(angles)
    jets = np.abs(s10 * c + s01 * s) + 1j * (s20 * c * c + 2 * s11 * c * s + s02 * s * s)
    best = np.take_along_axis(jets, np.abs(jets).argmax(axis=-1)[..., None], axis=-1)
    phase = np.angle(best)
    cases = [np.abs(best) <= flatness * s00, phase < transitions[0], phase > transitions[1]]
    return np.select(cases, [0, 2, 3], 1)[..., 0]


def fit_step(patch):
    """The blur and shift of the upright step nearest to a 19 x 19 patch, and the relative error."""
    y, x = np.mgrid[-9:10, -9:10][:, np.isfinite(patch)]
    values, spread = patch[np.isfinite(patch)], np.exp((x**2 + y**2) / 72)

    def step(x, low, height, blur, shift):
        return low + height * ndtr((x - shift) / blur)

    fitted = curve_fit(step, x, values, (-1, 2, 1, 0), sigma=spread)[0]
    error = np.linalg.norm((step(x, *fitted) - values) / spread) / np.linalg.norm(values / spread)
    return float(fitted[2]), float(fitted[3]), float(error)
