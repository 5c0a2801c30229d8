"""Small scenes with a target, for the tests of `striate.target`."""

import numpy as np
from scipy import ndimage

SHAPE = (160, 240)


def texture(seed=0, shape=SHAPE, blur=1.5):
    """Mottled sRGB green."""
    noise = np.random.default_rng(seed).normal(size=(*shape, 3))
    noise = ndimage.gaussian_filter(noise, (blur, blur, 0))
    noise /= noise.std()
    return np.clip([0.35, 0.5, 0.25] * (1 + 0.2 * noise[..., :1] + 0.04 * noise), 0, 1)


def disk(radius=14, centre=(80, 110), shape=SHAPE):
    y, x = np.indices(shape)
    return np.hypot(y - centre[0], x - centre[1]) < radius


def with_target(colour=(0.7, 0.3, 0.3), mask=None, ground=None):
    mask = disk() if mask is None else mask
    ground = texture() if ground is None else ground
    return np.where(mask[..., None], colour, ground), mask


def linear(srgb):
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def eight_bit(scene):
    return np.rint(255 * scene).astype(np.uint8)
