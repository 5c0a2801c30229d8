"""What a skilled user would write for `striate features` without Striate.

    python features_peer.py FOLDER TABLE PROCESSES FFT BANDS SETS

FFT is `scipy` or `pyfftw`. With BANDS `cropped`, a coarse scale is inverted on a smaller grid,
which holds all of its gains above 1%; with `full`, every filter is inverted at full size. SETS is
`log_gabor`, or `more` to add the bif and congruency sets.
"""

import csv
import math
import sys
from functools import lru_cache, partial
from multiprocessing import Pool
from pathlib import Path

import numpy as np
import scipy.fft
from PIL import Image

WAVELENGTHS, ORIENTATIONS, OCTAVES = (3, 6, 12, 24, 48), 12, 1.2
SHARPNESS = np.float32(-4 * np.log(2))


def fast_side(side):
    """The next length that transforms quickly. Few distinct ones let plans and gains be reused."""
    return 8 * scipy.fft.next_fast_len(-(-side // 8), real=True)


def gaussian(widths):
    exponent = SHARPNESS * widths * widths
    return np.where(exponent > -20, np.exp(np.maximum(exponent, -20)), 0)  # no denormals


@lru_cache(maxsize=64)
def bands(shape, cropped):
    """For each scale: the part of the spectrum to invert, and its radial and angular gains."""
    found, angular = [], {}
    for wavelength in WAVELENGTHS:
        step = max(1, wavelength // 6) if cropped else 1
        grid = tuple(min(side, fast_side(side // step)) for side in shape)
        rows, columns = (np.rint(scipy.fft.fftfreq(n, 1 / n)).astype(int) for n in grid)
        fy, fx = np.float32(rows[:, None] / shape[0]), np.float32(columns / shape[1])
        radial = gaussian(np.log2(np.maximum(np.hypot(fy, fx) * wavelength, 1e-9)) / OCTAVES)
        if grid not in angular:
            angle = np.arctan2(fy, fx) * np.float32(ORIENTATIONS / np.pi)
            turns = (np.abs(angle - o) for o in range(ORIENTATIONS))
            angular[grid] = [gaussian(np.minimum(t, 2 * ORIENTATIONS - t)) for t in turns]
        found.append((np.ix_(rows, columns), radial, angular[grid]))
    return found


@lru_cache(maxsize=256)
def inverse(shape, library):
    """A work array, and the unscaled inverse transform of it."""
    if library == "scipy":
        work = np.empty(shape, np.complex64)
        return work, partial(scipy.fft.ifft2, work, norm="forward", overwrite_x=True)
    import pyfftw

    work = pyfftw.empty_aligned(shape, np.complex64)
    plan = pyfftw.FFTW(work, work, (0, 1), "FFTW_BACKWARD", planning_timelimit=0.1)
    return work, lambda: plan.execute() or work


def inverted(library, values, shape):
    work, invert = inverse(values.shape, library)
    work[:] = values
    return invert()[: shape[0], : shape[1]].copy()


def bif_shares(spectrum, shape, invert):
    """Derivatives by FFT, two in each transform, which beats scipy.ndimage at these sigmas."""
    fy, fx = (np.float32(2 * np.pi * scipy.fft.fftfreq(side)) for side in spectrum.shape)
    for sigma in (1, 2, 4, 8):
        y, x = sigma * fy[:, None], sigma * fx
        blurred = spectrum * (gaussian(y * 0.4246609) * gaussian(x * 0.4246609))
        slope = 2 * np.abs(invert(blurred * (1j * x - y), shape))
        gamma = np.abs(invert(blurred * (y * y - x * x - 2j * x * y), shape))
        trace = invert(blurred * -(x * x + y * y), shape).real
        size = np.abs(trace)
        line = (gamma + size) * np.float32(0.5**0.5)
        best, dark = np.maximum(np.maximum(slope, gamma), np.maximum(size, line)), trace > 0
        blobs, lines = size == best, line == best
        classes = (slope == best, blobs & dark, blobs & ~dark, lines & dark, lines & ~dark)
        yield from (0, *(np.count_nonzero(c) / best.size for c in (*classes, gamma == best)))


@lru_cache(maxsize=64)
def congruency_filters(shape):
    fy, fx = (np.float32(scipy.fft.fftfreq(side)) for side in shape)
    radius, angle = np.maximum(np.hypot(fy[:, None], fx), 1e-9), np.arctan2(fy[:, None], fx)
    rolled_off = 1 / (1 + np.maximum(radius / 0.45, 0.5) ** 30)
    radial = [gaussian(np.log(radius * (3 * 2.1**s)) / 1.4078) * rolled_off for s in range(4)]
    turns = (np.abs(angle - o * math.pi / 6) for o in range(6))
    return radial, [
        np.cos(np.minimum(np.minimum(t, math.tau - t) * 3, math.pi)) / 2 + 0.5 for t in turns
    ]


def congruency(spectrum, shape, invert):
    """Kovesi's moments, in float32 throughout."""
    radial, angular = congruency_filters(spectrum.shape)
    scales = [spectrum * gain for gain in radial]
    total = doubled = 0
    for o, spread in enumerate(angular):
        responses = np.stack([invert(scale * spread, shape) for scale in scales])
        amplitudes, whole = np.abs(responses), responses.sum(axis=0)
        summed, length = amplitudes.sum(axis=0) + 1e-4, np.abs(whole) + 1e-4
        energy = length - np.abs((responses * whole.conj()).imag).sum(axis=0) / length
        noise = np.median(amplitudes[0, ::2, ::2]) / 1.1774 * 1.8109 * (1.2533 + 2 * 0.6551)
        width = (summed / (amplitudes.max(axis=0) + 1e-4) - 1) / 3
        square = (np.maximum(energy - noise, 0) / summed / (1 + np.exp(5 - 10 * width))) ** 2
        total += square
        doubled += square * np.complex64(np.exp(2j * np.pi * o / 6))
    for moment in ((total + np.abs(doubled)) / 6, (total - np.abs(doubled)) / 6):
        yield from (moment.mean(), moment.std())


def features(library, cropped, more, grey):
    grey = (grey - grey.mean()) / grey.std()
    padded = np.pad(grey, [(0, fast_side(side) - side) for side in grey.shape], "symmetric")
    spectrum = scipy.fft.fft2(padded, norm="forward")
    means, deviations = [], []
    for part, radial, angular in bands(padded.shape, cropped):
        band = (spectrum if radial.shape == padded.shape else spectrum[part]) * radial
        work, invert = inverse(band.shape, library)
        rows, columns = np.multiply(grey.shape, band.shape) // padded.shape
        for gain in angular:
            np.multiply(band, gain, out=work)
            energy = np.abs(invert()[:rows, :columns]).ravel()
            means.append(energy.mean())
            deviations.append(np.sqrt(max(energy @ energy / energy.size - means[-1] ** 2, 0)))
    row = [*means, *deviations]
    for measure in (bif_shares, congruency) if more else ():
        row += measure(spectrum, grey.shape, partial(inverted, library))
    return row


def describe(library, cropped, more, path):
    with Image.open(path) as picture:
        picture.draft("L", picture.size)  # the decoder skips the colour
        grey = np.asarray(picture.convert("L"), np.float32)
    return [path, *features(library, cropped, more, grey)]


if __name__ == "__main__":
    folder, table, processes, library, kind, sets = sys.argv[1:]
    paths = sorted(Path(folder).glob("*.jpg"))
    with Pool(int(processes)) as pool, Path(table).open("w", newline="") as file:
        rows = pool.imap(
            partial(describe, library, kind == "cropped", sets == "more"), paths, chunksize=4
        )
        csv.writer(file).writerows(rows)
