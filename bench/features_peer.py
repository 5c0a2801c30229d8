"""What a skilled user would write for `striate features` without Striate.

    python features_peer.py FOLDER TABLE PROCESSES FFT SETS

FFT is `opencv` or `ducc`, and SETS is `log_gabor` or `default`. Everything is float32. Images are
mirrored out to a few fast sizes, whose gains are cached, and each log-Gabor filter is inverted only
on the box of frequencies that holds its gains above 1%.
"""

import csv
import math
import sys
from functools import cache, lru_cache, partial
from multiprocessing import Pool
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

WAVELENGTHS, ORIENTATIONS, OCTAVES = (3, 6, 12, 24, 48), 12, 1.2
SIGMAS, FLATNESS, TRANSITIONS = (1, 2, 4, 8), 0.1, (-0.97, 0.85)
MARGIN = 16  # the least that is mirrored on each side
SHARPNESS = np.float32(-4 * np.log(2))
REACH = math.sqrt(math.log(0.01) / SHARPNESS)  # in full widths, where a gain falls to 1%


def inverse(library, values):
    """The unscaled inverse transform, in place."""
    if library == "ducc":
        from ducc0.fft import c2c

        return c2c(values, forward=False, out=values)
    pairs = values.view(np.float32).reshape(*values.shape, 2)
    cv2.idft(pairs, pairs)
    return values


def gaussian(widths):
    return np.exp(np.maximum(SHARPNESS * widths * widths, -30))  # no denormals


