"""The study of profiles in NumPy and SciPy, without controls or intervals: the peer."""

import numpy as np
from scipy.linalg import null_space
from scipy.ndimage import correlate1d

from oracles.modes import numpy_mode
from striate.gtt.geometry import APERTURE, FILTERS, POSITIONS, SIGMA

MEASURES = FILTERS * [[1], [1], [SIGMA]]
CARRIERS = np.linalg.pinv(MEASURES)
NULL = null_space(MEASURES / np.sqrt(APERTURE))
PROJECTION = ((np.eye(64) - CARRIERS @ MEASURES) * np.sqrt(APERTURE)) @ NULL
PHASES = (np.arange(33) - 16) * np.pi / 33
BLOCK = 2048  # Profiles at a time, so that they stay in cache.


def quad_tree(pixels, rng):
    """Five levels of a uint16 image, dequantised."""
    values = np.flatnonzero(np.bincount(pixels.ravel()))
    steps = np.zeros(65536, np.float32)
    steps[values] = np.gradient(values)
    levels = [pixels + (rng.random(pixels.shape, np.float32) - 0.5) * steps[pixels]]
    taps = np.exp(-0.5 * np.arange(-5, 6) ** 2 / (3 * 0.8**2))
    taps /= taps.sum()
    for _ in range(4):
        levels.append(correlate1d(correlate1d(levels[-1], taps, 0)[::2], taps, 1)[:, ::2].copy())
    return [level for level in levels if min(level.shape) >= 64]


def random_profiles(level, count, rng):
    angles = rng.random((count, 1), np.float32) * np.float32(2 * np.pi)
    indices = []
    for step, side in zip((np.sin(angles), np.cos(angles)), level.shape, strict=True):
        margin = 31.5 * np.abs(step) + 0.01
        centre = margin + rng.random((count, 1), np.float32) * (side - 2 * margin)
        indices.append((centre + step * POSITIONS.astype(np.float32)).astype(np.int32))
    return level.take(indices[0] * level.shape[1] + indices[1])


def canonical(profiles):
    """The black coordinates and the phase bin of each row."""
    mean, first, second = MEASURES.astype(profiles.dtype) @ profiles.T
    profiles[first < 0] = profiles[first < 0, ::-1]
    profiles -= mean[:, None]
    profiles /= np.hypot(first, second)[:, None]
    bins = (np.arctan2(second, np.abs(first)) / np.pi + 0.5) * 33
    return profiles @ PROJECTION.astype(profiles.dtype), bins.astype(np.uint8).clip(0, 32)


def numpy_repeat(images, count, seed):
    """The 33 modes of one repeat."""
    rng = np.random.default_rng(seed)
    parts = []
    for pixels in images:
        levels = quad_tree(pixels, rng)
        for level in levels:
            share = count / len(images) * level.size / sum(other.size for other in levels)
            sizes = np.diff([*range(0, round(share), BLOCK), round(share)])
            parts += [canonical(random_profiles(level, size, rng)) for size in sizes]
    coordinates, bins = map(np.concatenate, zip(*parts, strict=True))
    modes = np.array([numpy_mode(coordinates[bins == k]) for k in range(33)])
    jets = np.stack([0 * PHASES, np.cos(PHASES), np.sin(PHASES)], axis=1)
    return modes @ NULL.T / np.sqrt(APERTURE) + jets @ CARRIERS.T
