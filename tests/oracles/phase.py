"""Phase congruency, phase symmetry and the monogenic signal by their formulas, in float64."""

import numpy as np
import scipy.fft


def filtered(image, gain, boundary):
    """The complex response to gain(fy, fx). A Nyquist bin takes the mean over both its signs."""
    rows, columns = image.shape
    if boundary == "reflect":
        image = np.pad(image, ((0, rows), (0, columns)), mode="symmetric")
    both = [
        [np.where(bins == -0.5, nyquist, bins) for nyquist in (-0.5, 0.5)]
        for bins in map(np.fft.fftfreq, image.shape)
    ]
    gains = np.mean([gain(fy[:, None], fx) for fy in both[0] for fx in both[1]], axis=0)
    return scipy.fft.ifft2(scipy.fft.fft2(image - image.mean()) * gains)[..., :rows, :columns]


def log_gaussian(frequency, wavelength, sigma_ratio):
    with np.errstate(divide="ignore"):
        return np.exp(-0.5 * (np.log(frequency * wavelength) / np.log(sigma_ratio)) ** 2)


def responses(
    image,
    scales,
    lowpass,
    power,
    orientations=6,
    sigma_ratio=0.55,
    spread="raised_cosine",
    bandwidth_degrees=None,
    boundary="reflect",
):
    """(scales, orientations, H, W), for wavelengths that rise from 3 by 2.1."""
    wavelengths = 3 * 2.1 ** np.arange(scales)[:, None, None, None]
    angles = np.pi * np.arange(orientations)[:, None, None] / orientations
    width = np.deg2rad(bandwidth_degrees or 360 / orientations)

    def gain(fy, fx):
        away = np.abs((np.arctan2(fy, fx) - angles + np.pi) % (2 * np.pi) - np.pi) / width
        cosine = (1 + np.cos(np.pi * np.minimum(away, 1))) / 2
        angular = cosine if spread == "raised_cosine" else 0.5 ** (4 * away**2)
        radius = np.hypot(fy, fx)
        roll_off = 1 + (radius / (lowpass or np.inf)) ** power
        return log_gaussian(radius, wavelengths, sigma_ratio) / roll_off * angular

    return filtered(image, gain, boundary)


def noise_thresholds(found, k=2):
    """One for each orientation, from Rayleigh's law."""
    mode = np.median(abs(found[0]), axis=(1, 2)) / np.sqrt(np.log(4))
    total = mode * np.sum(2.1 ** -np.arange(len(found)))
    return total * (np.sqrt(np.pi / 2) + k * np.sqrt(2 - np.pi / 2))


def congruency(found, thresholds, floor, cutoff=0.5, gain=10):
    """Edges, corners, and congruency by orientation."""
    total, amplitudes = found.sum(axis=0), abs(found).sum(axis=0)
    turned = found * np.conj(total) / (abs(total) + floor)
    energy = (turned.real - abs(turned.imag)).sum(axis=0) - np.reshape(thresholds, (-1, 1, 1))
    spread = (amplitudes / (abs(found).max(axis=0) + floor) - 1) / (len(found) - 1)
    each = np.maximum(energy, 0) / amplitudes / (1 + np.exp(gain * (cutoff - spread)))
    angles = np.pi * np.arange(len(each)) / len(each)
    vectors = np.einsum("oyx,io->yxio", each, [np.cos(angles), np.sin(angles)])
    moments = np.linalg.eigvalsh(vectors @ vectors.swapaxes(-1, -2) * 2 / len(each))
    return moments[..., 1], moments[..., 0], each


def symmetry(found, thresholds, floor, polarity=0):
    """Symmetry, and each orientation's part of its numerator."""
    even = polarity * found.real if polarity else abs(found.real)
    each = (even - abs(found.imag)).sum(axis=0) - np.reshape(thresholds, (-1, 1, 1))
    return np.maximum(each.sum(axis=0), 0) / (abs(found).sum(axis=(0, 1)) + floor), each


def monogenic(image, wavelength, sigma_ratio=0.55, boundary="reflect"):
    """The band-passed image, and its Riesz transforms along x and y."""

    def gains(fy, fx):
        radius = np.hypot(fy, fx)
        over = -1j / np.where(radius > 0, radius, 1)
        parts = np.array([np.ones_like(radius), fx * over, fy * over])
        return log_gaussian(radius, wavelength, sigma_ratio) * parts

    return filtered(image, gains, boundary).real