def box_side(low, high, period):
    """A quick length of frequencies that covers low to high, as a slice of a shifted spectrum."""
    first, last = (round(period * min(max(end, -0.5), 0.5)) + period // 2 for end in (low, high))
    length = min(period, cv2.getOptimalDFTSize(max(last - first, 64)))
    first = min(max((first + last - length) // 2, 0), period - length)
    return slice(first, first + length)


@lru_cache(maxsize=128)
def boxes(shape):
    """For each filter, its box and its gains there. A shift in frequency leaves energy alone."""
    fy, fx = (np.float32(np.fft.fftshift(np.fft.fftfreq(side))) for side in shape)
    octave = np.log2(np.maximum(np.hypot(fy[:, None], fx), 1e-9))
    steps = np.arctan2(fy[:, None], fx) * np.float32(ORIENTATIONS / np.pi)
    found = []
    for wavelength in WAVELENGTHS:
        radii = 2 ** (np.array([[-1], [1]]) * OCTAVES * REACH) / wavelength
        radial = gaussian((octave + math.log2(wavelength)) / OCTAVES)
        for o in range(ORIENTATIONS):
            wedge = radii * np.exp(1j * np.pi * (o + np.linspace(-REACH, REACH, 5)) / ORIENTATIONS)
            extents = zip((wedge.imag, wedge.real), shape, strict=True)
            box = tuple(box_side(each.min(), each.max(), side) for each, side in extents)
            turn = np.abs(steps[box] - o)
            found.append((box, radial[box] * gaussian(np.minimum(turn, 2 * ORIENTATIONS - turn))))
    return found


def log_gabor(spectrum, inside, invert):
    shifted, moments = np.fft.fftshift(spectrum), []
    for box, gains in boxes(spectrum.shape):
        sides = zip(inside, gains.shape, spectrum.shape, strict=True)
        own = tuple(slice(round(s.start * n / of), round(s.stop * n / of)) for s, n, of in sides)
        moments.append(cv2.meanStdDev(np.abs(invert(shifted[box] * gains)[own])))
    return np.reshape(moments, (-1, 2)).T.ravel()


@cache
def taps(sigma):
    """The Gaussian and its first two derivatives, each times that power of sigma."""
    x = np.arange(-4 * sigma, 4 * sigma + 1) / sigma
    g = np.exp(-0.5 * x * x)
    g /= g.sum()
    return [np.float32(k * g) for k in (1, x, x * x - (x * x * g).sum())]


def jet(grey, sigma):
    """The gradient, the mean curvature, and the two parts of the curvature's variation."""
    kernels = taps(sigma)
    dx, dy, xx, xy, yy = (
        cv2.sepFilter2D(grey, -1, kernels[i], kernels[j], borderType=cv2.BORDER_REFLECT)
        for i, j in ((1, 0), (0, 1), (2, 0), (1, 1), (0, 2))
    )
    mean = cv2.addWeighted(xx, 0.5, yy, 0.5, 0)
    return dx, dy, mean, xx - mean, xy


def class_counts(dx, dy, mean, axial, diagonal):
    """The pixels in each of the 7 basic image features, and in each of the 4 GTT classes."""
    slope, bend, size = cv2.magnitude(dx, dy), cv2.magnitude(axial, diagonal), np.abs(mean)
    line = cv2.addWeighted(bend, 0.5**0.5, size, 0.5**0.5, 0)
    best = cv2.max(cv2.max(cv2.max(slope, bend), cv2.max(size, line)), FLATNESS / 2)
    dark, blobs, lines = mean > 0, size == best, line == best
    classes = (slope == best, blobs & dark, blobs & ~dark, lines & dark, lines & ~dark)
    bifs = [np.count_nonzero(each) for each in (*classes, bend == best)]

    # At an angle t / 2 from the Hessian's axis, the squared slope is half + along cos t +
    # across sin t, and the curvature is mean + bend cos t. Two fixed-point steps find the best t.
    first, second, over = dx * dx - dy * dy, 2 * dx * dy, 0.5 / (bend + 1e-12)
    along = (first * axial + second * diagonal) * over
    across = np.abs(second * axial - first * diagonal) * over
    pull, grip = along + 2 * mean * bend, np.float32(2) * bend * bend + 1e-18
    cos = np.copysign(np.float32(0.9), pull)
    for _ in range(2):
        toward = pull + grip * cos
        length = cv2.magnitude(toward, across) + 1e-18
        cos = toward / length
    squared = np.abs(0.5 * slope * slope + along * cos + across * across / length)
    curvature, rise = mean + bend * cos, cv2.sqrt(squared)
    strong = cv2.magnitude(curvature, rise) > FLATNESS
    light = np.count_nonzero(strong & (curvature < math.tan(TRANSITIONS[0]) * rise))
    shadow = np.count_nonzero(strong & (curvature > math.tan(TRANSITIONS[1]) * rise))
    total = np.count_nonzero(strong)
    return [dx.size - sum(bifs), *bifs, dx.size - total, total - light - shadow, light, shadow]


def strips(shape):
    """Runs of rows whose temporaries stay in the cache."""
    step = max(1, 16000 // shape[1])
    return [slice(top, top + step) for top in range(0, shape[0], step)]


def class_shares(grey):
    counts = []
    for sigma in SIGMAS:
        terms = jet(grey, sigma)
        parts = [class_counts(*(term[rows] for term in terms)) for rows in strips(grey.shape)]
        counts.append(np.sum(parts, axis=0))
    shares = np.divide(counts, grey.size)
    return [*shares[:, :7].ravel(), *shares[:, 7:].ravel()]


@lru_cache(maxsize=128)
def congruency_filters(shape):
    fy, fx = (np.float32(np.fft.fftfreq(side)) for side in shape)
    radius, angle = np.maximum(np.hypot(fy[:, None], fx), 1e-9), np.arctan2(fy[:, None], fx)
    rolled_off = 1 / (1 + np.maximum(radius / 0.45, 0.5) ** 30)
    radial = [gaussian(np.log(radius * (3 * 2.1**s)) / 1.4078) * rolled_off for s in range(4)]
    turns = (np.abs(angle - o * math.pi / 6) for o in range(6))
    return np.array(radial), [
        np.cos(np.minimum(np.minimum(t, math.tau - t) * 3, math.pi)) / 2 + 0.5 for t in turns
    ]


def squared_congruency(responses, noise, floor):
    amplitudes, whole = np.abs(responses), responses.sum(axis=0)
    summed, length = amplitudes.sum(axis=0) + 1e-12, np.abs(whole)
    energy = (length**2 - np.abs((responses * whole.conj()).imag).sum(axis=0)) / (length + floor)
    width = summed / (amplitudes.max(axis=0) + floor)
    return (np.maximum(energy - noise, 0) / (summed * (1 + np.exp(25 / 3 - 10 / 3 * width)))) ** 2


def congruency(spectrum, inside, invert, floor):
    """Kovesi's moments."""
    radial, angular = congruency_filters(spectrum.shape)
    scales = spectrum * radial
    work = np.empty_like(scales)
    responses = work[:, *inside]
    squares = np.empty((6, *responses.shape[1:]), np.float32)
    for square, spread in zip(squares, angular, strict=True):
        for plane in np.multiply(scales, spread, out=work):
            invert(plane)
        noise = np.median(np.abs(responses[0, ::3, ::3])) / 1.1774 * 1.8109 * (1.2533 + 2 * 0.6551)
        for rows in strips(square.shape):
            square[rows] = squared_congruency(responses[:, rows], noise, floor)
    doubled = np.arange(6) * np.pi / 3
    weights = np.float32([np.ones(6), np.cos(doubled), np.sin(doubled)]) / 6
    total, cos, sin = np.tensordot(weights, squares, 1)
    length = cv2.magnitude(cos, sin)
    return np.ravel([cv2.meanStdDev(total + length), cv2.meanStdDev(total - length)])


def features(grey, library="opencv", sets="default"):
    """Striate's columns, in its order."""
    mean, deviation = np.ravel(cv2.meanStdDev(grey)).tolist()
    grey = (np.float32(grey) - mean) / deviation
    extra = [32 * cv2.getOptimalDFTSize(-(-(n + 2 * MARGIN) // 32)) - n for n in grey.shape]
    before = [more // 2 for more in extra]
    inside = tuple(slice(b, b + n) for b, n in zip(before, grey.shape, strict=True))
    pads = (before[0], extra[0] - before[0], before[1], extra[1] - before[1])
    padded = cv2.copyMakeBorder(grey, *pads, cv2.BORDER_REFLECT)
    pairs = cv2.dft(padded, flags=cv2.DFT_COMPLEX_OUTPUT | cv2.DFT_SCALE)
    spectrum, invert = pairs.view(np.complex64)[..., 0], partial(inverse, library)
    row = list(log_gabor(spectrum, inside, invert))
    if sets == "default":
        row += [*class_shares(grey), *congruency(spectrum, inside, invert, 1e-4 * np.ptp(grey))]
    return row


def describe(library, sets, path):
    cv2.setNumThreads(1)
    with Image.open(path) as picture:
        colours = np.asarray(picture, np.float32)
    grey = cv2.transform(colours, np.float32([[0.2126, 0.7152, 0.0722]]))
    return [path, *features(grey, library, sets)]


if __name__ == "__main__":
    folder, table, processes, library, sets = sys.argv[1:]
    paths = sorted(Path(folder).glob("*.jpg"))
    with Pool(int(processes)) as pool, Path(table).open("w", newline="") as file:
        csv.writer(file).writerows(pool.imap(partial(describe, library, sets), paths, chunksize=4))
